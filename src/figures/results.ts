import { UserError } from "../base/errors.js";
import type { Interval } from "../base/terms.js";
import type { Report } from "../search/report-types.js";
import { distinctReports, isReport, modelLabel } from "./reports.js";
import { type Estimate, finite, listOf, nonEmpty, percent, refuseRepeats } from "./values.js";

/** What one instance costs. Null or absent is unknown. */
export interface Costs {
  costUsd?: number | null;
  tokens?: number | null;
  seconds?: number | null;
}

/** One harness on one model and task. */
export interface ResultRow extends Costs {
  task: string;
  model: string;
  /** Any name. "generic", "one example", "adapted" and "frontier" look the same in every figure. */
  harness: string;
  /** From 0 to 1. */
  score: Estimate;
  /** Episodes lost to an outage, which the score leaves out. */
  missing?: number;
}

export type Results = Report | readonly (Report | ResultRow)[];

export interface Result extends ResultRow {
  /** In percent. */
  score: Interval;
}

function armRows(reports: Report[]): ResultRow[] {
  const rows = distinctReports(reports).flatMap(({ task, arms }) =>
    arms.map((arm) => ({ ...arm, task, model: modelLabel(arm.model), harness: arm.name })),
  );
  // Runs of several small models on one task each measure the frontier model, which is drawn once.
  return [...Map.groupBy(rows, ({ task, model, harness }) => JSON.stringify([task, model, harness])).values()].map(
    ([first]) => first!,
  );
}

export function resultsOf(data: Results): Result[] {
  const given = listOf<Report | ResultRow>(data);
  const rows = nonEmpty(
    [...given.filter((row): row is ResultRow => !isReport(row)), ...armRows(given.filter(isReport))],
    "a run's report, or rows of task, model, harness and score",
    ["task", "model", "harness"],
  );
  refuseRepeats(rows.map(({ task, model, harness }) => [task, model, harness]));
  return rows.map((row) => ({ ...row, score: percent(row.score, `The score of ${row.model} on ${row.task}`) }));
}

export function missingRemark(rows: readonly { missing?: number }[]): string | undefined {
  const missing = rows.reduce((total, row) => total + (row.missing ?? 0), 0);
  return missing ? `Episodes left out for an outage: ${missing}.` : undefined;
}

export function isFrontier({ harness }: ResultRow): boolean {
  return harness === "frontier" || harness === "frontier adapted";
}

export type CostMeasure = keyof Costs;

export interface CostOptions {
  /** By default the first of dollars, tokens and seconds that every row states and that is not always zero. */
  cost?: CostMeasure;
}

const costUnits: Record<CostMeasure, string> = { costUsd: "Dollars", tokens: "Tokens", seconds: "Seconds" };

/** The measure to draw and each row's amount of it. Unknown is never drawn as zero. */
export function costsOf(
  rows: readonly Costs[],
  { cost }: CostOptions,
): { cost: CostMeasure; unit: string; amounts: number[] } {
  const measures = Object.keys(costUnits) as CostMeasure[];
  const known = (measure: CostMeasure): boolean => rows.every((row) => typeof row[measure] === "number");
  const measure = cost ?? measures.find((each) => known(each) && rows.some((row) => row[each]));
  if (!measure || !measures.includes(measure)) {
    throw new UserError("There is no cost to draw. Give every row one of costUsd, tokens or seconds.");
  }
  return {
    cost: measure,
    unit: costUnits[measure],
    amounts: rows.map((row, index) => finite(row[measure], `The ${measure} of row ${index + 1}`)),
  };
}
