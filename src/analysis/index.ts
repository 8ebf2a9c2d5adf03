export { type BreakEven, type BreakEvenOptions, breakEven, type Costs } from "./break-even.js";
export { type AlignedStep, align, sequenceDistance } from "./distance.js";
export { type Diversity, type DiversityOptions, diversity } from "./diversity.js";
export * from "./failures/index.js";
export { type Sequence, type StepRule, stepSequence } from "./sequence.js";
export { sequenceDiversity } from "./spread.js";
export { medoid, type Workflow, type WorkflowOptions, type Workflows, workflows } from "./workflows.js";
