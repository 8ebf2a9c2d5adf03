import type { Candidate } from "./candidate.js";
import { carryOver } from "./edits.js";
import { compare } from "./evidence.js";
import type { Pool } from "./pool.js";

/** An edit that lost its race is worth carrying over when it beat its own parent with this chance. */
const promisingChance = 0.7;

function lineOf(candidate: Candidate): Set<Candidate> {
  const line = new Set([candidate]);
  for (const { parents } of line) for (const parent of parents) line.add(parent);
  return line;
}

/** Gives the leader the changes that `other` made since their lines parted. */
export function mergeWith(pool: Pool, other: Candidate): Candidate[] {
  const own = lineOf(pool.leader);
  const ancestor = [...lineOf(other)].find((candidate) => own.has(candidate));
  const merged = ancestor && carryOver(pool.leader.harness, ancestor.harness, other.harness);
  if (!merged) return [];
  return pool.enter(merged, {
    parents: [pool.leader, other],
    proposer: "merge",
    reason: `Adds the changes of candidate ${other.index}.`,
  });
}

/** Merges into the leader the losers of a race that still beat their own parents. It costs no proposal. */
export function mergePromising(pool: Pool, challengers: Candidate[]): Candidate[] {
  const promising = challengers.filter(
    (one) =>
      one !== pool.leader &&
      one.parents.length === 1 &&
      compare(one, one.parents[0]!, pool.cells).chance >= promisingChance,
  );
  pool.members.push(...promising);
  return promising.flatMap((other) => mergeWith(pool, other));
}
