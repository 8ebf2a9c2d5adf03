import { fileURLToPath } from "node:url";
import { type BreakEven, breakEven } from "../analysis/break-even.js";
import { UserError } from "../base/errors.js";
import { maxBy, meanOfKnown } from "../base/lists.js";
import type { Interval } from "../base/terms.js";
import { present } from "../base/view.js";
import type { CensusRow } from "../figures/modes.js";
import { studentReach } from "../stats/distributions.js";
import { welch } from "../stats/welch.js";
import { readStudyTables, type StudyTables } from "./tables.js";

/** What the study paid for one search. */
export const searchUsd = 20;

/** One cell of the study's results table. Amounts are per instance. */
export interface StudyResult {
  task: string;
  model: string;
  harness: "frontier" | "generic" | "adapted";
  /** Student's t interval on the trials' means. */
  score: Interval;
  trialScores: number[];
  /** At list price for every token, as the study counts it. */
  costUsd: number;
  /** What the provider charged, after any cache discount. */
  recordedUsd: number;
  /** With cached input at a tenth of list price. */
  discountedUsd: number;
  tokens: number;
  seconds: number;
}

/** One small model on one task. */
export interface StudyPair {
  task: string;
  model: string;
  frontier: StudyResult;
  generic: StudyResult;
  adapted: StudyResult;
  /** By Welch's t on the trials' means. */
  gain: Interval;
  p: number;
}

/** The study's tables, and the rows that its figures take. */
export interface Study extends StudyTables {
  results: StudyResult[];
  pairs: StudyPair[];
  diversity: Record<string, number>;
  capability: Record<string, number>;
  /** The search that was best on validation, for the model that was tried at several template counts. */
  templates: { task: string; model: string; templates: number; score: number }[];
  census: CensusRow[];
  /** One search, against the mean cost over all pairs. */
  payback: BreakEven;
}

export function meanOf<Row>(rows: readonly Row[], measure: (row: Row) => number): number {
  return meanOfKnown(rows.map(measure)) ?? Number.NaN;
}

/** As the study counts it: mean costs, whatever the scores. */
export function paybackOver(pairs: StudyPair[], searches = 1, cost: "costUsd" | "recordedUsd" = "costUsd"): BreakEven {
  const meanCost = (side: "frontier" | "adapted"): number | null => meanOfKnown(pairs.map((pair) => pair[side][cost]));
  return breakEven({ searchUsd: searches * searchUsd, frontier: meanCost("frontier"), small: meanCost("adapted") });
}

function trialInterval(scores: number[]): Interval {
  const estimate = meanOf(scores, Number);
  const variance = meanOf(scores, (score) => (score - estimate) ** 2) / (scores.length - 1);
  const reach = studentReach(scores.length - 1) * Math.sqrt(variance);
  return { estimate, low: estimate - reach, high: estimate + reach };
}

function resultOf(
  tables: StudyTables,
  task: string,
  model: StudyTables["models"][number],
  harness: StudyResult["harness"],
): StudyResult {
  const ran = harness === "frontier" ? "generic" : harness;
  const trials = tables.trials.filter((row) => row.task === task && row.model === model.model && row.harness === ran);
  if (trials.length < 2) {
    throw new UserError(
      `trials.csv has ${trials.length} ${ran} trials of ${model.model} on ${task}. Give at least two.`,
    );
  }
  const perInstance = (total: (row: (typeof trials)[number]) => number): number =>
    meanOf(trials, (row) => total(row) / row.instances);
  const priced = (discount: number): number =>
    perInstance((row) => {
      const input = row.input_tokens - discount * row.cached_input_tokens;
      return (input * model.input_usd_per_million + row.output_tokens * model.output_usd_per_million) / 1e6;
    });
  const trialScores = trials.map(({ score }) => score);
  return {
    task,
    model: model.model,
    harness,
    score: trialInterval(trialScores),
    trialScores,
    costUsd: priced(0),
    recordedUsd: perInstance((row) => row.recorded_usd),
    discountedUsd: priced(0.9),
    tokens: perInstance((row) => row.input_tokens + row.output_tokens),
    seconds: meanOf(trials, (row) => row.latency_s),
  };
}

function templateRows({ searches }: StudyTables): Study["templates"] {
  const best = [
    ...Map.groupBy(searches, ({ task, model, templates }) => JSON.stringify([task, model, templates])).values(),
  ]
    .map((own) => maxBy(own, (search) => search.validation_score)!)
    .flatMap(({ task, model, templates, test_score }) =>
      templates ? [{ task, model, templates, score: test_score }] : [],
    );
  return maxBy(Map.groupBy(best, ({ model }) => model).values(), (own) => own.length) ?? [];
}

/** The published results of Yang, Zhao, Wu and Kästner (arXiv:2607.08938), from `data/study` or a changed copy of it. */
export async function loadStudy(
  dir: string = fileURLToPath(new URL("../../data/study", import.meta.url)),
): Promise<Study> {
  const tables = await readStudyTables(dir);
  const { tasks, models, adaptations } = tables;
  const [frontierModel, another] = models.filter(({ size }) => size === "frontier");
  const small = models.filter(({ size }) => size === "small").sort((a, b) => b.capability_index - a.capability_index);
  if (!frontierModel || another || !small.length)
    throw new UserError("models.csv needs one frontier model, and at least one small one.");
  const frontiers = tasks.map(({ task }) => resultOf(tables, task, frontierModel, "frontier"));
  const pairs = small.flatMap((model) =>
    frontiers.map((frontier): StudyPair => {
      const { task } = frontier;
      const [generic, adapted] = [resultOf(tables, task, model, "generic"), resultOf(tables, task, model, "adapted")];
      const { estimate, low, high, p } = welch(adapted.trialScores, generic.trialScores);
      return { task, model: model.model, frontier, generic, adapted, gain: { estimate, low, high }, p };
    }),
  );
  const study: Study = {
    ...tables,
    results: [...frontiers, ...pairs.flatMap(({ generic, adapted }) => [generic, adapted])],
    pairs,
    diversity: Object.fromEntries(tasks.map(({ task, diversity }) => [task, diversity])),
    capability: Object.fromEntries(models.map(({ model, capability_index }) => [model, capability_index])),
    templates: templateRows(tables),
    census: adaptations.map(({ failure_modes, strategies }) => ({ modes: failure_modes, strategies })),
    payback: paybackOver(pairs),
  };
  return present(study, () => [
    { heading: "Better Harnesses, Smaller Models: published by Yang, Zhao, Wu and Kästner (arXiv:2607.08938)" },
    { facts: Object.fromEntries(Object.entries(tables).map(([name, rows]) => [name, rows.length])) },
  ]);
}
