import { genericHarness, type Harness, harnessId, parseHarness } from "../agent/harness.js";
import type { Task } from "../agent/task.js";
import { cellText } from "../base/render.js";
import type { Interval } from "../base/terms.js";
import { type Block, present } from "../base/view.js";
import type { Model } from "../models/contract.js";
import { meanInterval } from "../stats/scores.js";
import { intervalText } from "../stats/show.js";
import type { Trajectory } from "../trajectory/record.js";
import { parseSelection, playBatch, type Selection, selectInstances, trialJobs } from "./batch.js";
import { dollars } from "./budget.js";
import type { Episode, RunOptions } from "./contract.js";
import { taskSettings } from "./keys.js";
import { hasScore, type Production, productionOf, stopsOf } from "./measures.js";
import { openRun } from "./open.js";
import { readRun } from "./read.js";

export interface EvaluateOptions extends RunOptions, Selection {
  task: Task;
  model: Model;
  /** The default is the generic harness. */
  harness?: Harness;
}

export interface Evaluation {
  task: string;
  model: string;
  harness: string;
  /** The mean over the instances that have a score. */
  score: number;
  interval: Interval;
  instances: number;
  episodes: number;
  /** Episodes with no score, through an outage or a grader's crash. */
  missing: number;
  /** Episodes that the budget did not reach. */
  unfinished: number;
  /** Why some are unfinished. */
  stopped?: string;
  stops: Record<string, number>;
  production: Production;
  /** All that the run paid. Null when unknown. */
  spentUsd: number | null;
  modelCalls: number;
  /** Each episode's score and cost, as `pairedGain` takes them. Left out of the JSON. */
  results: Episode[];
  trajectories(): Promise<Trajectory[]>;
}

function view(result: Evaluation): Block[] {
  const { costUsd, tokens, seconds } = result.production;
  const cause = result.results.find(({ missing }) => missing !== undefined)?.missing;
  const faults = result.results.find((episode) => episode.faults)?.faults;
  const notes = [
    result.missing &&
      `${result.missing} missing, and left out of the score. Run this again to retry. First cause: ${cause}`,
    result.unfinished && `Partial result: the budget did not reach ${result.unfinished} more episodes.`,
    ...Object.entries(faults ?? {}).map(([name, fault]) => `The harness's ${name} failed: ${fault}`),
  ];
  const harness = result.harness === harnessId(genericHarness) ? "the generic harness" : `harness ${result.harness}`;
  return [
    { heading: `${result.task} on ${result.model}, with ${harness}` },
    {
      facts: {
        "score (95% interval)": intervalText(result.interval, 3),
        episodes: `${result.episodes - result.missing} scored on ${result.instances} instances, ${result.missing} missing`,
        "how they stopped": Object.entries(result.stops)
          .map(([stop, count]) => `${count} ${stop}`)
          .join(", "),
        "an instance in production": `${dollars(costUsd)}, ${cellText(tokens)} tokens, ${cellText(seconds)} s`,
        "this run spent": `${dollars(result.spentUsd)}, in ${result.modelCalls} model calls`,
      },
    },
    ...notes.flatMap((text) => (text ? [{ text }] : [])),
  ];
}

/** Scores a model with a harness on a task. With `dir`, running it again resumes. At the cap it gives what it has. */
export async function evaluate(options: EvaluateOptions): Promise<Evaluation> {
  const { task, model, dir } = options;
  const harness = parseHarness(options.harness ?? genericHarness);
  const selection = parseSelection(options);
  const jobs = selectInstances(task, selection).flatMap((instance) =>
    trialJobs({ task, model, harness, instance }, selection),
  );
  const settings = { task: taskSettings(task), model: model.settings, harness: harnessId(harness), ...selection };
  const run = await openRun({ ...options, kind: "evaluate", settings }, [model]);
  const { episodes, stopped } = await playBatch(run, jobs).finally(() => run.close());

  const position = new Map(task.instances.map(({ id }, index) => [id, index]));
  const results = episodes.sort((a, b) => position.get(a.instance)! - position.get(b.instance)!);
  const scored = results.filter(hasScore);
  const { estimate, low, high, n, missing } = meanInterval(results);
  const result: Evaluation = {
    task: task.name,
    model: model.name,
    harness: settings.harness,
    score: estimate,
    interval: { estimate, low, high },
    instances: n,
    episodes: results.length,
    missing,
    unfinished: jobs.length - results.length,
    ...(stopped && { stopped }),
    stops: stopsOf(scored),
    production: productionOf(scored),
    spentUsd: run.spentUsd(),
    modelCalls: run.spent().calls,
    results,
    trajectories: async () =>
      dir === undefined
        ? Promise.all(results.map((episode) => run.trajectory(episode)))
        : (await readRun(dir)).trajectories(results),
  };
  Object.defineProperties(result, { results: { enumerable: false }, trajectories: { enumerable: false } });
  return present(result, () => view(result));
}
