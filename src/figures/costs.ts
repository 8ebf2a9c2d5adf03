import { type Axis, amountAxis, scoreAxis } from "./axes.js";
import { type Figure, type FigureOptions, panels } from "./figure.js";
import { type Line, type Point, plane } from "./plane.js";
import {
  type CostOptions,
  type Costs,
  costsOf,
  missingRemark,
  type Result,
  type Results,
  resultsOf,
} from "./results.js";
import { type Estimate, nonEmpty, percent } from "./values.js";

function costPlane(results: Result[], x: Axis, options: FigureOptions & CostOptions): Figure {
  const { unit, amounts } = costsOf(results, options);
  const marks = results.map((result, index) => ({ ...result, x: amounts[index]!, y: result.score.estimate }));
  const models = [...Map.groupBy(marks, ({ model }) => model)];
  const points = models.flatMap(([model, own]) => {
    // The legend names the harness, and lines carry the model's name on from one point.
    const named = own.find(({ harness }) => harness.endsWith("adapted")) ?? own[0];
    return own.map(
      (mark): Point => ({ x: mark.x, y: mark.score, series: mark.harness, label: mark === named ? model : undefined }),
    );
  });
  const lines = models.flatMap(([, own]) => {
    const start = own.find(({ harness }) => harness === "generic") ?? own[0]!;
    return own
      .filter((mark) => mark !== start)
      .map((mark): Line => ({ path: [start, mark].map(({ x, y }) => ({ x, y })), dashed: true }));
  });
  const description = `${unit} per instance against score, with 95% intervals.`;
  return plane(
    {
      description,
      remark: missingRemark(results),
      x,
      y: scoreAxis,
      points,
      lines,
    },
    options,
  );
}

/** Cost per instance against score, in a panel for each task. Lines join a model's generic harness to its others. */
export function costVsScore(data: Results, options: FigureOptions & CostOptions = {}): Figure {
  const results = resultsOf(data);
  const tasks = [...Map.groupBy(results, ({ task }) => task)];
  const { cost, unit, amounts } = costsOf(results, options);
  const x = amountAxis(`${unit} per instance`, amounts);
  if (tasks.length === 1) return costPlane(results, x, options);
  return panels(
    tasks.map(
      ([title, own]) =>
        (width) =>
          costPlane(own, x, { cost, width, title, height: options.height }),
    ),
    options,
  );
}

export interface CascadeRow extends Costs {
  /** The rule that hands episodes over. */
  name?: string;
  /** The share of episodes handed to the frontier model. */
  escalated?: number;
  score: Estimate;
}

/** Cost against score as more episodes are handed to the frontier model. The dashed line is handing over at random. */
export function cascade(data: readonly CascadeRow[], options: FigureOptions & CostOptions = {}): Figure {
  const rows = nonEmpty(data, "a row of cost and score for each rule of the cascade");
  const { unit, amounts } = costsOf(rows, options);
  const points = rows
    .map(({ name, escalated, score }, index) => {
      const share = escalated === undefined ? undefined : `${percent(escalated, "escalated").estimate.toFixed(0)}%`;
      const label = name && share ? `${name} (${share})` : (name ?? share);
      return {
        x: amounts[index]!,
        y: percent(score, `The score of row ${index + 1}`),
        series: "cascade",
        label,
        escalated,
      };
    })
    .sort((a, b) => a.x - b.x);
  const path = points.map(({ x, y }) => ({ x, y: y.estimate }));
  const ends = [0, 1].flatMap((share) => path[points.findLastIndex(({ escalated }) => escalated === share)] ?? []);
  const lines: Line[] = [{ path, series: "cascade" }, ...(ends.length === 2 ? [{ path: ends, dashed: true }] : [])];
  const note = [
    ...(rows.some(({ escalated }) => escalated !== undefined) ? ["%: episodes handed over"] : []),
    ...(ends.length === 2 ? ["Dashed: handing over at random"] : []),
  ];
  const description = `${unit} per instance against score for each rule of a cascade, with 95% intervals.`;
  return plane({ description, x: { title: `${unit} per instance` }, y: scoreAxis, points, lines, note }, options);
}
