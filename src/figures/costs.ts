import { UserError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import type { Report } from "../search/report-types.js";
import { amountAxis, scoreAxis } from "./axes.js";
import type { Figure, FigureOptions } from "./figure.js";
import { type Line, type Point, plane } from "./plane.js";
import { type CostOptions, type Costs, costsOf, isReport, pairNamer, type Results, resultsOf } from "./results.js";
import { type Estimate, finite, nonEmpty, percent } from "./values.js";

/** Cost per instance against score. A line joins each model's generic harness to its adapted one. */
export function costVsScore(data: Results, options: FigureOptions & CostOptions = {}): Figure {
  const results = resultsOf(data);
  const { unit, amounts } = costsOf(results, options);
  const nameOf = pairNamer(results);
  const marks = results.map((result, index) => ({ ...result, x: amounts[index]!, y: result.score.estimate }));
  const pairs = [...groupBy(marks, nameOf)];
  const points = pairs.flatMap(([name, own]) => {
    const joined = own.filter(({ harness }) => /^(generic|adapted|frontier|frontier adapted)$/.test(harness));
    const last = joined.find(({ harness }) => harness.endsWith("adapted")) ?? joined[0];
    return own.map((mark): Point => {
      // With one pair, the legend names every point. With more, a line carries the name from the adapted point.
      const named = pairs.length > 1 && (mark === last || (!joined.includes(mark) && pairs.length > 2));
      return { x: mark.x, y: mark.score, series: mark.harness, label: named ? name : undefined };
    });
  });
  const lines = pairs.flatMap(([, own]): Line[] => {
    const path = own.filter(({ harness }) => /^(generic|adapted|frontier|frontier adapted)$/.test(harness));
    return path.length > 1 ? [{ path: path.map(({ x, y }) => ({ x, y })) }] : [];
  });
  const description = `${unit} per instance against score, with 95% intervals.`;
  return plane({ description, x: amountAxis(`${unit} per instance`, amounts), y: scoreAxis, points, lines }, options);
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

export interface Payback {
  /** Paid once, for the search. */
  searchUsd: number;
  /** Per instance. */
  adaptedUsd: number;
  frontierUsd: number;
}

function paybackOf({ arms, spentUsd }: Report): Partial<Record<keyof Payback, number | null>> {
  const costOf = (name: string): number | null | undefined => arms.find((arm) => arm.name === name)?.costUsd;
  return { searchUsd: spentUsd, adaptedUsd: costOf("adapted"), frontierUsd: costOf("frontier") };
}

/** Total cost as instances add up, for the frontier model and for the search plus the small model. */
export function cumulativeCost(data: Report | Payback, options: FigureOptions & Partial<Payback> = {}): Figure {
  const given = isReport(data) ? paybackOf(data) : data;
  const [search, adapted, frontier] = (["searchUsd", "adaptedUsd", "frontierUsd"] as const).map((key) => {
    const amount = options[key] ?? given?.[key];
    if (amount === undefined || amount === null || amount < 0) {
      throw new UserError(
        `The break-even needs ${key}, which is ${amount ?? "unknown"}. Give it as an option, 0 or more.`,
      );
    }
    return finite(amount, key);
  }) as [number, number, number];
  const crossing = frontier > adapted ? search / (frontier - adapted) : undefined;
  const end = crossing ? Math.max(5, Math.ceil(crossing * 2.5)) : 100;
  const totals = new Map([
    ["frontier", (x: number) => x * frontier],
    ["adapted", (x: number) => search + x * adapted],
  ]);
  const lines = [...totals].map(
    ([series, total]): Line => ({
      series,
      dashed: series === "frontier",
      path: [0, end].map((x) => ({ x, y: total(x) })),
    }),
  );
  const points = [...totals].map(([series, total]): Point => {
    const label = series === "frontier" ? "frontier model" : "search + small model";
    return { x: end * 0.8, y: total(end * 0.8), series, label, hidden: true };
  });
  const runs = crossing === undefined ? undefined : Math.ceil(crossing - 1e-9);
  const verdict =
    runs === undefined
      ? "Never breaks even"
      : runs
        ? `Breaks even after ${runs.toLocaleString("en-US")}`
        : "Cheaper from the start";
  if (crossing) points.push({ x: crossing, y: crossing * frontier, series: "adapted", label: verdict });
  const [x, y] = [{ title: "Instances", whole: true }, { title: "Total cost ($)" }];
  const description = `Total cost against instances run. ${verdict}.`;
  return plane({ description, x, y, points, lines, note: crossing ? [] : [verdict], legend: false }, options);
}
