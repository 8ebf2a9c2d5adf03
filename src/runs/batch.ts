import { z } from "zod";
import type { Instance, Task } from "../agent/task.js";
import { parseWith, UserError } from "../base/errors.js";
import { firstRepeat, times } from "../base/lists.js";
import { seeded } from "../base/random.js";
import { type SplitName, splitNames } from "../trajectory/record.js";
import { BudgetSpent, type Episode, type Job, type Run } from "./contract.js";
import { hasScore } from "./measures.js";
import { splitInstances } from "./split.js";

/** Which episodes to run. */
export interface Selection {
  /** The default is every instance. */
  split?: SplitName;
  /** Runs a seeded sample of this many instances. */
  limit?: number;
  /** Episodes for each instance. The default is 1. */
  trials?: number;
  /** Decides the split and the sample. The default is 0. */
  seed?: number;
}

export type ParsedSelection = Selection & { trials: number; seed: number };

const selectionSchema = z.object({
  split: z.enum(splitNames).optional(),
  limit: z.int().min(1).optional(),
  trials: z.int().min(1).default(1),
  seed: z.number().default(0),
});

export function parseSelection(options: Selection): ParsedSelection {
  return parseWith(selectionSchema, options, "An option");
}

/** In a seeded order, so that a run which stops early has drawn a fair sample. */
export function selectInstances(task: Task, { split, limit, seed }: ParsedSelection): Instance[] {
  const twice = firstRepeat(task.instances, ({ id }) => id);
  if (twice) throw new UserError(`${task.name} has two instances with the id "${twice.id}". Give each its own.`);
  const pool = split ? splitInstances(task.instances, seed)[split] : task.instances;
  if (!pool.length)
    throw new UserError(`${task.name} has no instances${split ? ` in its ${split} split` : ""}. Add some.`);
  return seeded(seed, "sample")
    .shuffle(pool.toSorted((a, b) => (a.id < b.id ? -1 : 1)))
    .slice(0, limit);
}

export function trialJobs(job: Omit<Job, "trial" | "split">, { trials, split }: ParsedSelection): Job[] {
  return times(trials, (before) => ({ ...job, split, trial: before + 1 }));
}

export interface Batch {
  episodes: Episode[];
  /** Why some were not run. */
  stopped?: string;
}

/** Plays as many of the jobs as the budget allows. It throws only when none has a score. */
export async function playBatch(run: Run, jobs: Job[]): Promise<Batch> {
  const batch: Batch = await run.play(jobs).then(
    (episodes) => ({ episodes }),
    (error) => {
      const episodes = run.recorded(jobs).filter((episode) => episode !== undefined);
      if (error instanceof BudgetSpent && episodes.some(hasScore)) return { episodes, stopped: error.message };
      throw error;
    },
  );
  if (batch.episodes.some(hasScore)) return batch;
  const cause = batch.episodes[0]?.missing?.replace(/\.$/, "");
  throw new UserError(`No episode got a score: ${cause}. Mend that, then run this again.`);
}
