export type { Budget, Episode, Job, Note, Run, RunOptions, Spend } from "./contract.js";
export { BudgetSpent } from "./contract.js";
export { openRun } from "./open.js";
export { type RecordedRun, readRun } from "./read.js";
export { type Shares, type Splits, splitInstances } from "./split.js";
