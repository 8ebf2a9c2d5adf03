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

/** Runs a smaller harness beside the leader, a few cells at a time, until its loss is plain. */
async function measure({ leader, cells, lab }: Pool, lesser: Candidate): Promise<void> {
  const unpaid = ({ key }: Cell): number => Number(!lesser.episodes.has(key));
  const order = cells.toSorted((a, b) => unpaid(a) - unpaid(b));
  for (let count = step; count < cells.length + step; count += step) {
    const known = compare(leader, lesser, cells).differences.length;
    if (known >= 2 * step && pairedGain(episodesAt(lesser, cells), episodesAt(leader, cells)).low > 0) return;
    await lab.play([leader, lesser], order.slice(0, count), "validation");
  }
}

/** The first smaller harness that is as good as the leader. The rest would be measured against a leader that is to go. */
async function findSpare(pool: Pool): Promise<Candidate | undefined> {
  const { leader, lab, tried } = pool;
  for (const lesser of [...pruneIdle(pool), ...dropOne(pool).map((one) => one.lesser)]) {
    await lab.upTo(lab.limit, () => measure(pool, lesser));
    if (lesser.episodes.size === 0) continue;
    const spare = paysNothing(pool, lesser);
    if (!tried.has(lesser)) pool.judge(lesser, leader, spare ? "kept" : "measured");
    tried.add(lesser);
    if (spare) return lesser;
  }
  return undefined;
}

/** Measures what each component is worth, tells the memory, and prunes those that never act or do not pay. */
export async function attribute(pool: Pool): Promise<void> {
  for (;;) {
    pool.lab.activity = "Measuring what each component is worth";
    await pool.lab.play([pool.leader], pool.firstTrials, "validation");
    const spare = await findSpare(pool);
    if (!spare) return;
    pool.promote(spare);
  }
}
