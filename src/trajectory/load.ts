import { hash } from "node:crypto";
import { basename, resolve } from "node:path";
import { UserError } from "../base/errors.js";
import { currentHost, type Host } from "../base/host.js";
import { isObject } from "../base/json.js";
import { checkNesting, limits } from "../base/limits.js";
import { clip } from "../base/render.js";
import { Detector, NotALog, placed } from "./detect.js";
import { findFiles } from "./find.js";
import type { Draft } from "./formats/format.js";
import { dropTotals, readResult, resultColumns } from "./formats/rows.js";
import { type Entry, findTraceEnds, type InvalidJson, readJson } from "./json-file.js";
import { isRunLog, type Source, sourcesOf } from "./layouts.js";
import type { Trajectory } from "./record.js";
import { showTrajectories } from "./show.js";
import { placeOf, readTable } from "./table.js";
import { episodeUsage } from "./usage.js";

/** Files, folders and globs. One that starts with `!` leaves files out. */
export type Paths = string | readonly string[];

export interface Skipped {
  path: string;
  reason: string;
}

export interface LoadOptions extends Host {
  /** Go on past a damaged file or line, and report it as skipped. */
  skipUnreadable?: boolean;
  /** Told of each data file that gave no episodes. By default they are named in one line on stderr. */
  onSkip?: (skipped: Skipped) => void;
}

const logFile = /\.(json|jsonl|ndjson|traj|eval)(\.gz)?$/i;
const tableFile = /\.(csv|tsv)(\.gz)?$/i;
const mostDamagedLines = 1000;
const otherDataFile = /\.(log|gz|tgz|zip|tar|zst|xz|bz2|parquet|xlsx?|db|sqlite)$/i;

/** Checks the limits and fills in what every format leaves to the loader. */
function completed(draft: Draft, id: string, source: NonNullable<Trajectory["source"]>): Trajectory {
  if (draft.steps.length > limits.steps)
    throw new UserError(`An episode has over the limit of ${limits.steps} steps. Split it.`);
  for (const step of draft.steps) {
    draft.model ??= step.model;
    if (step.model && step.model === draft.model) step.model = undefined;
    for (const call of step.calls) {
      if (call.result && call.result.length > limits.toolResultCharacters) {
        throw new UserError(
          `A tool's result is over the limit of ${limits.toolResultCharacters} characters. Shorten it.`,
        );
      }
      if (typeof call.arguments === "string") continue;
      for (const key in call.arguments) checkNesting(call.arguments[key], "A call's argument");
    }
  }
  checkNesting(draft.meta, "An episode's description");
  checkNesting(draft.tools, "A tool's definition");
  const trajectory = draft as Trajectory;
  trajectory.id = id;
  trajectory.source = source;
  trajectory.usage = episodeUsage(draft.steps, draft.usage);
  return trajectory;
}

function stemOf(path: string): string {
  return basename(resolve(path)).replace(/(\.(json|jsonl|ndjson|traj|eval|csv|tsv|gz))+$/i, "");
}

/** Makes ids that survive moving, zipping or appending to a file: its name, a hash of its first record, and a count. */
class Ids {
  private readonly uses = new Map<string, number>();

  unique(id: string): string {
    const count = (this.uses.get(id) ?? 0) + 1;
    this.uses.set(id, count);
    return count === 1 ? id : this.unique(`${id}~${count}`);
  }

  forFile(path: string, firstRecord: string): () => string {
    const prefix = `${this.unique(`${stemOf(path)}-${hash("sha1", firstRecord).slice(0, 6)}`)}#`;
    let count = 0;
    return () => prefix + ++count;
  }
}

async function* entriesOf(
  { path, assemble }: Source,
  onInvalid: (fault: InvalidJson) => void,
): AsyncGenerator<Entry[]> {
  if (assemble) {
    const value = await assemble();
    checkNesting(value, path);
    yield [{ value, line: 1, text: JSON.stringify(value) }];
  } else if (/\.eval$/i.test(path)) yield* (await import("./eval-archive.js")).readEvalArchive(path);
  else yield* readJson(path, onInvalid);
}

async function* readLog(source: Source, ids: Ids, onDamage: (fault: UserError) => void): AsyncGenerator<Trajectory[]> {
  const { path, describe } = source;
  const batch: Trajectory[] = [];
  let nextId: (() => string) | undefined;
  let isRun = isRunLog(path);
  // A run tries a missing episode again, and records it under the same id.
  const missing = new Map<string, Trajectory>();
  const detector = new Detector(path, stemOf(path), (draft, format, line) => {
    const { id } = draft;
    const trajectory = completed(describe ? { ...draft, ...describe(draft) } : draft, id ?? nextId!(), {
      format: format.name,
      path,
      line,
    });
    if (id !== undefined) {
      isRun = true;
      if (trajectory.missing !== undefined) return void missing.set(id, trajectory);
      missing.delete(id);
      trajectory.id = ids.unique(id);
    }
    batch.push(trajectory);
  });
  const onFault = (error: unknown): void => {
    if (error instanceof NotALog || !(error instanceof UserError)) throw error;
    onDamage(error);
  };
  const onInvalid = (fault: InvalidJson): void => {
    // A live run is in the middle of its last line.
    if (!(fault.torn && isRun)) onDamage(fault);
  };
  for await (const entries of entriesOf(source, onInvalid)) {
    nextId ??= ids.forFile(path, entries[0]!.text);
    for (const entry of entries) {
      try {
        detector.add(entry);
      } catch (error) {
        onFault(error);
      }
    }
    // Traces interleave in any order, so a first pass over a large file tells when each can be let go.
    if (detector.holdsTraces && source.bytes > 1e6 && entries[0]!.line > 1)
      detector.traceEnds ??= await findTraceEnds(path);
    yield batch.splice(0);
  }
  try {
    detector.finish();
  } catch (error) {
    onFault(error);
  }
  for (const [id, trajectory] of missing) batch.push(Object.assign(trajectory, { id: ids.unique(id) }));
  yield batch;
}

