import { runEpisode } from "../agent/episode.js";
import { type Model, Outage, type Reply } from "../models/contract.js";
import type { Trajectory } from "../trajectory/record.js";
import { type Quote, quoteFor } from "./budget.js";
import type { Job } from "./contract.js";
import { type JobKeys, requestKeyer } from "./keys.js";

/** Stands between an episode and its models. It gives the reply that `key` names, making the call only if it must. */
export type Exchange = (key: string, quote: Quote, call: () => Promise<Reply>) => Promise<Reply>;

/** Runs an episode, here or on a worker. */
export type Player = (job: Job, keys: JobKeys, exchange: Exchange, signal: AbortSignal) => Promise<Trajectory>;

/** Where episodes run. */
export interface Crew {
  play: Player;
  /** How many episodes to have under way, in place of the model's own number. */
  concurrency?: number;
  close?(): Promise<void>;
}

export function metered(model: Model, scope: string, exchange: Exchange, runSignal: AbortSignal): Model {
  const fingerprint = requestKeyer(model, scope);
  return {
    ...model,
    async chat(request, signal = runSignal) {
      const { key, bytes } = fingerprint(request);
      return exchange(key, quoteFor(model, bytes, request.maxOutputTokens), () => model.chat(request, signal));
    },
  };
}

/** The one episode function of runs, workers and `verify`. */
export const playEpisode: Player = async (job, keys, exchange, signal) => {
  // A tool or grader may catch what its model threw. A spent budget or a full disk must still never be scored.
  const faults: unknown[] = [];
  const watched: Exchange = (...call) =>
    exchange(...call).catch((error) => {
      if (!(error instanceof Outage)) faults.push(error);
      throw error;
    });
  const meter = (model: Model): Model => metered(model, keys.scope, watched, signal);
  const { task, instance, harness, trial, split } = job;
  const trajectory = await runEpisode({ task, instance, harness, trial, model: meter(job.model), signal, meter });
  signal.throwIfAborted();
  if (faults.length) throw faults[0];
  return { ...trajectory, id: keys.episode, ...(split && { split }) };
};
