import { UserError } from "../base/errors.js";
import { unique } from "../base/lists.js";
import { failureModes } from "../base/terms.js";
import type { Report } from "../search/report-types.js";
import { type Band, bands } from "./bands.js";
import type { Figure, FigureOptions } from "./figure.js";
import { isReport, type Reports } from "./reports.js";
import { type Estimate, listOf, nonEmpty, percent } from "./values.js";

/** One adapted harness: the failure modes that it answers and the strategies that it uses. */
export interface CensusRow {
  modes: readonly string[];
  strategies: readonly string[];
}

function censusRow(row: Report | CensusRow): CensusRow {
  if (!isReport(row)) {
    if (Array.isArray(row?.modes) && Array.isArray(row.strategies)) return row;
    throw new UserError("A row has no lists of modes and strategies. Give both, or a run's report.");
  }
  return {
    modes: row.components.flatMap(({ modes }) => modes),
    strategies: row.components.map(({ strategy }) => strategy),
  };
}

/** The share of harnesses that answer each failure mode and use each strategy. A census has no sampling error. */
export function census(data: Reports | readonly CensusRow[], options: FigureOptions = {}): Figure {
  const rows = nonEmpty(listOf<Report | CensusRow>(data), "reports, or rows of modes and strategies").map(censusRow);
  const tally = (key: keyof CensusRow, series: string, always: readonly string[]): Band[] => {
    const uses = Map.groupBy(
      rows.flatMap((row) => unique(row[key])),
      (name) => name,
    );
    return unique([...always, ...uses.keys()])
      .map((row) => {
        const count = uses.get(row)?.length ?? 0;
        return { ...percent(count / rows.length, row), row, series, text: `${count}/${rows.length}` };
      })
      .sort((a, b) => b.estimate - a.estimate);
  };
  return bands(
    {
      description: "The share of adapted harnesses that answer each failure mode and use each strategy.",
      x: { title: "Harnesses (%)", domain: [0, 100] },
      bands: [...tally("modes", "failure mode", failureModes), ...tally("strategies", "strategy", [])],
      bars: true,
    },
    options,
  );
}

export interface PrevalenceRow {
  mode: string;
  /** Such as "before" and "after". */
  group?: string;
  /** The share of trajectories that show the mode, from 0 to 1. */
  share: Estimate;
}

/** How common each failure mode is in each group of trajectories, with intervals. */
export function prevalence(data: readonly PrevalenceRow[], options: FigureOptions = {}): Figure {
  const drawn = nonEmpty(data, "rows of mode, group and share", ["mode"]).map(({ mode, group, share }): Band => {
    const interval = percent(share, `The share of ${mode}`);
    return { ...interval, row: mode, series: group ?? "all", text: interval.estimate.toFixed(0) };
  });
  const description = "The share of trajectories that show each failure mode, with 95% intervals.";
  return bands({ description, x: { title: "Trajectories (%)", domain: [0, 100] }, bands: drawn }, options);
}
