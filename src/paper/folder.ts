import { writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { UserError } from "../base/errors.js";
import { currentHost } from "../base/host.js";
import { unique } from "../base/lists.js";
import { ablationEffects, ablationGrid } from "../figures/ablation.js";
import type { Figure } from "../figures/figure.js";
import { resultsTable } from "../figures/results-table.js";
import { escapeMarkdown, saveTable, table } from "../figures/tables.js";
import { readAblation } from "../runs/grid/ablate.js";
import { readHeader } from "../runs/header.js";
import { claims } from "./claims.js";
import { studyFigures } from "./exhibits.js";
import { loadStudy } from "./study.js";

/** What goes in one folder. */
interface Exhibits {
  /** Where the numbers come from. */
  source: string;
  figures: Record<string, Figure>;
  tables: Record<string, object>;
}

async function studyExhibits(): Promise<Exhibits> {
  const study = await loadStudy();
  return {
    source: "Published by Yang, Zhao, Wu and Kästner (arXiv:2607.08938). Intervals are over their three test trials.",
    figures: studyFigures(study),
    tables: { results: resultsTable(study.results), claims: claims(study) },
  };
}

async function ablationExhibits(dir: string): Promise<Exhibits> {
  const ablation = await readAblation(dir);
  const { settings, effects } = ablation;
  const overflowed = settings.some(({ overflow }) => overflow);
  return {
    source: `Measured on ${unique(settings.map(({ model }) => model)).join(", ")}, in ${ablation.episodes} episodes.`,
    figures: {
      grid: ablationGrid(ablation),
      ...(overflowed && { overflow: ablationGrid(ablation, { measure: "overflow" }) }),
      ...(effects.length ? { effects: ablationEffects(ablation) } : {}),
    },
    tables: { settings, ...(effects.length ? { effects } : {}) },
  };
}

/** By the kind of run. A plain evaluation has one number, and so no figure. */
const drawers = new Map([["ablation", ablationExhibits]]);

async function save({ source, figures, tables }: Exhibits, folder: string): Promise<void> {
  const paths = (name: string, ...formats: string[]): string[] =>
    formats.map((format) => join(folder, `${name}.${format}`));
  await Promise.all([
    ...Object.entries(figures).map(([name, figure]) => figure.save(...paths(name, "pdf", "svg", "png"))),
    ...Object.entries(tables).map(([name, result]) => saveTable(result, ...paths(name, "md", "csv", "tex"))),
  ]);
  const captions = Object.entries(figures).map(
    ([name, { description }]) => `![${name}](${name}.svg)\n\n**${name}.** ${escapeMarkdown(description)}`,
  );
  await writeFile(join(folder, "captions.md"), `${[escapeMarkdown(source), ...captions].join("\n\n")}\n`);
}

async function runsUnder(root: string): Promise<{ name: string; load: () => Promise<Exhibits> }[]> {
  const dirs = (await glob("**/run.json", { cwd: root, ignore: "**/node_modules" }))
    .sort()
    .map((file) => resolve(root, dirname(file)));
  return dirs.flatMap((dir) => {
    const draw = drawers.get(readHeader(dir).kind);
    return draw
      ? [
          {
            name: join("runs", (relative(root, dir) || basename(dir)).replace(/^runs[\\/]/, "")),
            load: () => draw(dir),
          },
        ]
      : [];
  });
}

export interface SavedFolder {
  folder: string;
  figures: number;
  tables: number;
}

export interface SaveFiguresOptions {
  out: string;
  /** Run folders, or folders that hold them. */
  runs?: string[];
  study?: boolean;
}

/** Saves every figure and table of the study and of each run, in every format, in a folder for each under `out`. */
export async function saveFigures({ out, runs = [], study = false }: SaveFiguresOptions): Promise<SavedFolder[]> {
  const { signal, onProgress } = currentHost();
  const jobs = [
    ...(study ? [{ name: "study", load: studyExhibits }] : []),
    ...(await Promise.all(runs.map(runsUnder))).flat(),
  ];
  if (!jobs.length)
    throw new UserError(
      "There is nothing to draw. Give a folder that holds a search or an ablation, or ask for the study.",
    );
  const twice = jobs.find(({ name }, index) => jobs.findIndex((job) => job.name === name) < index);
  if (twice)
    throw new UserError(`Two runs would both be drawn in ${join(out, twice.name)}. Give a folder that holds both.`);
  const saved: SavedFolder[] = [];
  for (const { name, load } of jobs) {
    signal.throwIfAborted();
    onProgress({ label: `Drawing ${name}`, fraction: saved.length / jobs.length });
    const [exhibits, folder] = [await load(), join(out, name)];
    await save(exhibits, folder);
    saved.push({ folder, figures: Object.keys(exhibits.figures).length, tables: Object.keys(exhibits.tables).length });
  }
  return table(saved);
}
