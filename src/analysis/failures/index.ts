export { type DetectorId, detect, type Finding } from "./detect.js";
export { type Failures, failures } from "./failures.js";
export { type Label, peopleLabels, type TracedLabel } from "./labels.js";
export { type FailureContext, failureContext } from "./norms.js";
