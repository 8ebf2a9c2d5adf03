import { unique } from "../base/lists.js";
import type { Report } from "../search/report-types.js";
import { differenceAxis, scoreAxis } from "./axes.js";
import { type Band, bands } from "./bands.js";
import type { Figure, FigureOptions } from "./figure.js";
import { areReports, distinctReports, isReport, panelPerReport, type Reports } from "./reports.js";
import { isFrontier, missingRemark, type Results, resultsOf } from "./results.js";
import { type Estimate, listOf, nonEmpty, percent, signed } from "./values.js";

/** Each harness's score with its interval: bars for one task and model, and else a panel of tasks for each model. */
export function scores(data: Results, options: FigureOptions = {}): Figure {
  const results = resultsOf(data);
  const description = "Score of each harness, with 95% intervals.";
  const small = results.filter((result) => !isFrontier(result));
  const pairs = Map.groupBy(small.length ? small : results, ({ task, model }) => JSON.stringify([task, model]));
  const [models, tasks] = (["model", "task"] as const).map((key) =>
    unique([...pairs.values()].map(([row]) => row![key])),
  );
  const frontiers = Map.groupBy(small.length ? results.filter(isFrontier) : [], ({ task }) => task);
  const severalFrontiers = unique([...frontiers.values()].flat().map(({ model }) => model)).length > 1;
  const drawn = [...pairs.values()].flatMap((own) =>
    [...own, ...(frontiers.get(own[0]!.task) ?? [])].map((result): Band => {
      const series = severalFrontiers && isFrontier(result) ? `${result.harness} (${result.model})` : result.harness;
      const text = result.score.estimate.toFixed(1);
      if (pairs.size === 1) return { ...result.score, series, row: series, text };
      if (tasks!.length === 1) return { ...result.score, series, row: own[0]!.model, text };
      return { ...result.score, series, row: result.task, panel: models!.length > 1 ? own[0]!.model : undefined };
    }),
  );
  return bands(
    { description, remark: missingRemark(results), x: scoreAxis, bands: drawn, bars: pairs.size === 1 },
    options,
  );
}

export interface GainRow {
  task: string;
  model: string;
  /** Adapted minus generic, from −1 to 1. */
  gain: Estimate;
}

/** What adaptation gained for each task and model, with its interval. */
export function gains(data: Reports | readonly GainRow[], options: FigureOptions = {}): Figure {
  const given = nonEmpty(listOf<Report | GainRow>(data), "reports, or rows of task, model and gain", ["task", "model"]);
  const rows = given.every(isReport) ? distinctReports(given) : given;
  const oneTask = unique(rows.map(({ task }) => task)).length === 1 && rows.length > 1;
  const drawn = rows.map(({ task, model, gain }): Band => {
    const points = percent(gain, `The gain of ${model} on ${task}`, -1);
    return { ...points, row: oneTask ? model : task, series: model, text: signed(points.estimate) };
  });
  const x = differenceAxis("Gain in score (points)", drawn);
  const description = "Adapted minus generic score for each task and model, with 95% intervals.";
  return bands({ description, x, bands: drawn, zero: true }, options);
}

export interface WorthRow {
  name: string;
  /** The score lost by dropping the component. Null when it was not measured. */
  worth: Estimate | null;
}

/** What each component of a harness is worth, the most valuable first. */
export function attribution(data: Reports | readonly WorthRow[], options: FigureOptions = {}): Figure {
  if (areReports(data)) return panelPerReport(data, options, ({ components }, own) => attribution(components, own));
  const all = listOf(data);
  const measured = all.filter(({ worth }) => worth !== null);
  const drawn = nonEmpty(measured, "components whose worth was measured", ["name"])
    .map(({ name, worth }): Band => {
      const points = percent(worth!, `The worth of ${name}`, -1);
      return { ...points, row: name, series: "worth", text: signed(points.estimate) };
    })
    .sort((a, b) => b.estimate - a.estimate);
  const unmeasured = all.filter(({ worth }) => worth === null).map(({ name }) => name);
  const remark = unmeasured.length ? `Not measured: ${unmeasured.join(", ")}.` : undefined;
  const x = differenceAxis("Score lost without it (points)", drawn);
  const description = "The score lost by dropping each component, with 95% intervals.";
  return bands({ description, remark, x, bands: drawn, zero: true }, options);
}
