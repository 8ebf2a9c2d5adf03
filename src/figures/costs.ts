import { groupBy } from "../base/lists.js";
import { amountAxis, scoreAxis } from "./axes.js";
import type { Figure, FigureOptions } from "./figure.js";
import { type Line, type Point, plane } from "./plane.js";
import {
  type CostOptions,
  type Costs,
  costsOf,
  missingRemark,
  pairNamer,
  type ResultRow,
  type Results,
  resultsOf,
} from "./results.js";
import { type Estimate, nonEmpty, percent } from "./values.js";

/** Cost per instance against score. A line joins each model's generic harness to its adapted one. */
export function costVsScore(data: Results, options: FigureOptions & CostOptions = {}): Figure {
  const results = resultsOf(data);
  const { unit, amounts } = costsOf(results, options);
  const nameOf = pairNamer(results);
  const marks = results.map((result, index) => ({ ...result, x: amounts[index]!, y: result.score.estimate }));
  const pairs = [...groupBy(marks, nameOf)];
  const joined = ({ harness }: ResultRow): boolean => /^(generic|adapted|frontier|frontier adapted)$/.test(harness);
  const points = pairs.flatMap(([name, own]) => {
    const end = own.find(({ harness }) => harness.endsWith("adapted")) ?? own.find(joined);
    return own.map((mark): Point => {
      // The legend names the harness, and a line carries the model's name on from the adapted point.
      const named = mark === end || (!joined(mark) && pairs.length > 1);
      return { x: mark.x, y: mark.score, series: mark.harness, label: named ? name : undefined };
    });
  });
  const lines = pairs.map(
    ([, own]): Line => ({ path: own.filter(joined).map(({ x, y }) => ({ x, y })), dashed: true }),
  );
  const description = `${unit} per instance against score, with 95% intervals.`;
  return plane(
    {
      description,
      remark: missingRemark(results),
      x: amountAxis(`${unit} per instance`, amounts),
      y: scoreAxis,
      points,
      lines,
    },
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
