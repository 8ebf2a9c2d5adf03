import { attribute } from "./attribution.js";
import { consult, failedAt, gatherFailures, type Sources } from "./briefing.js";
import type { Candidate } from "./candidate.js";
import { mergePromising } from "./merge.js";
import type { Pool } from "./pool.js";
import { race } from "./race.js";

/** Rounds without a new leader, after which a search gives up. */
export const patience = 25;
/** Rounds without a new leader, after which it measures its components to steer the proposers. */
const stalled = 8;

/** Finds the best harness that it can, and leaves it as the pool's leader. It ends early by throwing `BudgetSpent`. */
export async function search(pool: Pool, sources: Sources): Promise<void> {
  const { lab } = pool;
  const { proposers } = sources;
  let [turn, fruitless, silent] = [0, 0, 0];
  for (let round = 1; !pool.perfect && fruitless < patience && silent < 2 * proposers.length; round++) {
    const { leader } = pool;
    const parent = fruitless % 3 === 2 ? pool.drawParent() : leader;
    const proposer = proposers[turn % proposers.length]!;

    lab.activity = `Round ${round}: reading failures`;
    const seen = await gatherFailures(pool, parent, 2 + Math.floor(fruitless / 2));
    let challengers: Candidate[] =
      failedAt(parent, seen).length > 0 ? await consult(pool, sources, proposer, parent, seen, round) : [];
    silent = challengers.length > 0 ? 0 : silent + 1;

    while (challengers.length > 0) {
      lab.activity = `Round ${round}: racing ${challengers.length} against candidate ${pool.leader.index}`;
      await race(pool, challengers);
      challengers = pool.perfect ? [] : mergePromising(pool, challengers);
    }

    fruitless = pool.leader === leader ? fruitless + 1 : 0;
    // A proposer keeps its turn for as long as it wins.
    if (fruitless > 0) turn++;
    if (fruitless === stalled) await attribute(pool);
  }
}
