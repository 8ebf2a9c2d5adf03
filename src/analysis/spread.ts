import { max, mean, sum } from "simple-statistics";
import { seeded } from "../base/random.js";
import { normalQuantile, tailShare } from "../stats/distributions.js";
import { inferMean, stretchedRange } from "../stats/mean.js";
import { distanceSums } from "./all-pairs.js";
import type { Sequence } from "./sequence.js";

export interface SamplingOptions {
  /** True compares every pair, and false a seeded sample. By default only very large inputs are sampled. */
  exact?: boolean;
  seed?: number;
}

/** The most cells of edit distance tables to fill by default: 35,000 distinct sequences of 40 steps, in about 10 s. */
const exactCells = 1.5e12;
const sampledCells = exactCells / 10;
/** What a pair costs besides its cells, as extra steps in each sequence. */
const overheadSteps = 10;
const smallestSample = 256;

const pairsOf = (count: number): number => (count * (count - 1)) / 2;

function cellsOf(sequences: Iterable<Sequence>): number {
  return sum(Array.from(sequences, ({ length }) => length + overheadSteps)) ** 2 / 2;
}

/** Copies of a sequence cost the kernel nothing. */
function isAffordable(sequences: readonly Sequence[]): boolean {
  if (cellsOf(sequences) <= exactCells) return true;
  return cellsOf(new Map(sequences.map((sequence) => [sequence.join("\0"), sequence])).values()) <= exactCells;
}

/**
 * Each sequence's summed distance to the others. To estimate it, the sequences are dealt into random hands and compared
 * within each, so that every one of them still counts equally. `sampledPairs` is 0 when the sums are exact.
 */
export function summedDistances(
  sequences: readonly Sequence[],
  { exact = isAffordable(sequences), seed = 0 }: SamplingOptions = {},
): { sums: number[]; sampledPairs: number } {
  const wanted = Math.max(10, Math.ceil(cellsOf(sequences) / sampledCells));
  const handCount = Math.min(wanted, Math.floor(sequences.length / smallestSample));
  if (exact || handCount < 2) return { sums: distanceSums(sequences), sampledPairs: 0 };
  const deck = seeded(seed, "diversity").shuffle([...sequences.keys()]);
  const sums = sequences.map(() => 0);
  let sampledPairs = 0;
  for (let start = 0; start < handCount; start++) {
    const hand = deck.filter((_, place) => place % handCount === start);
    for (const [place, own] of distanceSums(hand.map((index) => sequences[index]!)).entries()) {
      sums[hand[place]!] = (own * (sequences.length - 1)) / (hand.length - 1);
    }
    sampledPairs += pairsOf(hand.length);
  }
  return { sums, sampledPairs };
}

/** The mean `sequenceDistance` over all pairs, as in Yang et al., arXiv:2607.08938. Null when there is no pair. */
export function sequenceDiversity(sequences: readonly Sequence[], options?: SamplingOptions): number | null {
  if (sequences.length < 2) return null;
  return sum(summedDistances(sequences, options).sums) / 2 / pairsOf(sequences.length);
}

export interface Spread {
  /** From 0, when all take the same steps, to 1. Null, like its 95% interval, when there is no pair. */
  diversity: number | null;
  low: number | null;
  high: number | null;
  trajectories: number;
  instances: number;
  /** With 95% confidence, how far a sampled `diversity` is from the exact one at most. 0 when it is exact. */
  samplingError: number;
}

/** The jackknife's pseudo-values are close to independent, and their mean's interval is the estimate's. */
function jackknife(estimate: number, leftOut: number[]): { low: number; high: number } {
  if (leftOut.length < 3) return { low: 0, high: 1 };
  const centre = mean(leftOut);
  const pseudo = leftOut.map((without) => estimate + (leftOut.length - 1) * (centre - without));
  // A sample whose workflows happen to be evenly mixed shows too little of the spread below.
  const [least, most] = [stretchedRange(pseudo)[0], max(pseudo)];
  // An unseen instance may be far from all others, which gives 2 - estimate. It cannot be close to them all.
  const { low, high } = inferMean(pseudo, { likely: [least, most], possible: [least, Math.max(most, 2 - estimate)] });
  // Even when all pairs are equally far apart, a few unseen ones may be alike.
  const withUnseenPairs = estimate * tailShare ** (1 / pairsOf(leftOut.length));
  return { low: Math.max(0, Math.min(withUnseenPairs, low)), high: Math.min(1, high) };
}

/** Diversity with its interval, in which the trials of one instance are one piece of evidence. */
export function spreadOf(
  sequences: readonly Sequence[],
  instances: readonly (string | undefined)[],
  options: SamplingOptions & { acrossInstances?: boolean },
): Spread {
  const { sums, sampledPairs } = summedDistances(sequences, options);
  // What leaving each instance out would take from the total distance and the number of pairs.
  const shares = [...Map.groupBy(sequences.keys(), (index) => instances[index] ?? index).values()].map((trials) => {
    const own = trials.map((index) => sequences[index]!);
    const within = (sequenceDiversity(own, options) ?? 0) * pairsOf(own.length);
    const across = Math.max(0, sum(trials.map((index) => sums[index]!)) - 2 * within);
    const acrossPairs = own.length * (sequences.length - own.length);
    return options.acrossInstances
      ? { across, acrossPairs, within: 0, withinPairs: 0 }
      : { across, acrossPairs, within, withinPairs: pairsOf(own.length) };
  });
  const total = sum(shares.map(({ across, within }) => across / 2 + within));
  const pairs = sum(shares.map(({ acrossPairs, withinPairs }) => acrossPairs / 2 + withinPairs));
  const counts = { trajectories: sequences.length, instances: shares.length };
  if (!pairs) return { diversity: null, low: null, high: null, ...counts, samplingError: 0 };

  const diversity = Math.min(1, total / pairs);
  const leftOut = shares.map(
    (share) => (total - share.across - share.within) / (pairs - share.acrossPairs - share.withinPairs),
  );
  // No distance from 0 to 1 varies more than a coin with the same mean.
  const variance = sampledPairs && (diversity * (1 - diversity)) / sampledPairs;
  const samplingError = variance && normalQuantile(1 - tailShare) * Math.sqrt(variance);
  return { diversity, ...jackknife(diversity, leftOut), ...counts, samplingError };
}
