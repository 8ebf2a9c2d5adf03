import { UserError } from "../base/errors.js";
import { groupBy, maxBy, unique } from "../base/lists.js";
import { spearman } from "../stats/spearman.js";
import { type Axis, scoreAxis } from "./axes.js";
import type { Figure, FigureOptions } from "./figure.js";
import { type Line, type Point, plane } from "./plane.js";
import { type Result, type Results, resultsOf } from "./results.js";
import { type Estimate, extent, finite, intervalOf, meanEstimate, nonEmpty, percent, signed } from "./values.js";

function meanScore(results: Result[]): Estimate {
  const { estimate, low, high } = meanEstimate(results.map(({ score }) => score));
  return { estimate, low: Math.max(0, low), high: Math.min(100, high) };
}

/** Means compare only when each is over the same things, so a gap in the table is refused. */
function requireComplete(results: Result[]): void {
  const tasks = unique(results.map(({ task }) => task));
  for (const own of groupBy(results, ({ model, harness }) => JSON.stringify([model, harness])).values()) {
    const absent = tasks.find((task) => !own.some((result) => result.task === task));
    if (absent === undefined) continue;
    const { model, harness } = own[0]!;
    throw new UserError(
      `${model} has no ${harness} score on ${absent}, so the means would not compare. Leave one of them out.`,
    );
  }
}

/** An axis that holds the values with a little room, and need not reach zero. */
function around(title: string, values: number[]): Axis {
  const [low, high] = extent(values);
  const room = (high - low || Math.abs(high) || 1) * 0.1;
  return { title, domain: [low - room, high + room] };
}

function pathOf(points: Point[]): Line["path"] {
  return points.map(({ x, y }) => ({ x, y: intervalOf(y).estimate })).sort((a, b) => a.x - b.x);
}

/** Each task's diversity against its adapted score, averaged over models, with Spearman's ρ. */
export function diversityVsScore(
  data: Results,
  options: FigureOptions & { diversity: Record<string, number> },
): Figure {
  const adapted = resultsOf(data).filter(({ harness }) => harness === "adapted");
  requireComplete([...nonEmpty(adapted, 'rows whose harness is "adapted"')]);
  const points = [...groupBy(adapted, ({ task }) => task)].map(([task, own]): Point => {
    const x = finite(options?.diversity?.[task], `The diversity option's value for ${task}`);
    return { x, y: meanScore(own), series: "task", label: task };
  });
  const xs = points.map(({ x }) => x);
  const { rho, p } = spearman(
    xs,
    points.map(({ y }) => intervalOf(y).estimate),
  );
  const note =
    rho === null || p === null
      ? []
      : [`Spearman ρ = ${signed(rho, 2)}`, p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`];
  const description = `Task diversity against adapted score, averaged over models, with 95% intervals. ${note.join(", ")}`;
  const y = { ...scoreAxis, title: "Adapted score (%)" };
  return plane(
    { description: `${description.trim()}${note.length ? "." : ""}`, x: around("Task diversity", xs), y, points, note },
    options,
  );
}

export interface TemplateRow {
  task: string;
  /** How many kinds of instance the task was made from. */
  templates: number;
  score: Estimate;
}

/** Adapted score against the number of templates: a line for each task, and their mean where all have the same counts. */
export function templatesVsScore(data: readonly TemplateRow[], options: FigureOptions = {}): Figure {
  const points = nonEmpty(data, "rows of task, templates and score", ["task"]).map(
    ({ task, templates, score }): Point => ({
      x: finite(templates, `The templates of ${task}`),
      y: percent(score, `The score on ${task}`),
      series: task,
    }),
  );
  const [byTask, byCount] = [groupBy(points, ({ series }) => series), groupBy(points, ({ x }) => x)];
  const complete = byTask.size > 1 && [...byCount.values()].every((own) => own.length === byTask.size);
  const [fewest] = extent([...byCount.keys()]);
  for (const [task, own] of byTask) maxBy(own, ({ x }) => -x)!.label = task;
  const means = [...(complete ? byCount : [])].map(([x, own]): Point => {
    const y = meanEstimate(own.map((point) => point.y));
    return { x, y, series: "mean", label: `${x === fewest ? "mean " : ""}${y.estimate.toFixed(1)}` };
  });
  const lines = [...groupBy([...points, ...means], ({ series }) => series)].map(
    ([series, own]): Line => ({ series, path: pathOf(own), dashed: complete && series !== "mean" }),
  );
  const x = { ...around("Templates", [...byCount.keys()]), ticks: [...byCount.keys()].sort((a, b) => a - b) };
  const [lowest, highest] = extent(points.map(({ y }) => intervalOf(y)).flatMap(({ low, high }) => [low, high]));
  const y: Axis = { title: "Adapted score (%)", domain: [Math.max(0, lowest - 8), Math.min(100, highest + 8)] };
  const description = "Adapted score against the number of templates.";
  return plane({ description, x, y, points: [...points, ...means], lines, legend: false }, options);
}

/** Each model's score before and after adaptation, averaged over tasks, against an index of its capability. */
export function capabilityVsScore(
  data: Results,
  options: FigureOptions & { capability: Record<string, number>; axisTitle?: string },
): Figure {
  const results = resultsOf(data);
  requireComplete(results);
  const models = [...groupBy(results, ({ model }) => model)].map(([model, own]) => {
    const x = finite(options?.capability?.[model], `The capability option's value for ${model}`);
    const points = [...groupBy(own, ({ harness }) => harness)].map(
      ([series, rows]): Point => ({ x, y: meanScore(rows), series }),
    );
    const [generic, adapted] = ["generic", "adapted"].map((name) => points.find(({ series }) => series === name));
    const gain = generic && adapted && intervalOf(adapted.y).estimate - intervalOf(generic.y).estimate;
    (adapted ?? points[0]!).label = gain === undefined ? model : `${model} (${signed(gain, 1)})`;
    return { points, rise: generic && adapted ? [{ path: pathOf([generic, adapted]), dashed: true }] : [] };
  });
  const points = models.flatMap((model) => model.points);
  const x = around(
    options.axisTitle ?? "Capability index",
    points.map((point) => point.x),
  );
  const description =
    "Score averaged over tasks against each model's capability, with 95% intervals. Gains are in brackets.";
  const y = { ...scoreAxis, title: "Mean score (%)" };
  return plane({ description, x, y, points, lines: models.flatMap(({ rise }) => rise) }, options);
}
