import { combine, shareOf } from "./allowance.js";
import { attribute } from "./attribution.js";
import { consult, gatherFailures, type Sources } from "./briefing.js";
import type { Proposer } from "./contract.js";
import { mergePromising } from "./merge.js";
import type { Pool } from "./pool.js";
import { race, runsClear } from "./race.js";
import { Screen } from "./screen.js";

/** Rounds without a new leader, after which a search gives up. */
export const patience = 25;
/** Rounds without a new leader, after which it measures its components to steer the proposer. */
const stalled = 8;
const mostScreened = 60;

/** Races each round's proposals against the leader, and merges in those that lost but still helped. */
async function raceRounds(pool: Pool, sources: Sources, proposer: Proposer, tolerance: number): Promise<void> {
  for (let fruitless = 0, silent = 0; !pool.perfect && fruitless < tolerance && silent < 2;) {
    const { leader } = pool;
    const parent = fruitless % 3 === 2 ? pool.drawParent() : leader;
    const seen = await gatherFailures(pool, parent, 2 + Math.floor(fruitless / 2));
    let challengers = await consult(pool, sources, proposer, parent, seen);
    silent = challengers.length > 0 ? 0 : silent + 1;
    while (challengers.length > 0) {
      await race(pool, challengers);
      await runsClear(pool, pool.leader, pool.cells);
      challengers = pool.perfect ? [] : mergePromising(pool, challengers);
    }
    fruitless = pool.leader === leader ? fruitless + 1 : 0;
    if (fruitless === stalled) await attribute(pool);
  }
}

/**
 * The episodes that an edit deserves, given its price and the budget in episodes: more when proposals are dear or money
 * is ample. Most are put off until the proposing is over, when each one is evidence on more edits.
 */
function deserved(price: number, budget: number): { now: number; later: number } {
  const episodes = Math.max(1 + 1.5 * Math.sqrt(price), Math.min(30, budget / mostScreened - price));
  const later = Math.min(0.7 * episodes, 12);
  return { now: episodes - later, later };
}

/** Buys proposals on the favourite, and screens them together, for as long as the budget can still judge them. */
async function screenRounds(pool: Pool, sources: Sources, proposer: Proposer): Promise<void> {
  const { lab, leader: first } = pool;
  const screen = new Screen(pool);
  const left = (): number => lab.episodesLeft(pool.leader);
  let [budget, paid, later] = [0, 0, 0];
  await lab.upTo(lab.limit, async () => {
    for (let silent = 0; silent < 2 && screen.edits < mostScreened;) {
      const parent = screen.favourite();
      const seen = await gatherFailures(pool, parent, 2);
      pool.promote(screen.winner());
      screen.remember();
      budget ||= left();
      const before = lab.run.used();
      const children = await consult(pool, sources, proposer, parent, seen);
      paid +=
        shareOf(combine([lab.run.used(), 1], [before, -1]), lab.caps) / shareOf(lab.episodeCost(first), lab.caps) || 0;
      silent = children.length > 0 ? 0 : silent + 1;
      screen.enter(parent, children);

      const price = paid / Math.max(1, screen.edits);
      const share = deserved(price, budget);
      later = share.later * screen.edits;
      await screen.trial(Math.min(left(), Math.ceil(share.now * screen.edits - screen.episodes)));
      lab.cutShort ||= left() < price + later;
      if (left() < price + later) break;
    }
  });
  await lab.upTo(lab.limit, async () => {
    const closing = Math.min(left(), Math.max(2 * later, 24 * Math.sign(later)));
    await screen.trial(Math.floor(0.85 * closing));
    await screen.trial(Math.min(left(), Math.ceil(0.15 * closing)), 0);
  });
  pool.promote(screen.winner());
  screen.remember();
  // The screen takes edits to add up. Where money is left, a race checks that against where it began.
  if (pool.leader !== first && left() >= 2 * pool.firstTrials.length) {
    const blend = pool.leader;
    pool.promote(first);
    await race(pool, [blend]);
  }
}

/** Gives each proposer its turn, and leaves the best harness as the leader. */
export async function search(pool: Pool, sources: Sources): Promise<void> {
  const { lab } = pool;
  for (const [index, proposer] of sources.proposers.entries()) {
    const waiting = sources.proposers.length - index - 1;
    await lab.upTo(lab.fairLimit(pool.leader, lab.limit, waiting + 1), async () => {
      if (proposer.bold) await raceRounds(pool, sources, proposer, waiting > 0 ? 2 : patience);
      else if (!pool.perfect) await screenRounds(pool, sources, proposer);
    });
  }
}
