export { benjaminiHochberg, holm } from "./corrections.js";
export { hypervolume, knee, type Objectives, paretoFront } from "./pareto.js";
export { instancesNeeded, type PowerOptions, type SampleSize } from "./power.js";
export type { Gain, McNemar, MeanScore, NonInferiority, Scored, Scores } from "./scores.js";
export { mcnemar, meanInterval, nonInferiority, pairedGain } from "./scores.js";
export { type Spearman, spearman } from "./spearman.js";
export { type Welch, welch } from "./welch.js";
