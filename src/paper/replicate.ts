import { join } from "node:path";
import { UserError } from "../base/errors.js";
import { currentHost, type Progress } from "../base/host.js";
import type { Model } from "../models/contract.js";
import { dollars } from "../runs/budget.js";
import type { RunOptions } from "../runs/contract.js";
import { evaluate } from "../runs/evaluate.js";
import { muted } from "../runs/grid/plan.js";
import { optimize } from "../search/optimize.js";
import type { Teacher } from "../search/teacher.js";
import { succeeded } from "../trajectory/record.js";
import { type Design, frontierFolders, type Site, sitesOf } from "./design.js";
import { planReplication, type StudyPlan } from "./estimate.js";
import { type Replication, readReplication } from "./replication.js";

export interface ReplicateOptions extends Design, Pick<RunOptions, "concurrency" | "signal" | "onProgress"> {
  /** Gets a folder for each task, and in that a run for each model. */
  dir: string;
  /** A hard cap on the whole study. It is needed unless every model is free. */
  budgetUsd?: number;
  /** A hard cap on the model calls of each search, its test included. */
  searchCalls?: number;
}

/** Makes one run of the study, in its folder and under its part of the budget. */
type Runner = <Result>(folder: string, run: (options: RunOptions) => Promise<Result>) => Promise<Result>;

function runnerFor(options: ReplicateOptions, plan: StudyPlan): Runner {
  const { dir, budgetUsd = 0, concurrency } = options;
  const { signal, onProgress: tell } = currentHost(options);
  return (folder, run) => {
    const share = plan.runs.find((one) => one.folder === folder)!.usd / plan.usd;
    const usd = share ? share * budgetUsd : undefined;
    const onProgress = ({ label, fraction }: Progress): void => tell({ label: `${folder}: ${label}`, fraction });
    return run({ dir: join(dir, folder), budget: { usd }, concurrency, signal, onProgress }).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      const part = usd ? `, whose part of the budget is ${dollars(usd)}` : "";
      error.message = `In ${folder}${part}: ${error.message}`;
      throw error;
    });
  };
}

/** The frontier model's runs on the training instances, or `false` if none succeeded. */
async function lessonsOn({ task, train }: Site, frontier: Model, options: RunOptions): Promise<Teacher> {
  const taught = await evaluate({ task: { ...task, instances: train }, model: frontier, ...options });
  // A search refuses other lessons on resuming, so they have to be whole before it starts.
  if (taught.stopped) throw new UserError(taught.stopped);
  if (taught.missing) throw new UserError(`${taught.missing} episodes are missing. Run this again to retry them.`);
  const logs = await taught.trajectories();
  return logs.some(succeeded) && logs;
}

/** Makes a search for each pair, and reads the whole folder back. Running it again resumes. */
export async function replicate(options: ReplicateOptions): Promise<Replication> {
  const { budgetUsd = 0, searchCalls: calls, frontier, proposer = frontier } = options;
  const { restarts, trials, limit, seed, shares } = options;
  const plan = await planReplication(options);
  if (plan.usd > 0 && !(budgetUsd > 0)) throw new UserError(`${plan.summary} Give a budget in dollars to start.`);
  const sites = sitesOf(options);
  // A task that lacks a program says so before anything is paid for.
  for (const { task } of sites) await (await task.start(task.instances[0]!, { meter: muted })).close?.();

  const runIn = runnerFor(options, plan);
  const teachers = new Map<Site, Teacher>();
  for (const site of sites) {
    const folder = join(site.folder, frontierFolders.train);
    if (frontier) teachers.set(site, await runIn(folder, (own) => lessonsOn(site, frontier, own)));
  }
  for (const site of sites) {
    const { task, searches, test } = site;
    const search = { task, teacher: teachers.get(site), proposer, restarts, trials, limit, seed, shares };
    for (const { model, folder } of searches) {
      await runIn(folder, (own) => optimize({ ...search, model, ...own, budget: { ...own.budget, calls } }));
    }
    if (!frontier) continue;
    const mark = { task: { ...task, instances: test }, model: frontier, trials };
    await runIn(join(site.folder, frontierFolders.test), (own) => evaluate({ ...mark, ...own }));
  }
  return readReplication(options.dir);
}
