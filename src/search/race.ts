import { sum } from "simple-statistics";
import { BudgetSpent } from "../runs/contract.js";
import { type Candidate, type Cell, episodesAt, failedAt, priceTag, scoreAt } from "./candidate.js";
import { bothSidesFirst, compare, type Evidence, mostTellingFirst } from "./evidence.js";
import type { Pool } from "./pool.js";

const firstRung = 4;
/** The chance of being better that keeps a challenger in at first. It rises to a half at the last rung. */
const leastChance = 0.25;
const sureChance = 0.95;
/** At an equal score, a harness wins by costing at most this share of the leader. */
const clearlyCheaper = 0.9;

interface Standing extends Evidence {
  candidate: Candidate;
}

function orderOf({ cells, tried, leader, lab, random }: Pool): Cell[] {
  if (lab.deterministic) return bothSidesFirst(random.shuffle(cells), leader);
  // Instances picked by a noisy leader's own luck would flatter or wrong its challengers.
  return mostTellingFirst(
    random.shuffle(cells),
    [...tried].filter((candidate) => candidate !== leader),
  );
}

function inContention(
  { candidate, differences, chance }: Standing,
  { leader, lab, cells }: Pool,
  ahead: Cell[],
): boolean {
  if (!lab.canTest(candidate)) return false;
  // The most that the cells still ahead could add.
  const reach = sum(differences) + sum(ahead.map(({ key }) => 1 - (leader.episodes.get(key)?.score ?? 0)));
  const cheaper = priceTag(candidate) <= clearlyCheaper * priceTag(leader) && (scoreAt(candidate, cells) ?? 0) > 0;
  if (reach < 0 || (reach === 0 && !cheaper)) return false;
  if (differences.every((difference) => difference === 0))
    return differences.length < 2 * firstRung ? differences.length > 0 : cheaper;
  return chance >= 0.5 - (0.5 - leastChance) * (ahead.length / cells.length);
}

/** Runs a candidate alone, for as long as it fails no validation instance. Says whether it passed them all. */
export async function runsClear({ lab, cells }: Pool, candidate: Candidate, order: Cell[]): Promise<boolean> {
  const firsts = order.filter(({ trial }) => trial === 1);
  for (let done = 0; done < firsts.length && failedAt(candidate, cells).length === 0; done += firstRung) {
    await lab.play([candidate], firsts.slice(done, done + firstRung), "validation");
  }
  return failedAt(candidate, cells).length === 0 && episodesAt(candidate, firsts).length === firsts.length;
}

/**
 * Successive halving against the leader, on paired evidence. Each rung doubles the cells and keeps the better half of
 * the challengers that still have a chance. The last one standing leads, once it is sure or the cells run out.
 */
export async function race(pool: Pool, entered: Candidate[]): Promise<void> {
  const { lab, leader } = pool;
  // Too little money for all of them is better spent on the first than on none.
  const challengers = entered.slice(0, Math.max(1, Math.floor(lab.episodesLeft(leader) / (2 * firstRung)) - 1));
  const [first] = challengers;
  if (!first) return;
  lab.activity = `Racing ${challengers.length} against candidate ${leader.index}`;
  const order = orderOf(pool);
  let standing: Standing[] = challengers.map((candidate) => ({ candidate, differences: [], gain: 0, chance: 0.5 }));
  try {
    // Nothing beats a harness that passes every instance, so the others wait until the first has failed one.
    await lab.play([leader, first], order.slice(0, firstRung), "validation");
    const beatable = failedAt(leader, pool.cells).length > 0;
    if (beatable && lab.canTest(first) && (await runsClear(pool, first, order))) return settle(first);
    for (
      let count = firstRung;
      standing.length > 0;
      count += standing.length > 1 ? count : Math.max(firstRung, Math.floor(count / 2))
    ) {
      const [run, ahead] = [order.slice(0, count), order.slice(count)];
      await lab.play([leader, ...standing.map(({ candidate }) => candidate)], run, "validation");
      standing = standing
        .map(({ candidate }) => ({ candidate, ...compare(candidate, leader, run, order) }))
        .filter((one) => inContention(one, pool, ahead))
        .sort((a, b) => b.gain - a.gain || priceTag(a.candidate) - priceTag(b.candidate))
        .slice(0, Math.ceil(standing.length / 2));
      const sure = standing.length === 1 && standing[0]!.chance >= sureChance && count >= 3 * firstRung;
      if (sure || ahead.length === 0) break;
    }
  } catch (error) {
    if (!(error instanceof BudgetSpent)) throw error;
    // Cut short by the budget, the race goes to a challenger only if it is clearly ahead.
    const clearlyAhead = (one: Candidate): boolean => compare(one, leader, order).chance >= 0.7 && lab.canTest(one);
    settle(standing.map(({ candidate }) => candidate).find(clearlyAhead));
    // Less is kept back for the test of a cheaper leader, so the search may have money again.
    if (pool.leader !== leader && lab.episodesLeft(pool.leader) >= 2 * firstRung) return;
    throw error;
  }
  settle(standing[0]?.candidate);

  function settle(winner: Candidate | undefined): void {
    if (winner) pool.promote(winner);
    for (const challenger of entered) {
      // One that never ran may be proposed again.
      if (episodesAt(challenger, order).length === 0) pool.tried.delete(challenger);
      else pool.judge(challenger, leader, challenger === winner ? "kept" : "dropped");
    }
  }
}