async function readResults({ path, named }: Source, ids: Ids, skipped: Skipped[]): Promise<Trajectory[]> {
  const rows = await readTable(path, { optional: resultColumns });
  const has = (column: string): boolean => rows.some((row) => row[column] !== undefined && !isObject(row[column]));
  if (!((has("score") || has("tools")) && (named || has("instance")))) {
    throw tableFile.test(path)
      ? new UserError(`${path} has no column of scores. Name one "score" or "reward".`)
      : new NotALog(path);
  }
  for (const reason of dropTotals(rows)) skipped.push({ path, reason });
  const nextId = ids.forFile(path, JSON.stringify(rows[0]));
  return rows.map((row) => {
    try {
      const draft = readResult(row);
      return completed(draft, nextId(), { ...draft.source!, path });
    } catch (error) {
      throw placed(error, placeOf(row));
    }
  });
}

function warn(skipped: Skipped[]): void {
  const named = skipped
    .slice(0, 5)
    .map(({ path, reason }) => (reason.includes(path) ? reason.replace(/\.$/, "") : `${path} (${reason})`));
  const rest = skipped.length > named.length ? ` and ${skipped.length - named.length} more` : "";
  if (named.length) console.warn(`Skipped ${named.join(", ")}${rest}.`.replace(/\p{Cc}/gu, "?"));
}

/** `readTrajectories` without the wait for each item, which would cost as much as reading a short one. */
export async function* readBatches(paths: Paths, options: LoadOptions = {}): AsyncGenerator<Trajectory[]> {
  const { signal, onProgress } = currentHost(options);
  const patterns = [paths].flat();
  if (!patterns.length || patterns.some((path) => typeof path !== "string"))
    throw new UserError("Give the path of a log file, a folder or a glob.");
  const sources = await sourcesOf(await findFiles(patterns));
  const totalBytes = sources.reduce((sum, { bytes }) => sum + bytes, 0);
  const ids = new Ids();
  const skipped: Skipped[] = [];
  const others: Source[] = [];
  let [count, bytes, logs] = [0, 0, 0];
  let refusal: UserError | undefined;

  for (const source of sources) {
    const { path, named } = source;
    const before = count;
    let damaged = 0;
    const onDamage = (fault: UserError): void => {
      if (!options.skipUnreadable || ++damaged > mostDamagedLines) throw fault;
      skipped.push({ path, reason: fault.message });
    };
    if (source.assemble || logFile.test(path) || (named && !tableFile.test(path))) {
      try {
        for await (const batch of readLog(source, ids, onDamage)) {
          signal.throwIfAborted();
          count += batch.length;
          onProgress({
            label: `Read ${count} trajectories`,
            fraction: sources.length > 1 ? bytes / totalBytes : undefined,
          });
          yield batch;
        }
        if (source.bytes || isRunLog(path)) logs++;
        else refusal ??= new UserError(`${path} is empty. Export it again.`);
        if (count === before && !damaged) skipped.push({ path, reason: "holds no episodes" });
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        if (error instanceof NotALog || (count === before && !source.assemble && !logFile.test(path)))
          others.push(source);
        else if (options.skipUnreadable)
          skipped.push({
            path,
            reason: `${error.message}${count > before ? " The rest of the file is left out." : ""}`,
          });
        else
          throw new UserError(
            `${error.message} To go on without it, leave the file out or use --skip-unreadable (skipUnreadable).`,
            {
              cause: error,
            },
          );
      }
    } else if (tableFile.test(path)) others.push(source);
    else if (otherDataFile.test(path)) skipped.push({ path, reason: "not named as a JSON log" });
    bytes += source.bytes;
  }

  // A results table beside logs describes the same episodes, so tables count only where there is no log.
  const besideLogs = count > 0;
  for (const source of others) {
    const { path, named } = source;
    try {
      if (besideLogs || /\.(traj|eval)(\.gz)?$/i.test(path)) throw new NotALog(path);
      const results = await readResults(source, ids, skipped);
      count += results.length;
      yield results;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (!(error instanceof NotALog) && named && !options.skipUnreadable) throw error;
      refusal ??= error;
      skipped.push({ path, reason: error instanceof NotALog ? "in no known log format" : error.message });
    }
  }
  if (!count && !logs && !options.skipUnreadable) {
    throw (
      refusal ??
      new UserError(
        `No logs were found in ${clip(patterns.join(", "), 200)}. Logs end in .json, .jsonl, .traj or .eval, with or without .gz.`,
      )
    );
  }
  if (options.onSkip) for (const file of skipped) options.onSkip(file);
  else warn(skipped);
}

/** Streams the trajectories of logs in any supported format, in a fixed order. JSON lines may be of any size. */
export async function* readTrajectories(paths: Paths, options: LoadOptions = {}): AsyncGenerator<Trajectory> {
  for await (const batch of readBatches(paths, options)) yield* batch;
}

/** Loads logs in any supported format from files, folders and globs, gzipped or not. docs/logs.md lists the formats. */
export async function loadTrajectories(paths: Paths, options: LoadOptions = {}): Promise<Trajectory[]> {
  const batches = await Array.fromAsync(readBatches(paths, options));
  return showTrajectories(batches.flat());
}
