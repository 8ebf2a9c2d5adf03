import { type Harness, harnessId } from "../agent/harness.js";
import { defaultOutputTokens, type Instance } from "../agent/task.js";
import { UserError } from "../base/errors.js";
import { maxBy } from "../base/lists.js";
import type { Model } from "../models/contract.js";
import { chargeFor, quoteFor } from "../runs/budget.js";
import { BudgetSpent, type Episode, type Job, type Spend } from "../runs/contract.js";
import { capsLess, combine, shareOf, spendLike, spendText } from "./allowance.js";
import { cellsOf } from "./candidate.js";
import type { Allowance, Lab } from "./lab.js";
import type { Arm } from "./report-types.js";

/** A harness on a model, to be scored on the held-out instances. */
export interface Entrant {
  name: Arm["name"];
  model: Model;
  harness: Harness;
}

export interface TestPlan {
  instances: Instance[];
  allowance: Allowance;
  /** What the budget buys, in a sentence. */
  summary: string;
}

export const probes = 3;
/** The test is cut to fit half the budget. Its first 30 instances may take 60%, and it never has under 10. */
const testSizes = [
  { share: 0.5, most: Infinity },
  { share: 0.6, most: 30 },
  { share: Infinity, most: 10 },
];
const smallestChunk = 4;

function jobsOf(
  { task }: Lab,
  { model, harness }: Entrant,
  instances: Instance[],
  trials: number,
  split: Job["split"],
): Job[] {
  return cellsOf(instances, trials).map(({ instance, trial }) => ({ task, model, harness, instance, trial, split }));
}

/**
 * Prices the test from a few training episodes, to say what the search may spend. `earlier` are the harnesses
 * that were tested under a smaller budget, whose cost is gone.
 */
export async function planTest(
  lab: Lab,
  baselines: Entrant[],
  earlier: Harness[],
  splits: Record<"train" | "test", Instance[]>,
  trials: number,
): Promise<TestPlan> {
  const { run, task, model } = lab;
  lab.activity = "Pricing the test";
  const costs: Spend[] = [];
  for (const entrant of baselines) {
    const sample = splits.train.slice(0, entrant.model === model ? probes : 1);
    costs.push(spendLike(await run.play(jobsOf(lab, entrant, sample, 1, "train"))));
  }
  // The adapted harness is taken to cost what the starting one does.
  const perInstance = combine(...[...costs, costs[0]!].map((cost): [Spend, number] => [cost, trials]));
  const sizes = testSizes.map(({ share, most }) =>
    Math.min(most, Math.floor(share / shareOf(perInstance, run.budget))),
  );
  const instances = splits.test.slice(0, Math.max(...sizes));
  const whole = combine([run.used(), 1], [perInstance, instances.length]);
  if (shareOf(whole, run.budget) > 0.9) {
    const need = spendText(combine([whole, 2]), run.budget);
    throw new UserError(
      `The budget leaves nothing for a search after a test on ${instances.length} instances. Raise it to about ${need}, and run this again.`,
    );
  }

  const recorded = (entrant: Entrant): Episode[] =>
    run.recorded(jobsOf(lab, entrant, instances, trials, "test")).filter((one) => one !== undefined);
  const paid = [...baselines, ...earlier.map((harness) => ({ name: "adapted" as const, model, harness }))].flatMap(
    recorded,
  );
  // The test's last call is made only if it would fit at its highest cost.
  const quotes = baselines.map(({ model: own }, index) =>
    quoteFor(own, 4 * costs[index]!.tokens, task.maxOutputTokens ?? defaultOutputTokens),
  );
  const lastCall = maxBy(
    quotes.map((quote) => chargeFor(quote, { usage: {}, seconds: 0 })),
    ({ usd }) => usd,
  )!;
  const testEpisodes = instances.length * trials;
  const allowance = {
    caps: capsLess(run.budget, combine([spendLike(paid), paid.length])),
    testEpisodes,
    baselineTest: combine(
      [lastCall, 1],
      ...baselines.map((entrant, index): [Spend, number] => [costs[index]!, testEpisodes - recorded(entrant).length]),
    ),
  };

  const episodes = Math.floor((1 - shareOf(whole, run.budget)) / shareOf(costs[0]!, run.budget));
  const test = `${instances.length} of ${splits.test.length} held-out instances`;
  const summary = Number.isFinite(episodes)
    ? `The budget buys a test on ${test} (about ${spendText(combine([perInstance, instances.length]), run.budget)}) and about ${episodes} episodes of search. An edit takes about 4 to 30 of them to judge.`
    : `No cap binds, so the search runs until it stops gaining. The test is on ${test}.`;
  return { instances, allowance, summary };
}

/** Scores every entrant, a chunk of instances at a time, so that a test which the cap cuts short is still paired. */
export async function runTest(
  lab: Lab,
  entrants: Entrant[],
  instances: Instance[],
  trials: number,
): Promise<Episode[]> {
  const { run } = lab;
  const distinct = [...new Map(entrants.map((one) => [`${one.model.name} ${harnessId(one.harness)}`, one])).values()];
  const episodes: Episode[] = [];
  run.keepBack({});
  for (let done = 0; done < instances.length;) {
    // Chunks shrink towards the end, where the cap may fall.
    const part = instances.slice(done, done + Math.max(smallestChunk, Math.floor((instances.length - done) / 3)));
    lab.activity = `Testing held-out instances ${done + 1} to ${done + part.length} of ${instances.length}`;
    lab.tested = done / instances.length;
    try {
      episodes.push(...(await run.play(distinct.flatMap((entrant) => jobsOf(lab, entrant, part, trials, "test")))));
    } catch (error) {
      if (error instanceof BudgetSpent && done > 0) break;
      throw error;
    }
    done += part.length;
  }
  return episodes;
}
