import { maxBy } from "../base/lists.js";
import { type Production, productionOf } from "../runs/measures.js";
import { attribute } from "./attribution.js";
import type { Sources } from "./briefing.js";
import { type Candidate, episodesAt, priceTag, scoreAt } from "./candidate.js";
import { mergeWith } from "./merge.js";
import { type MethodName, methods } from "./methods.js";
import { mix } from "./mixture.js";
import { Pool } from "./pool.js";
import { race } from "./race.js";

/** Such as "the cheapest within 2 points of the best". */
export interface Constraint {
  /** Of score, from 0 to 1. */
  within: number;
  /** The default is dollars, or tokens where calls are free. */
  by?: keyof Production;
}

export interface Strategy {
  method: MethodName;
  restarts: number;
  mixture: number;
  cheapest?: Constraint;
}

/** This share of the allowance is set aside to measure and prune components, if it buys enough episodes to tell. */
const attribution = { share: 0.1, fewest: 60 };

/** Independent searches, each with an equal part of what the earlier ones left. Their winners then race and merge. */
async function searchSeveral(
  first: Pool,
  sources: Sources,
  { method, restarts }: Strategy,
  limit: number,
): Promise<void> {
  const { lab, leader: start, train, validation } = first;
  const others = Array.from(
    { length: restarts - 1 },
    (_, index) => new Pool(lab, `${first.name}-restart${first.rounds + index + 1}`, start, train, validation),
  );
  const searching = others.length > 0 ? 0.85 * limit : limit;
  for (const [index, pool] of [first, ...others].entries()) {
    await lab.upTo(lab.fairLimit(pool.leader, searching, restarts - index), () => methods[method].run(pool, sources));
  }
  const rivals = others.flatMap(({ leader }) => first.enter(leader.harness, leader));
  if (rivals.length === 0) return;
  await lab.upTo(limit, async () => {
    const finalists = [first.leader, ...rivals];
    await race(first, rivals);
    if (method === "race")
      await race(
        first,
        finalists.flatMap((other) => mergeWith(first, other)),
      );
  });
}

/** Of the harnesses that ran on every validation instance, the cheapest whose score is near enough to the best. */
function cheapestOf({ tried, firstTrials, leader }: Pool, { within, by }: Constraint): Candidate {
  const whole = [...tried].filter(({ episodes }) => firstTrials.every(({ key }) => episodes.has(key)));
  const score = (candidate: Candidate): number => scoreAt(candidate, firstTrials) ?? 0;
  const cost = (one: Candidate): number =>
    by ? (productionOf(episodesAt(one, firstTrials))[by] ?? Infinity) : priceTag(one);
  const bar = Math.max(...whole.map(score)) - within - 1e-9;
  return (
    maxBy(
      whole.filter((one) => score(one) >= bar),
      (one) => -cost(one),
    ) ?? leader
  );
}

/** Runs a whole search within the lab's allowance. The pool's leader is then the harness to test. */
export async function choose(pool: Pool, sources: Sources, strategy: Strategy): Promise<void> {
  const { lab } = pool;
  const { method, mixture, cheapest } = strategy;
  const explains = method === "race";
  const limit =
    explains && lab.episodesLeft(pool.leader) * attribution.share >= attribution.fewest ? 1 - attribution.share : 1;
  const mixes = mixture > 1 && pool.leader.harness.components.every(({ kind }) => kind !== "router");
  const { leader: start } = pool;
  // Routes learn from few lessons each, so the one harness that they start from gets more than half if it has to.
  for (let share = mixes ? 0.5 : 1; share <= 1; share += 0.125) {
    lab.cutShort = false;
    await searchSeveral(pool, sources, strategy, share * limit);
    if (pool.leader !== start || !lab.cutShort) break;
  }
  if (mixes && !pool.perfect) await lab.upTo(1, () => mix(pool, sources, mixture, limit));
  if (cheapest) await lab.upTo(1, () => lab.play(pool.members, pool.firstTrials, "validation"));
  if (explains && pool.leader.index > 0) await lab.upTo(1, () => attribute(pool));
  if (cheapest) pool.promote(cheapestOf(pool, cheapest));
}
