import type { Interval } from "../base/terms.js";
import { pairedGain } from "../stats/scores.js";
import { type Candidate, type Cell, episodesAt, priceTag } from "./candidate.js";
import { without } from "./edits.js";
import { compare } from "./evidence.js";
import { dropOneProposer } from "./lab.js";
import type { Pool } from "./pool.js";

const step = 4;
/** A component goes when the harness is better without it by this chance. */
const harmfulChance = 0.8;

/** The leader without each of its components in turn. A router cannot go while its routes stay. */
function dropOne(pool: Pool): { name: string; lesser: Candidate }[] {
  const { leader, lab } = pool;
  return leader.harness.components.flatMap(({ name, kind }) => {
    const harness = kind === "router" ? undefined : without(leader.harness, [name]);
    const origin = { parents: [leader], proposer: dropOneProposer, reason: `Drops ${name}.` };
    return harness ? [{ name, lesser: lab.add(harness, origin) }] : [];
  });
}

/** The score lost on the validation instances by dropping each of the leader's components, where that was measured. */
export function worthOf(pool: Pool): Record<string, Interval> {
  const whole = episodesAt(pool.leader, pool.cells);
  return Object.fromEntries(
    dropOne(pool).flatMap(({ name, lesser }) => {
      if (compare(pool.leader, lesser, pool.cells).differences.length < step) return [];
      const { estimate, low, high } = pairedGain(episodesAt(lesser, pool.cells), whole);
      return [[name, { estimate, low, high }]];
    }),
  );
}

/** Removes the components that acted in none of the leader's episodes. */
function pruneIdle(pool: Pool): Candidate[] {
  const { leader } = pool;
  const episodes = [...leader.episodes.values()];
  const idle = leader.harness.components
    .map(({ name }) => name)
    .filter((name) => episodes.every(({ acted }) => !acted?.[name]));
  if (idle.length === 0) return [];
  return [
    pool.lab.add(without(leader.harness, idle), {
      parents: [leader],
      proposer: "prune",
      reason: `${idle.join(", ")} never acted.`,
    }),
  ];
}

/** Whether the leader is no better than a smaller harness: they tie on every cell and it costs no less, or it loses. */
function paysNothing(pool: Pool, lesser: Candidate): boolean {
  const { differences, chance } = compare(lesser, pool.leader, pool.cells);
  const enough = differences.length >= pool.firstTrials.length;
  const tied = differences.every((difference) => difference === 0) && priceTag(lesser) <= priceTag(pool.leader);
  return enough && (tied || chance >= harmfulChance) && pool.lab.canTest(lesser);
}

/** Runs smaller harnesses beside the leader, a few cells at a time, until each one's loss is plain. */
async function measure(pool: Pool, smaller: Candidate[]): Promise<void> {
  const { leader, cells, lab } = pool;
  const unpaid = ({ key }: Cell): number => smaller.filter(({ episodes }) => !episodes.has(key)).length;
  const order = cells.toSorted((a, b) => unpaid(a) - unpaid(b));
  for (let count = step; count < cells.length + step; count += step) {
    const open = smaller.filter((lesser) => {
      const known = compare(leader, lesser, cells).differences.length;
      return known < 2 * step || pairedGain(episodesAt(lesser, cells), episodesAt(leader, cells)).low <= 0;
    });
    if (open.length > 0) await lab.play([leader, ...open], order.slice(0, count), "validation");
  }
}

/** Measures what each component is worth, tells the memory, and prunes those that never act or do not pay. */
export async function attribute(pool: Pool): Promise<void> {
  for (;;) {
    const { leader, lab } = pool;
    lab.activity = "Measuring what each component is worth";
    await lab.play([leader], pool.firstTrials, "validation");
    let spare: Candidate | undefined;
    for (const smaller of [pruneIdle(pool), dropOne(pool).map(({ lesser }) => lesser)]) {
      if (spare) break;
      await lab.upTo(lab.limit, () => measure(pool, smaller));
      spare = smaller.filter((lesser) => paysNothing(pool, lesser)).sort((a, b) => priceTag(a) - priceTag(b))[0];
      for (const lesser of smaller.filter((one) => !pool.tried.has(one))) {
        pool.tried.add(lesser);
        pool.judge(lesser, leader, lesser === spare ? "kept" : "measured");
      }
    }
    if (!spare) return;
    pool.promote(spare);
  }
}
