import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { glob, isDynamicPattern } from "tinyglobby";
import { UserError } from "../base/errors.js";
import { currentHost } from "../base/host.js";
import { firstRepeat } from "../base/lists.js";
import { resultsTable } from "../figures/results-table.js";
import { escapeMarkdown, saveTable, table } from "../figures/tables.js";
import { runsIn } from "../runs/header.js";
import { claims } from "./claims.js";
import { studyFigures } from "./exhibits.js";
import { ablationExhibits, comparisonExhibits, type Exhibits, searchExhibits } from "./run-exhibits.js";
import { loadStudy } from "./study.js";

interface Job {
  name: string;
  load(): Promise<Exhibits>;
}

async function studyExhibits(): Promise<Exhibits> {
  const study = await loadStudy();
  return {
    notes: ["Published by Yang, Zhao, Wu and Kästner (arXiv:2607.08938). Intervals are over their three test trials."],
    leftOut: [],
    figures: studyFigures(study),
    tables: { results: resultsTable(study.results), claims: claims(study) },
  };
}

/** A run is drawn in full, and the searches in a folder of runs are compared. A plain evaluation has no figure. */
async function jobsIn(root: string): Promise<Job[]> {
  const name = join("runs", basename(resolve(root)));
  const [searches, grids] = await Promise.all([runsIn(root, "optimize"), runsIn(root, "ablation")]);
  const load = (): Promise<Exhibits> =>
    searches.length > 1 ? comparisonExhibits(root) : searchExhibits(join(root, searches[0]!));
  return [
    ...(searches.length ? [{ name, load }] : []),
    ...grids.map((own) => ({ name: join(name, own), load: () => ablationExhibits(join(root, own)) })),
  ];
}

async function jobsFor(pattern: string): Promise<Job[]> {
  const roots = existsSync(pattern)
    ? [pattern]
    : await glob(pattern, { onlyDirectories: true, expandDirectories: false });
  const jobs = (await Promise.all(roots.sort().map(jobsIn))).flat();
  // A glob stands for whichever runs exist so far.
  if (!jobs.length && !isDynamicPattern(pattern))
    throw new UserError(`${pattern} holds no search or ablation. Give a folder that optimize or ablate made.`);
  return jobs;
}

async function save({ notes, leftOut, figures, tables }: Exhibits, folder: string, formats: string[]): Promise<void> {
  const paths = (name: string, endings: string[]): string[] =>
    endings.map((ending) => join(folder, `${name}.${ending}`));
  await Promise.all(Object.entries(figures).map(([name, figure]) => figure.save(...paths(name, formats))));
  await Promise.all(
    Object.entries(tables).map(([name, result]) => saveTable(result, ...paths(name, ["md", "csv", "tex"]))),
  );
  const shown = formats.find((format) => format !== "pdf");
  const captions = Object.entries(figures).map(
    ([name, { description }]) =>
      `${shown ? `![${name}](${name}.${shown})\n\n` : ""}**${name}.** ${escapeMarkdown(description)}`,
  );
  await writeFile(
    join(folder, "captions.md"),
    `${[...[...notes, ...leftOut].map(escapeMarkdown), ...captions].join("\n\n")}\n`,
  );
}

export interface SavedFolder {
  folder: string;
  figures: number;
  tables: number;
  /** The figures and runs that could not be drawn, each with its cause. */
  leftOut: string;
}

export interface SaveFiguresOptions {
  out: string;
  /** Run folders, folders of runs, or globs of either. */
  runs?: string[];
  study?: boolean;
  /** The default is pdf, svg and png. */
  formats?: string[];
}

/** Saves the figures and tables of the study and of each of `runs`, in a folder for each under `out`. */
export async function saveFigures(options: SaveFiguresOptions): Promise<SavedFolder[]> {
  const { out, runs = [], study = false, formats = ["pdf", "svg", "png"] } = options;
  const { signal, onProgress } = currentHost();
  const jobs = [
    ...(study ? [{ name: "study", load: studyExhibits }] : []),
    ...(await Promise.all(runs.map(jobsFor))).flat(),
  ];
  if (!jobs.length) throw new UserError("There is nothing to draw. Give a run's folder, or ask for the study.");
  const twice = firstRepeat(jobs, ({ name }) => name);
  if (twice)
    throw new UserError(`Two runs would both be drawn in ${join(out, twice.name)}. Draw them into separate folders.`);
  const saved: SavedFolder[] = [];
  for (const { name, load } of jobs) {
    signal.throwIfAborted();
    onProgress({ label: `Drawing ${name}`, fraction: saved.length / jobs.length });
    const [exhibits, folder] = [await load(), join(out, name)];
    await save(exhibits, folder, formats);
    const [figures, tables] = [Object.keys(exhibits.figures).length, Object.keys(exhibits.tables).length];
    saved.push({ folder, figures, tables, leftOut: exhibits.leftOut.join(" ") });
  }
  return table(
    saved,
    "folder",
    "figures",
    "tables",
    ...(saved.some(({ leftOut }) => leftOut) ? (["leftOut"] as const) : []),
  );
}
