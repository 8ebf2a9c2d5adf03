import type { CandidateRow, Report } from "../search/report-types.js";
import { paretoFront } from "../stats/pareto.js";
import { type Axis, amountAxis, scoreAxis } from "./axes.js";
import type { Figure, FigureOptions } from "./figure.js";
import { type Point, plane, steps } from "./plane.js";
import { areReports, panelPerReport, type Reports } from "./reports.js";
import { type CostOptions, type Costs, costsOf } from "./results.js";
import { type Estimate, nonEmpty, percent } from "./values.js";

export type Candidates = Reports | readonly CandidateRow[];

const searchScoreAxis = { ...scoreAxis, title: "Score in the search (%)" };
const outcomes = ["start", "dropped", "kept", "chosen"];

export function candidatesOf(data: readonly CandidateRow[]): CandidateRow[] {
  const rows = nonEmpty(data, "a search's report or its candidates", ["id", "outcome"]);
  return rows.toSorted((a, b) => a.index - b.index);
}

/** Each candidate's score against what the search had spent, and the best so far of those that were not dropped. */
export function searchProgress(data: Candidates, options: FigureOptions & CostOptions = {}): Figure {
  if (areReports(data)) return panelPerReport(data, options, ({ candidates }, own) => searchProgress(candidates, own));
  const rows = nonEmpty(
    candidatesOf(data).filter(({ score }) => score !== null),
    "candidates that have a score",
  );
  const spends = rows.map(({ spent }) => ({ costUsd: spent.usd, tokens: spent.tokens, seconds: spent.minutes * 60 }));
  const { unit, amounts } = costsOf(spends, options);
  const points = rows.map(({ index, outcome, score }, at) => ({
    x: amounts[at]!,
    y: percent(score!, `The score of candidate ${index}`).estimate,
    series: outcome,
    label: outcome === "kept" || outcome === "chosen" ? `#${index}` : undefined,
  }));
  let best = 0;
  const path = points
    .filter(({ series }) => series !== "dropped")
    .sort((a, b) => a.x - b.x)
    .map(({ x, y }) => {
      best = Math.max(best, y);
      return { x, y: best };
    });
  const lines = path.length ? [{ path: steps([...path, { x: Math.max(...amounts), y: best }]) }] : [];
  points.sort((a, b) => outcomes.indexOf(a.series) - outcomes.indexOf(b.series));
  const description = "Each candidate's score against the search's spend, with the best so far. No score is held out.";
  return plane(
    { description, x: { title: `${unit} spent in the search` }, y: searchScoreAxis, points, lines },
    options,
  );
}

export interface ParetoRow extends Costs {
  name: string;
  score: Estimate;
}

/** A candidate that was dropped early ran on few instances, so a lucky score would put it on the frontier. */
function contenders(report: Report): ParetoRow[] {
  const all = Math.max(...report.candidates.map(({ instances }) => instances));
  return candidatesOf(report.candidates).flatMap(({ index, outcome, score, instances, ...costs }) =>
    score === null || (outcome === "dropped" && instances < all)
      ? []
      : [{ ...costs, score, name: index && outcome !== "chosen" ? `#${index}` : `#${index} ${outcome}` }],
  );
}

function frontierOf(data: readonly ParetoRow[], y: Axis, options: FigureOptions & CostOptions): Figure {
  const rows = nonEmpty(data, "a report, or rows of name, cost and score", ["name"]);
  const { unit, amounts } = costsOf(rows, options);
  const marks = rows.map(({ name, score }, index) => {
    const interval = percent(score, `The score of ${name}`);
    return { name, interval, x: amounts[index]!, y: interval.estimate };
  });
  const front = paretoFront(marks, { x: "min", y: "max" }).sort((a, b) => a.x - b.x);
  const beaten = marks.filter((mark) => !front.includes(mark));
  const pointsOf = (own: typeof marks, series: string, named: boolean): Point[] =>
    own.map(({ name, interval, x }) => ({ x, y: interval, series, label: named ? name : undefined }));
  return plane(
    {
      description: `${unit} per instance against score, with the Pareto frontier.`,
      x: amountAxis(`${unit} per instance`, amounts),
      y,
      points: [...pointsOf(beaten, "dominated", marks.length <= 12), ...pointsOf(front, "Pareto frontier", true)],
      lines: [{ path: steps(front.map(({ x, y }) => ({ x, y }))), series: "Pareto frontier" }],
    },
    options,
  );
}

/** Cost against score, with the rows that no other beats on both. */
export function pareto(data: Reports | readonly ParetoRow[], options: FigureOptions & CostOptions = {}): Figure {
  if (!areReports(data)) return frontierOf(data, scoreAxis, options);
  return panelPerReport(data, options, (report, own) => frontierOf(contenders(report), searchScoreAxis, own));
}
