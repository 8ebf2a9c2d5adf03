import { type BreakEven, breakEven } from "../analysis/break-even.js";
import { UserError } from "../base/errors.js";
import type { Report } from "../search/report-types.js";
import type { Figure, FigureOptions } from "./figure.js";
import { type Line, type Point, plane } from "./plane.js";
import { areReports, panelPerReport, type Reports } from "./reports.js";

/** The run's own, or against a frontier model that costs `frontierUsd` an instance. */
function paybackOf({ arms, spentUsd, adaptedScore, breakEven: own }: Report, frontierUsd?: number): BreakEven {
  if (own && frontierUsd === undefined) return own;
  const small = { costUsd: arms.find(({ name }) => name === "adapted")?.costUsd, score: adaptedScore };
  return breakEven({ searchUsd: spentUsd, frontier: frontierUsd ?? null, small });
}

function verdictOn({ runs, low, high }: BreakEven): string {
  if (runs === "never") return "Never pays off";
  if (runs === 0) return "Cheaper from the start";
  const [count, least, most] = [runs, low, high].map((amount) => amount?.toLocaleString("en-US"));
  return `Breaks even after ${count} ${least ? `(95%: ${least} to ${most})` : runs === 1 ? "instance" : "instances"}`;
}

/** Total cost as instances add up, for the frontier model and for the search plus the small model. */
export function cumulativeCost(
  data: Reports | BreakEven,
  options: FigureOptions & { frontierUsd?: number } = {},
): Figure {
  if (areReports(data)) {
    return panelPerReport(data, options, (report, own) => cumulativeCost(paybackOf(report, own.frontierUsd), own));
  }
  const payback = data;
  if (payback?.runs === undefined)
    throw new UserError("There is nothing to draw. Give a report, or the result of breakEven.");
  if (payback.runs === null) {
    throw new UserError(
      "The break-even is unknown, because a cost is. Give each model a price, and frontierUsd if the run had no frontier model.",
    );
  }
  const { runs, failureUsd } = payback;
  const sides = [
    { series: "frontier", label: "frontier model", start: 0, ...payback.frontier },
    { series: "adapted", label: "search + small model", start: payback.searchUsd!, ...payback.small },
  ].map(({ start, usdPerRun, score, ...names }) => ({
    ...names,
    at: (x: number) => ({ x, y: start + x * (usdPerRun! + failureUsd * (1 - (score ?? 1))) }),
  }));
  const crosses = runs !== "never" && runs > 0;
  const end = crosses ? Math.max(5, Math.ceil(runs * 2.5)) : 100;
  const lines = sides.map(
    ({ series, at }): Line => ({ series, dashed: series === "frontier", path: [at(0), at(end)] }),
  );
  const points = sides.map(({ series, label, at }): Point => ({ ...at(end * 0.8), series, label, hidden: true }));
  if (crosses) points.push({ ...sides[1]!.at(payback.searchUsd! / payback.savingUsd!.estimate), series: "adapted" });
  const verdict = verdictOn(payback);
  const x = { title: "Instances", whole: true };
  const y = { title: failureUsd ? "Total cost with failures ($)" : "Total cost ($)" };
  const description = `Total cost against instances run. ${verdict}.`;
  return plane({ description, x, y, points, lines, note: [verdict], legend: false }, options);
}
