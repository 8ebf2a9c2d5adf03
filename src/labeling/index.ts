export type { Code, Codebook } from "../analysis/failures/codebook.js";
export type { Agreement } from "./agreement.js";
export type { CodebookEdit } from "./codebook.js";
export type { HarnessEdit } from "./items.js";
export type { Judged, JudgeOptions } from "./judge.js";
export type { Prevalence, PrevalenceOptions } from "./prevalence.js";
export type { LabelPage } from "./server.js";
export type { LabelOptions } from "./sources.js";
export { openLabels, type PageOptions, type Workbench } from "./workbench.js";
