import { UserError } from "../base/errors.js";
import { unique } from "../base/lists.js";
import type { Report } from "../search/report-types.js";
import { spearman } from "../stats/spearman.js";
import { type Axis, scoreAxis } from "./axes.js";
import type { Figure, FigureOptions } from "./figure.js";
import { type Line, type Point, plane } from "./plane.js";
import { areReports, distinctReports, modelLabel, type Reports } from "./reports.js";
import { isFrontier, type Result, type Results, resultsOf } from "./results.js";
import {
  type Estimate,
  extent,
  finite,
  intervalOf,
  listOf,
  meanEstimate,
  nonEmpty,
  percent,
  refuseRepeats,
  signed,
} from "./values.js";

function meanScore(results: Result[]): Estimate {
  const { estimate, low, high } = meanEstimate(results.map(({ score }) => score));
  return { estimate, low: Math.max(0, low), high: Math.min(100, high) };
}

/** Means compare only when each is over the same things. So a task, or a model, is kept only if it was run with all of the other. */
function complete(results: Result[], drop: "task" | "model"): { kept: Result[]; remark?: string } {
  const other = drop === "task" ? "model" : "task";
  const count = (rows: Result[]): number => unique(rows.map((row) => row[other])).length;
  const all = count(results);
  const gaps = [...Map.groupBy(results, (row) => row[drop])].flatMap(([name, own]) => (count(own) < all ? [name] : []));
  const kept = results.filter((row) => !gaps.includes(row[drop]));
  if (!kept.length) {
    throw new UserError(`No ${drop} was run with every ${other}, so means would not compare. Leave a ${other} out.`);
  }
  return {
    kept,
    ...(gaps.length && {
      remark: `Only what ran with every ${other}: ${unique(kept.map((row) => row[drop])).join(", ")}.`,
    }),
  };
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

/** Each task's diversity against its adapted score, averaged over models, with Spearman's ρ. A report brings its own. */
export function diversityVsScore(
  data: Results,
  options: FigureOptions & { diversity?: Record<string, number> } = {},
): Figure {
  const adapted = resultsOf(data).filter(({ harness }) => harness === "adapted");
  const measured = new Map(
    distinctReports(areReports(data) ? listOf(data) : []).map((run) => [run.task, run.diversity]),
  );
  const { kept, remark } = complete([...nonEmpty(adapted, 'rows whose harness is "adapted"')], "model");
  const points = [...Map.groupBy(kept, ({ task }) => task)].map(([task, own]): Point => {
    const x = finite(options.diversity?.[task] ?? measured.get(task), `The diversity option's value for ${task}`);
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
    {
      description: `${description.trim()}${note.length ? "." : ""}`,
      remark,
      x: around("Task diversity", xs),
      y,
      points,
      note,
    },
    options,
  );
}

export interface TemplateRow {
  task: string;
  /** How many kinds of instance the task was made from. */
  templates: number;
  score: Estimate;
}

/** A row for each task and model that was run at several numbers of templates. Repeated searches are averaged. */
export function templateRows(reports: Report[]): TemplateRow[] {
  const counted = reports.filter(({ templates }) => templates);
  const lines = [...Map.groupBy(counted, ({ task, model }) => JSON.stringify([task, model])).values()].filter(
    (own) => unique(own.map(({ templates }) => templates)).length > 1,
  );
  const oneModel = unique(lines.map(([first]) => first!.model)).length === 1;
  return lines.flatMap((own) =>
    [...Map.groupBy(own, (run) => run.templates)].map(([templates, runs]) => ({
      task: oneModel ? own[0]!.task : `${own[0]!.task}, ${modelLabel(own[0]!.model)}`,
      templates: templates!,
      score: meanEstimate(runs.flatMap(({ arms }) => arms.find(({ name }) => name === "adapted")?.score ?? [])),
    })),
  );
}

/** Adapted score against the number of templates: a line for each task, and their mean where all have the same counts. */
export function templatesVsScore(data: Reports | readonly TemplateRow[], options: FigureOptions = {}): Figure {
  const rows = nonEmpty(
    areReports(data) ? templateRows(listOf(data)) : data,
    "rows of task, templates and score, or reports of one task at several numbers of templates",
    ["task"],
  );
  refuseRepeats(rows.map(({ task, templates }) => [task, `${templates} templates`]));
  const points = rows.map(
    ({ task, templates, score }): Point => ({
      x: finite(templates, `The templates of ${task}`),
      y: percent(score, `The score on ${task}`),
      series: task,
    }),
  );
  const [byTask, byCount] = [Map.groupBy(points, ({ series }) => series), Map.groupBy(points, ({ x }) => x)];
  const averaged = byTask.size > 1 && [...byCount.values()].every((own) => own.length === byTask.size);
  const means = [...(averaged ? byCount : [])]
    .map(([x, own]) => ({ x, y: meanEstimate(own.map(({ y }) => y)), series: "mean" }))
    .sort((a, b) => a.x - b.x);
  const note = averaged
    ? [`Mean: ${means[0]!.y.estimate.toFixed(1)} → ${means.at(-1)!.y.estimate.toFixed(1)}`]
    : byTask.size === 1
      ? [rows[0]!.task]
      : [];
  const lines = [...Map.groupBy([...points, ...means], ({ series }) => series)].map(
    ([series, own]): Line => ({ series, path: pathOf(own), dashed: averaged && series !== "mean" }),
  );
  const x = { ...around("Templates", [...byCount.keys()]), ticks: [...byCount.keys()].sort((a, b) => a - b) };
  const [lowest, highest] = extent(points.map(({ y }) => intervalOf(y)).flatMap(({ low, high }) => [low, high]));
  const y: Axis = { title: "Adapted score (%)", domain: [Math.max(0, lowest - 8), Math.min(100, highest + 8)] };
  const description = "Adapted score against the number of templates.";
  return plane({ description, x, y, points: [...points, ...means], lines, note }, options);
}

/** The count in a name such as SmolLM2-360M or gemma-4-26b-a4b, where the first one is the total. */
export function parametersIn(model: string): number | undefined {
  const [, size, unit] = /(?<![a-z\d.])(\d+(?:\.\d+)?)([mb])(?![a-z\d])/i.exec(model) ?? [];
  return size ? Number(size) * (unit!.toLowerCase() === "m" ? 1e6 : 1e9) : undefined;
}

/**
 * Each model's score before and after adaptation, averaged over tasks, against an index of its capability. Without one,
 * against the size in each small model's name.
 */
export function capabilityVsScore(
  data: Results,
  options: FigureOptions & { capability?: Record<string, number>; axisTitle?: string } = {},
): Figure {
  const { capability } = options;
  const index = new Map(Object.entries(capability ?? {}).map(([model, value]) => [modelLabel(model), value]));
  const { kept, remark } = complete(
    resultsOf(data).filter((result) => capability || !isFrontier(result)),
    "task",
  );
  const tasks = unique(kept.map(({ task }) => task)).length;
  const models = [...Map.groupBy(kept, ({ model }) => model)].map(([model, own]) => {
    const x = finite(capability ? index.get(model) : parametersIn(model), `The capability option's value for ${model}`);
    const whole = [...Map.groupBy(own, ({ harness }) => harness)].filter(([, rows]) => rows.length === tasks);
    const points = nonEmpty(whole, `${model} one harness that ran on every task`).map(
      ([series, rows]): Point => ({ x, y: meanScore(rows), series }),
    );
    const [generic, adapted] = ["generic", "adapted"].map((name) => points.find(({ series }) => series === name));
    const gain = generic && adapted && intervalOf(adapted.y).estimate - intervalOf(generic.y).estimate;
    (adapted ?? points[0]!).label = gain === undefined ? model : `${model} (${signed(gain, 1)})`;
    return { points, rise: generic && adapted ? [{ path: pathOf([generic, adapted]), dashed: true }] : [] };
  });
  const points = models.flatMap((model) => model.points);
  const xs = points.map((point) => point.x);
  const x = capability
    ? around(options.axisTitle ?? "Capability index", xs)
    : { title: "Parameters, log scale", log: true };
  const description = `Score averaged over tasks against each model's ${capability ? "capability" : "size"}, with 95% intervals. Gains are in brackets.`;
  const y = { ...scoreAxis, title: "Mean score (%)" };
  return plane({ description, remark, x, y, points, lines: models.flatMap(({ rise }) => rise) }, options);
}
