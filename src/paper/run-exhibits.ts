import { UserError } from "../base/errors.js";
import { unique } from "../base/lists.js";
import type { Figure } from "../figures/figure.js";
import { armTrajectories } from "../figures/headline.js";
import { figures } from "../figures/index.js";
import { modelLabel } from "../figures/reports.js";
import { templateRows } from "../figures/trends.js";
import { readAblation } from "../runs/grid/ablate.js";
import { report } from "../search/report.js";
import { readReplication } from "./replication.js";

/** What goes in one folder. */
export interface Exhibits {
  /** Where the numbers come from, and what a reader must know of them. */
  notes: string[];
  /** Each figure or run that the data could not give, with the cause. */
  leftOut: string[];
  figures: Record<string, Figure>;
  tables: Record<string, object>;
}

function exhibitsOf(
  notes: string[],
  drawers: Record<string, false | (() => Figure)>,
  tables: Exhibits["tables"],
): Exhibits {
  const drawn: Exhibits["figures"] = {};
  const leftOut: string[] = [];
  for (const [name, draw] of Object.entries(drawers)) {
    try {
      if (draw) drawn[name] = draw();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      leftOut.push(`Figure "${name}" is left out. ${error.message}`);
    }
  }
  return { notes, leftOut, figures: drawn, tables };
}

function measuredOn(rows: { model: string }[]): string {
  return `Measured on ${unique(rows.map(({ model }) => modelLabel(model))).join(", ")}`;
}

export async function ablationExhibits(dir: string): Promise<Exhibits> {
  const ablation = await readAblation(dir);
  const { settings, effects, episodes, unfinished } = ablation;
  return exhibitsOf(
    [`${measuredOn(settings)}, in ${episodes} episodes.${unfinished ? ` Not yet run: ${unfinished}.` : ""}`],
    {
      grid: () => figures.ablationGrid(ablation),
      overflow:
        settings.some(({ overflow }) => overflow) && (() => figures.ablationGrid(ablation, { measure: "overflow" })),
      effects: () => figures.ablationEffects(ablation),
    },
    { settings, ...(effects.length ? { effects } : {}) },
  );
}

export async function searchExhibits(dir: string): Promise<Exhibits> {
  const run = await report(dir);
  const [headline, arms] = await Promise.all([figures.headline(run), armTrajectories(run)]);
  return exhibitsOf(
    [
      `${measuredOn([run])}. Proposer: ${run.proposers.join(", ") || "none"}. Teacher: ${run.teacher ?? "none"}.`,
      run.verdict,
      ...run.caveats,
    ],
    {
      headline: () => headline,
      cost: () => figures.costVsScore(run),
      progress: () => figures.searchProgress(run),
      lineage: () => figures.lineage(run),
      pareto: () => figures.pareto(run),
      attribution: run.components.some(({ worth }) => worth) && (() => figures.attribution(run)),
      sequences: () => figures.sequences(arms),
      "break-even": run.breakEven !== null && (() => figures.cumulativeCost(run)),
    },
    { results: figures.resultsTable(run) },
  );
}

/** The study's exhibits, for one's own searches. */
export async function comparisonExhibits(dir: string): Promise<Exhibits> {
  const replication = await readReplication(dir);
  const { searches: runs, frontier, leftOut } = replication;
  const results = [...runs, ...frontier];
  const several = (key: "model" | "diversity"): boolean => unique(runs.map((run) => run[key])).length > 1;
  const proposers = unique(runs.flatMap((run) => run.proposers)).join(", ") || "none";
  const exhibits = exhibitsOf(
    [`${measuredOn(runs)}, in ${runs.length} searches. Proposers: ${proposers}. Scores are on held-out instances.`],
    {
      scores: () => figures.scores(results),
      gains: () => figures.gains(runs),
      cost: () => figures.costVsScore(results),
      diversity: several("diversity") && (() => figures.diversityVsScore(runs)),
      templates: templateRows(runs).length > 0 && (() => figures.templatesVsScore(runs)),
      size: several("model") && (() => figures.capabilityVsScore(runs)),
      census: () => figures.census(runs),
    },
    { results: figures.resultsTable(results), pairs: replication },
  );
  return { ...exhibits, leftOut: [...leftOut, ...exhibits.leftOut] };
}
