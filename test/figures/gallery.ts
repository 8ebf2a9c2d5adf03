import { breakEven } from "../../src/analysis/break-even.js";
import { type Figure, type FigureOptions, figures } from "../../src/figures/index.js";
import { around, called, madeUpLogs, madeUpReport, manyReports, pricedReport } from "./rows.js";

const report = madeUpReport();
const both = [report, pricedReport()];
const modes = ["tool-use", "instruction-following", "knowledge", "long-context", "planning"];
const tasks = ["invoices", "refunds", "triage"];
const results = tasks.flatMap((task, t) =>
  ["tiny", "mid"].flatMap((model, m) =>
    ["generic", "adapted"].map((harness, h) => ({
      task,
      model,
      harness,
      score: around(0.3 + 0.35 * h + 0.2 * m - 0.1 * t),
    })),
  ),
);

/** Every kind of figure, on made-up rows. */
export const gallery: Record<string, (options?: FigureOptions) => Figure> = {
  scores: (options) => figures.scores(report, options),
  "scores-of-models": (options) => figures.scores(both, options),
  "scores-of-tasks": (options) => figures.scores(results, options),
  gains: (options) => figures.gains(both, options),
  attribution: (options) => figures.attribution(report, options),
  "cost-in-tokens": (options) => figures.costVsScore(report, options),
  "cost-in-dollars": (options) => figures.costVsScore(pricedReport(), options),
  "break-even": (options) => figures.cumulativeCost(pricedReport(), options),
  "never-even": (options) => figures.cumulativeCost(breakEven({ searchUsd: 2, frontier: 0.01, small: 0.02 }), options),
  progress: (options) => figures.searchProgress(report, options),
  pareto: (options) => figures.pareto(report, options),
  lineage: (options) => figures.lineage(report, options),
  census: (options) => figures.census(both, options),
  diversity: (options) =>
    figures.diversityVsScore(results, { ...options, diversity: { invoices: 0.2, refunds: 0.3, triage: 0.6 } }),
  capability: (options) => figures.capabilityVsScore(results, { ...options, capability: { tiny: 3, mid: 12 } }),
  templates: (options) =>
    figures.templatesVsScore(
      [3, 8, 20].map((templates) => ({ task: "invoices", templates, score: around(0.9 - templates / 50) })),
      options,
    ),
  prevalence: (options) =>
    figures.prevalence(
      modes.flatMap((mode, index) => [
        { mode, group: "before", share: around(0.8 - index / 7) },
        { mode, group: "after", share: around(0.05 + index / 30) },
      ]),
      options,
    ),
  cascade: (options) =>
    figures.cascade(
      [
        { name: "never", escalated: 0, costUsd: 0.01, score: around(0.6) },
        { name: "on errors", escalated: 0.15, costUsd: 0.04, score: around(0.78) },
        { name: "on any sign", escalated: 0.4, costUsd: 0.09, score: around(0.88) },
        { name: "always", escalated: 1, costUsd: 0.2, score: around(0.9) },
      ],
      options,
    ),
  sequences: (options) => figures.sequences(madeUpLogs(), options),
  "sequences-long": (options) =>
    figures.sequences(
      [7, 11, 13].map((stride) => called(Array.from({ length: 90 }, (_, at) => `tool_${(at * stride) % 40}`))),
      options,
    ),
  "scores-of-runs": (options) => figures.scores(manyReports(), options),
  "gains-of-runs": (options) => figures.gains(manyReports(), options),
  "cost-of-runs": (options) => figures.costVsScore(manyReports(), options),
  "diversity-of-runs": (options) => figures.diversityVsScore(manyReports(), options),
  "size-of-runs": (options) => figures.capabilityVsScore(manyReports(), options),
  "templates-of-runs": (options) => figures.templatesVsScore(manyReports(), options),
  "progress-of-runs": (options) => figures.searchProgress(manyReports().slice(0, 3), options),
  "attribution-of-runs": (options) => figures.attribution(both, options),
  "lineage-of-runs": (options) => figures.lineage(both, options),
  grid: (options) =>
    figures.ablationGrid(
      ["tiny", "mid"].flatMap((panel) =>
        ["T0", "T1", "T4"].flatMap((row, r) =>
          ["1k", "2k", "4k", "8k"].map((column, c) => ({
            panel,
            row,
            column,
            score: r + c === 5 ? null : around(0.1 + 0.15 * r + 0.2 * c),
          })),
        ),
      ),
      { ...options, rowTitle: "context", columnTitle: "window" },
    ),
};
