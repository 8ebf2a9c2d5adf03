import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkGroupKeys, type GroupBy, groupKeyOf } from "../analysis/fields.js";
import { UserError } from "../base/errors.js";
import { unique } from "../base/lists.js";
import { readHeader } from "../runs/header.js";
import type { Report } from "../search/report-types.js";
import { loadTrajectories } from "../trajectory/load.js";
import type { Trajectory } from "../trajectory/record.js";
import { type HarnessEdit, itemsOf, soleGroup } from "./items.js";
import type { Collection } from "./ratings.js";
import { openStore } from "./store.js";

/** Paths of logs or of a run, or trajectories that are already loaded. */
export type LabelSource = string | readonly string[] | readonly Trajectory[];

export interface LabelOptions {
  /** Where the labels are kept: by default `<run>/labels` for one run, and `labels` otherwise. */
  dir?: string;
  /** What makes a group, for the queue's filter and for prevalence. By default a search's arm, or harness and model. */
  by?: GroupBy<Trajectory>;
  /** Harness edits to label. A search's folder brings its own. */
  edits?: HarnessEdit[];
}

function groupNamer(trajectories: Trajectory[], by?: GroupBy<Trajectory>): (trajectory: Trajectory) => string {
  const varies = (field: "model" | "harness"): boolean =>
    trajectories.some((one) => one[field] !== trajectories[0]![field]);
  const fields = by ?? (["model", "harness"] as const).filter(varies);
  checkGroupKeys(trajectories.map((trajectory) => groupKeyOf(trajectory, fields)));
  return (trajectory) =>
    Object.values(groupKeyOf(trajectory, fields))
      .map((cell) => cell ?? "unknown")
      .join(", ") || soleGroup;
}

/** Held-out episodes go by their arm, such as "generic" or "adapted", and the others by their split. */
function armNamer({ arms }: Pick<Report, "arms">): (run: Pick<Trajectory, "split" | "model" | "harness">) => string {
  return ({ split, model, harness }) => {
    const own = arms.filter((arm) => split === "test" && arm.model === model && arm.harness === harness);
    return own.map(({ name }) => name).join(" = ") || (split ?? soleGroup);
  };
}

/** A search that is still running has no arms or edits yet, but its training episodes can be labelled. */
async function searchIn(run: string): Promise<Pick<Report, "arms" | "candidates"> | undefined> {
  if (readHeader(run).kind !== "optimize") return undefined;
  const { report } = await import("../search/report.js");
  return report(run).catch((error) => {
    if (error instanceof UserError) return { arms: [], candidates: [] };
    throw error;
  });
}

export async function collect(source: LabelSource, options: LabelOptions): Promise<Collection> {
  const given: (string | Trajectory)[] = [source].flat();
  const paths = given.filter((entry) => typeof entry === "string");
  const run = paths.length === 1 && existsSync(join(paths[0]!, "run.json")) ? paths[0] : undefined;
  const dir = options.dir ?? join(run ?? "", "labels");
  const trajectories = paths.length ? await loadTrajectories([...paths, `!${dir}`]) : (given as Trajectory[]);
  const search = run === undefined ? undefined : await searchIn(run);
  const edits = options.edits ?? search?.candidates.filter(({ index }) => index > 0) ?? [];
  const armOf = search && !options.by ? armNamer(search) : undefined;
  const items = itemsOf(trajectories, edits, armOf ?? groupNamer(trajectories, options.by));
  if (!items.length)
    throw new UserError("There is nothing to label, since no trajectory has steps. Give logs with transcripts.");
  const store = openStore(dir);
  // A damaged file is better met now than after the first keystroke.
  store.labels();
  const present = unique(items.flatMap(({ groups }) => groups)).sort();
  const arms = search?.arms.flatMap((arm) => armOf?.({ ...arm, split: "test" }) ?? []) ?? [];
  return { items, store, groups: unique([...arms.filter((arm) => present.includes(arm)), ...present]) };
}
