import { genericHarness, type Harness, harnessId, parseHarness } from "../../agent/harness.js";
import type { Task } from "../../agent/task.js";
import { UserError } from "../../base/errors.js";
import { currentHost, type Progress } from "../../base/host.js";
import type { JsonObject } from "../../base/json.js";
import { firstRepeat } from "../../base/lists.js";
import type { Model } from "../../models/contract.js";
import { parseSelection, playBatch, type Selection, selectInstances, trialJobs } from "../batch.js";
import type { Job, RunOptions } from "../contract.js";
import { taskSettings } from "../keys.js";
import { hasScore } from "../measures.js";
import { openRun } from "../open.js";
import { readRun } from "../read.js";
import { type Dials, designGrid } from "./design.js";
import { type AblationPlan, planOf } from "./plan.js";
import { type Ablation, ablationOf, type Layout } from "./result.js";

export interface AblateOptions extends RunOptions, Selection {
  task: Task | Task[];
  model: Model | Model[];
  /** The harness whose dials are turned. The default is the generic one. */
  harness?: Harness;
  /** One block of crossed dials, or a list of blocks that are not crossed with each other. */
  dials: Dials | Dials[];
  /** Hears what the grid will cost, before any call. */
  onPlan?: (plan: AblationPlan) => void;
}

interface Grid {
  layout: Layout;
  models: Model[];
  jobs: Job[];
  settings: JsonObject;
  size: { settings: number; episodes: number };
}

function namedList<Item extends { name: string }>(given: Item | Item[], what: string): Item[] {
  const items = Array.isArray(given) ? given : [given];
  if (!items.length || !given) throw new UserError(`A grid needs a ${what}. Give one, or a list.`);
  const twice = firstRepeat(items, ({ name }) => name);
  if (twice) throw new UserError(`Two ${what}s are named ${twice.name}. Rename one: { ...${what}, name: "other" }.`);
  return items;
}

function gridOf(options: AblateOptions): Grid {
  const [tasks, models] = [namedList(options.task, "task"), namedList(options.model, "model")];
  const base = parseHarness(options.harness ?? genericHarness);
  const selection = parseSelection(options);
  const { harnesses, ...design } = designGrid(base, options.dials);
  // Instance by instance, so that a grid which stops early is still paired, and a server's cache stays warm.
  const rounds = tasks.flatMap((task) =>
    selectInstances(task, selection).map((instance, round) => ({ task, instance, round })),
  );
  const jobs = rounds
    .sort((a, b) => a.round - b.round)
    .flatMap(({ task, instance }) =>
      models.flatMap((model) =>
        [...harnesses.values()].flatMap((harness) => trialJobs({ task, model, harness, instance }, selection)),
      ),
    );
  const names = { tasks: tasks.map(({ name }) => name), models: models.map(({ name }) => name) };
  const settings = {
    tasks: tasks.map(taskSettings),
    models: models.map((model) => model.settings),
    harness: harnessId(base),
    dials: [options.dials].flat(),
    ...selection,
  };
  const size = { settings: tasks.length * models.length * harnesses.size, episodes: jobs.length };
  return { layout: { ...names, ...design, episodes: jobs.length }, models, jobs, settings, size };
}

/** Says what the whole grid would cost. It calls no model and writes nothing. */
export async function planAblation(options: AblateOptions): Promise<AblationPlan> {
  const { size, jobs } = gridOf(options);
  return planOf(size, jobs, options.budget);
}

/** Runs dials × models × tasks on the same instances, and gives each dial's paired effect. With `dir` it resumes. */
export async function ablate(options: AblateOptions): Promise<Ablation> {
  const { layout, models, jobs, settings, size } = gridOf(options);
  const host = currentHost(options);
  let said = "";
  const onProgress = ({ label, fraction }: Progress): void =>
    host.onProgress({ label: said ? `${label}. ${said}` : label, fraction });
  const run = await openRun({ ...options, kind: "ablation", settings, onProgress }, models);
  try {
    run.note({ type: "layout", layout: layout as unknown as JsonObject });
    const recorded = run.recorded(jobs);
    const left = jobs.filter((_, position) => !hasScore(recorded[position]));
    const plan = await planOf(size, left, options.budget);
    // With no listener, the plan stays in sight beside the progress bar.
    if (options.onPlan) options.onPlan(plan);
    else said = plan.summary;
    onProgress({ label: "Starting", fraction: 0 });
    const { episodes, stopped } = await playBatch(run, jobs);
    return ablationOf(layout, episodes, { calls: run.spent().calls, spentUsd: run.spentUsd(), stopped });
  } finally {
    await run.close();
  }
}

/** The result of a finished or live grid, from its folder alone. */
export async function readAblation(dir: string): Promise<Ablation> {
  const { kind, notes, episodes, spent, spentUsd } = await readRun(dir);
  const layout = notes.findLast(({ type }) => type === "layout")?.layout;
  if (!layout) throw new UserError(`${dir} holds no grid: its kind is "${kind}". Give a folder that ablate made.`);
  return ablationOf(layout as unknown as Layout, episodes, { calls: spent.calls, spentUsd });
}
