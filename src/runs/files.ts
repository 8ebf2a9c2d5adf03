import { join } from "node:path";
import type { Harness } from "../agent/harness.js";
import { UserError } from "../base/errors.js";
import { isObject, type JsonObject } from "../base/json.js";
import type { Model, Reply } from "../models/contract.js";
import type { Trajectory } from "../trajectory/record.js";
import type { Charge } from "./budget.js";
import type { Episode, Note } from "./contract.js";
import { LineFile, type Log, memoryLog, type Place } from "./lines.js";
import { episodeOf } from "./measures.js";

/** A paid call. One that a dead worker took with it has no reply. */
export interface ReplyLine {
  key: string;
  reply?: Reply;
  charge: Charge;
  /** The run's total so far, so that a reader needs only the last line. */
  spent: Charge;
}

interface Links {
  setup: string;
  /** The keys of the replies that the episode used. */
  replies: string[];
}

export interface TrajectoryLine extends Trajectory, Links {
  harnessLab: number;
}

export interface IndexLine extends Place, Links {
  episode: Episode;
}

/** A task, model and harness that were run together. */
export interface Setup {
  id: string;
  task: JsonObject;
  model: Pick<Model, "name" | "settings" | "contextWindow" | "price">;
  harness: Harness;
}

interface Lines {
  replies: ReplyLine;
  trajectories: TrajectoryLine;
  index: IndexLine;
  setups: Setup;
  notes: Note;
}

export type Logs = { [Name in keyof Lines]: Log<Lines[Name]> };
export type Files = { [Name in keyof Lines]: LineFile<Lines[Name]> };

// A schema would double the time to open a long run, and only this program writes these lines.
const shapes: { [Name in keyof Lines]: (line: Lines[Name]) => boolean } = {
  replies: (line) => isObject(line.charge) && isObject(line.spent),
  trajectories: (line) =>
    Array.isArray(line.steps) && line.steps.every((step) => Array.isArray(step?.calls)) && Array.isArray(line.replies),
  index: (line) => isObject(line.episode) && Array.isArray(line.replies) && line.at >= 0 && line.bytes > 0,
  setups: (line) => isObject(line.task) && isObject(line.model) && Array.isArray(line.harness?.components),
  notes: (line) => typeof line.type === "string",
};

export const fileNames = Object.keys(shapes) as (keyof Lines)[];

export function openFile<Name extends keyof Lines>(
  dir: string,
  name: Name,
  mode: "read" | "write",
): LineFile<Lines[Name]> {
  return new LineFile(join(dir, `${name}.jsonl`), mode, shapes[name]);
}

export function openFiles(dir: string, mode: "read" | "write"): Files {
  return Object.fromEntries(fileNames.map((name) => [name, openFile(dir, name, mode)])) as Files;
}

export function closeFiles(files: Files): void {
  for (const file of Object.values(files)) file.close();
}

export function memoryLogs(): Logs {
  return Object.fromEntries(fileNames.map((name) => [name, memoryLog()])) as Logs;
}

export function trajectoryOf({
  harnessLab: _,
  setup: _setup,
  replies: _replies,
  ...trajectory
}: TrajectoryLine): Trajectory {
  return trajectory;
}

export function indexLineOf(line: TrajectoryLine, place: Place): IndexLine {
  const { setup, replies } = line;
  return { ...place, setup, replies, episode: episodeOf(trajectoryOf(line), replies.length) };
}

/**
 * Every recorded episode by id, a later line replacing an earlier one. The index only saves time: where it is short,
 * damaged or out of step with the trajectories, they are read instead, and `onUnindexed` gets the lines that it lacks.
 */
export function loadIndex<Kept>(
  { index, trajectories }: Files,
  keep: (line: IndexLine) => Kept,
  onUnindexed?: (line: IndexLine) => void,
): Map<string, Kept> {
  const lines = new Map<string, Kept>();
  let last: IndexLine | undefined;
  try {
    for (const [line, place] of index.entries()) {
      // A live run has grown since its trajectories were opened, or a torn line was dropped.
      if (line.at + line.bytes > trajectories.size) {
        index.cut(place.at);
        break;
      }
      if (line.at !== (last ? last.at + last.bytes : 0)) throw new UserError("The index has a gap.");
      lines.set(line.episode.id, keep(line));
      last = line;
    }
    if (last && trajectories.read(last).id !== last.episode.id) throw new UserError("The index is out of step.");
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    lines.clear();
    index.cut(0);
    last = undefined;
  }
  for (const [trajectory, place] of trajectories.entries(last ? last.at + last.bytes : 0)) {
    const line = indexLineOf(trajectory, place);
    lines.set(trajectory.id, keep(line));
    onUnindexed?.(line);
  }
  return lines;
}
