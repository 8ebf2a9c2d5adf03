// Folders in which several files make one episode, or in which most files would repeat one.

import { existsSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { messageOf, UserError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { amount, label, object, objects, textOf } from "./fields.js";
import type { Found } from "./find.js";
import { described } from "./formats/described.js";
import { type Draft, stopOf } from "./formats/format.js";
import { readJson, readText } from "./json-file.js";

export interface Source extends Found {
  /** The one record that several files make up. */
  assemble?(): Promise<JsonObject>;
  /** What side files and folder names say of the episode. */
  describe?(draft: Draft): Partial<Draft>;
}

type Layout = (sources: Source[]) => Source[] | Promise<Source[]>;

async function readObject(path: string): Promise<JsonObject> {
  for await (const [entry] of readJson(path)) return object(entry?.value);
  throw new UserError(`${path} is empty. Restore it or remove it.`);
}

/** Drops the files under `folders`, save those that are kept or that the user named. */
function keepOnly(sources: Source[], kept: Set<Source>, folders: string[]): Source[] {
  const claimed = new Set(folders.map((folder) => resolve(folder)));
  const inside = (path: string): boolean => claimed.has(path) || (dirname(path) !== path && inside(dirname(path)));
  return claimed.size
    ? sources.filter((source) => source.named || kept.has(source) || !inside(resolve(source.path)))
    : sources;
}

const zippedTwins: Layout = (sources) => {
  const paths = new Set(sources.map(({ path }) => path));
  return sources.filter(({ path }) => !(path.endsWith(".gz") && paths.has(path.slice(0, -".gz".length))));
};

export const isRunLog = (path: string): boolean =>
  /^trajectories\.jsonl(\.gz)?$/.test(basename(path)) && existsSync(join(dirname(path), "run.json"));

const ownRuns: Layout = (sources) => {
  const logs = sources.filter(({ path }) => isRunLog(path));
  return keepOnly(
    sources,
    new Set(logs),
    logs.map(({ path }) => dirname(path)),
  );
};

/** The OpenHands SDK saves `base_state.json` and `events/event-<number>-<id>.json`. */
const conversations: Layout = (sources) => {
  const isEvent = ({ path }: Source): boolean => /^event-\d+.*\.json(\.gz)?$/.test(basename(path));
  const folders = Map.groupBy(sources.filter(isEvent), ({ path }) => dirname(path));
  return sources.flatMap((source) => {
    const folder = dirname(source.path);
    if (basename(source.path) === "base_state.json" && folders.has(join(folder, "events"))) return [];
    if (!isEvent(source)) return [source];
    const files = folders.get(folder)!;
    if (source !== files[0]) return [];
    const path = basename(folder) === "events" ? dirname(folder) : folder;
    const assemble = async (): Promise<JsonObject> => {
      const state = join(path, "base_state.json");
      const events: JsonObject[] = [];
      for (const file of files) events.push(await readObject(file.path));
      return { ...(existsSync(state) ? await readObject(state) : {}), events };
    };
    return [{ path, named: false, bytes: files.reduce((sum, { bytes }) => sum + bytes, 0), assemble }];
  });
};

async function readStudyScores(path: string): Promise<Map<string | undefined, JsonObject>> {
  if (!existsSync(path)) return new Map();
  const [{ parse }, text] = await Promise.all([import("yaml"), readText(path)]);
  try {
    const results = objects(parse(text, { logLevel: "error", maxAliasCount: -1 }));
    return new Map(
      results.map((result) => [/example\d+_rollout\d+(?=\/?$)/.exec(textOf(result.workspace_dir))?.[0], result]),
    );
  } catch (error) {
    throw new UserError(`${path} is not valid YAML (${messageOf(error).split(":\n")[0]}). Mend it.`);
  }
}

/** Yang et al.'s `<task>/<model>_<prompt>/rollouts/<version>/example<N>_rollout<M>_logs/trace_*.json`. */
const studyResults: Layout = async (sources) => {
  const traces = sources.filter(({ path }) =>
    /example\d+_rollout\d+_logs[\\/]trace_[^\\/]*\.json(\.gz)?$/.test(resolve(path)),
  );
  const versions = Map.groupBy(traces, ({ path }) => resolve(path, "../.."));
  for (const [folder, files] of versions) {
    const results = await readStudyScores(join(folder, "eval_results.yaml"));
    const [task, setting, rollouts, version] = folder.split(sep).slice(-4);
    for (const trace of files) {
      const [workspace, instance, trial] = /example(\d+)_rollout(\d+)/.exec(basename(resolve(trace.path, "..")))!;
      const result = results.get(workspace);
      trace.describe = ({ meta, feedback }) => ({
        instance,
        trial: Number(trial),
        score: amount(result?.score),
        feedback: label(result?.feedback) ?? feedback,
        ...(rollouts === "rollouts" && { task, harness: `${setting}/${version}`, meta: { ...meta, setting, version } }),
      });
    }
  }
  return keepOnly(sources, new Set(traces), [...versions.keys()]);
};

/** Harbor keeps a trial's verdict in `result.json`, and the agent's own log beside its ATIF copy. */
const harborTrials: Layout = async (sources) => {
  const trials: string[] = [];
  const kept = new Set<Source>();
  for (const source of sources) {
    if (!/[\\/]agent[\\/]trajectory(\.cont-\d+)?\.json$/.test(resolve(source.path))) continue;
    const trial = resolve(source.path, "../..");
    if (!existsSync(join(trial, "result.json"))) continue;
    const {
      task_name: instance,
      source: task,
      verifier_result: verdict,
      exception_info: fault,
    } = await readObject(join(trial, "result.json"));
    const rewards = object(object(verdict).rewards);
    const [only, ...others] = Object.values(rewards);
    const score = described(rewards, []).score ?? (others.length ? undefined : amount(only));
    const error = label(object(fault).exception_type);
    source.describe = () => ({
      instance: label(instance),
      task: label(task),
      score,
      stop: stopOf(error),
      missing: score === undefined ? error : undefined,
    });
    trials.push(trial);
    kept.add(source);
  }
  return keepOnly(sources, kept, trials);
};

/** ATIF 1 goes on in `<name>.cont-<number>.json` once the context is summarised. The last part's totals cover all. */
const continuations: Layout = (sources) => {
  const firstOf = ({ path }: Source): string => path.replace(/\.cont-\d+\.json$/, ".json");
  return [...Map.groupBy(sources, firstOf)].flatMap(([path, parts]) => {
    const first = parts.find((part) => part.path === path);
    if (!first || parts.length === 1) return parts;
    const assemble = async (): Promise<JsonObject> => {
      const documents = await Promise.all(
        [first, ...parts.filter((part) => part !== first)].map(({ path }) => readObject(path)),
      );
      const steps = documents.flatMap((part, index) =>
        objects(part.steps).filter((step) => !(index && step.is_copied_context)),
      );
      return { ...documents.at(-1), steps };
    };
    return [{ ...first, assemble }];
  });
};

export async function sourcesOf(files: Found[]): Promise<Source[]> {
  let sources: Source[] = files;
  for (const layout of [zippedTwins, ownRuns, studyResults, harborTrials, conversations, continuations])
    sources = await layout(sources);
  return sources;
}
