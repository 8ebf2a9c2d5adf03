export * as figures from "./catalogue.js";
export type { CascadeRow } from "./costs.js";
export type { Figure, FigureOptions, Spec } from "./figure.js";
export type { CensusRow, PrevalenceRow } from "./modes.js";
export type { ResultRow } from "./results.js";
export type { GainRow, WorthRow } from "./scores.js";
export type { ParetoRow } from "./search.js";
export type { TemplateRow } from "./trends.js";
export type { Estimate } from "./values.js";
