import pLimit from "p-limit";
import type { Task } from "../agent/task.js";
import { UserError } from "../base/errors.js";
import { currentHost, type Host } from "../base/host.js";
import { canonical, isObject, type JsonObject } from "../base/json.js";
import { columnsOf, present } from "../base/view.js";
import type { Model } from "../models/contract.js";
import type { Episode } from "./contract.js";
import { closeFiles, type Files, type IndexLine, loadIndex, openFiles, type Setup } from "./files.js";
import { difference, readHeader } from "./header.js";
import { describeTask, jobKeyer } from "./keys.js";
import type { Place } from "./lines.js";
import { type Exchange, playEpisode } from "./play.js";

export interface VerifyOptions extends Host {
  /** The run's tasks. A bundled one need not be given. */
  tasks?: Task[];
}

export interface Mismatch {
  episode: string;
  instance: string;
  recorded: number | null;
  replayed: number | null;
  cause: string;
}

export interface Verification {
  /** Every recorded score was confirmed. */
  verified: boolean;
  confirmed: number;
  /** Episodes with no score to confirm. */
  missing: number;
  mismatches: Mismatch[];
}

class Diverged extends Error {}

/** Makes a bundled task again from its recorded settings. Its ids end in a count, and more instances keep the earlier ones. */
async function bundledTask({ name, settings, maxSteps, maxOutputTokens }: JsonObject, ids: string[]): Promise<Task[]> {
  const { bundledTasks } = await import("../tasks/bundled/index.js");
  if (!Object.hasOwn(bundledTasks, String(name)) || !isObject(settings)) return [];
  const instances = ids.reduce((most, id) => Math.max(most, Number(id.split("-").at(-1)) || 0), 1);
  const task = bundledTasks[String(name)]!({ ...settings, instances });
  return [{ ...task, maxSteps, maxOutputTokens, settings: { ...settings, ...task.settings } } as Task];
}

async function withBundled(given: Task[], { setups }: Files, episodes: Episode[]): Promise<Task[]> {
  const tasks = [...given];
  for (const [{ task }] of setups.entries()) {
    if (tasks.some(({ name }) => name === task.name)) continue;
    const ids = episodes.filter((episode) => episode.task === task.name).map(({ instance }) => instance);
    tasks.push(...(await bundledTask(task, ids)));
  }
  return tasks;
}

function taskFor(setup: Setup, tasks: Task[]): Task {
  const same = tasks.find((task) => canonical(describeTask(task)) === canonical(setup.task));
  if (same) return same;
  const nearest = tasks.find(({ name }) => name === setup.task.name) ?? tasks[0];
  const change = nearest ? `: ${difference(setup.task, describeTask(nearest))}` : "";
  throw new UserError(`The run's task ${setup.task.name} is not among those given${change}. Give it with --task.`);
}

function recordedReplies({ replies }: Files): Exchange {
  const places = new Map<string, Place>();
  for (const [{ key, reply }, place] of replies.entries()) if (reply) places.set(key, place);
  return async (key) => {
    if (!places.has(key)) throw new Diverged("It made a request with no recorded reply, so a tool or prompt differs.");
    return replies.read(places.get(key)!).reply!;
  };
}

/** Gives a function that plays an episode again and says how it differs from its record, if it does. */
function replayer(
  files: Files,
  tasks: Task[],
  signal: AbortSignal,
): (line: IndexLine) => Promise<Mismatch | undefined> {
  const exchange = recordedReplies(files);
  const keysOf = jobKeyer();
  const instances = new Map(tasks.map((task) => [task, new Map(task.instances.map((one) => [one.id, one]))]));
  const setups = new Map(
    Array.from(files.setups.entries(), ([setup]) => {
      const model: Model = { ...setup.model, chat: () => Promise.reject(new Diverged("It called a model.")) };
      return [setup.id, { task: taskFor(setup, tasks), model, harness: setup.harness }];
    }),
  );
  const replay = async (setupId: string, episode: Episode): Promise<number | undefined> => {
    const setup = setups.get(setupId);
    if (!setup) throw new Diverged("Its line in setups.jsonl is gone.");
    const instance = instances.get(setup.task)!.get(episode.instance);
    const job = instance && { ...setup, instance, trial: episode.trial };
    if (!job || keysOf(job).episode !== episode.id) throw new Diverged("Its instance or harness has changed.");
    const { score, missing } = await playEpisode(job, keysOf(job), exchange, signal);
    if (missing !== undefined) throw new Diverged(missing);
    return score;
  };
  return async (line) => {
    const { id, instance, score: indexed } = line.episode;
    const { score } = files.trajectories.read(line);
    const mismatch = { episode: id, instance, recorded: score ?? null, replayed: null };
    try {
      const replayed = (await replay(line.setup, line.episode)) ?? null;
      if (replayed !== score) return { ...mismatch, replayed, cause: "The grader gives another score." };
      if (replayed !== indexed)
        return { ...mismatch, replayed, cause: `index.jsonl says ${indexed}. Delete that file.` };
      return undefined;
    } catch (error) {
      if (error instanceof Diverged) return { ...mismatch, cause: error.message };
      throw error;
    }
  };
}

/** Runs the tools and graders again against the recorded replies, and checks every score. No model is called. */
export async function verify(dir: string, options: VerifyOptions = {}): Promise<Verification> {
  readHeader(dir);
  const { signal, onProgress } = currentHost(options);
  const files = openFiles(dir, "read");
  try {
    const lines = [...loadIndex(files, (line) => ({ ...line, replies: [] })).values()];
    const scored = lines.filter(({ episode }) => episode.missing === undefined || episode.score !== undefined);
    if (!scored.length) throw new UserError(`${dir} holds no scores yet. Finish the run first.`);
    const episodes = scored.map(({ episode }) => episode);
    const check = replayer(files, await withBundled(options.tasks ?? [], files, episodes), signal);
    let done = 0;
    const found = await pLimit(4).map(scored, (line) => {
      signal.throwIfAborted();
      onProgress({ label: `${done} of ${scored.length} episodes replayed`, fraction: done++ / scored.length });
      return check(line);
    });
    const mismatches = found.filter((mismatch) => mismatch !== undefined);
    const result = {
      verified: !mismatches.length,
      confirmed: scored.length - mismatches.length,
      missing: lines.length - scored.length,
      mismatches,
    };
    const columns = columnsOf(["episode", "instance", "recorded", "replayed", "cause"]);
    return present(result, () => [
      { text: `${result.confirmed} of ${scored.length} scores confirmed without a model. ${result.missing} missing.` },
      ...(result.verified ? [] : [{ table: { columns, rows: mismatches.map((row) => ({ ...row })) } }]),
    ]);
  } finally {
    closeFiles(files);
  }
}
