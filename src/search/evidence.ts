import { mean, sum } from "simple-statistics";
import { meanOfKnown } from "../base/lists.js";
import { normalCdf } from "../stats/distributions.js";
import { succeeded } from "../trajectory/record.js";
import { type Candidate, type Cell, episodesAt } from "./candidate.js";

/** How far an edit is expected to move the score, before any evidence. */
const effectSpread = 0.15;
/** The variance of one paired difference, before any evidence, and how many differences that guess is worth. */
const assumed = { variance: 0.2, weight: 4 };

export interface Evidence {
  /** One for each cell that both have a score for. */
  differences: number[];
  /** The mean difference, with the holder's failures and successes weighted by how often it has each. */
  gain: number;
  /** The chance that the true difference is above zero. */
  chance: number;
}

/** The cells that a candidate failed, and those that it solved. */
function strataOf({ episodes }: Candidate, cells: Cell[]): Cell[][] {
  return [false, true].map((solved) => cells.filter(({ key }) => succeeded(episodes.get(key) ?? {}) === solved));
}

/**
 * A normal posterior for how much better `challenger` is. It steers the search. Reports use `pairedGain`.
 * Any challenger gains where the holder failed and loses where it did not, so those are weighted as in `population`.
 */
export function compare(challenger: Candidate, holder: Candidate, cells: Cell[], population = cells): Evidence {
  const differenceAt = ({ key }: Cell): number | [] => {
    const own = challenger.episodes.get(key)?.score;
    return own === undefined ? [] : own - holder.episodes.get(key)!.score!;
  };
  const strata = strataOf(holder, cells).map((stratum) => stratum.flatMap(differenceAt));
  const differences = strata.flat();
  const { length } = differences;
  if (length === 0) return { differences, gain: 0, chance: 0.5 };
  const sizes = strataOf(holder, population).map((stratum, at) => (strata[at]!.length > 0 ? stratum.length : 0));
  const weighted = strata.flatMap((own, at) =>
    own.map((difference) => (difference * sizes[at]! * length) / (sum(sizes) * own.length)),
  );
  const gain = mean(weighted);
  const squares = sum(weighted.map((difference) => (difference - gain) ** 2));
  const variance = (assumed.weight * assumed.variance + squares) / (assumed.weight + length - 1);
  const precision = length / variance + effectSpread ** -2;
  return { differences, gain, chance: normalCdf((gain * length) / variance / Math.sqrt(precision)) };
}

/** A failure of the leader's and a success in turn, which show what an edit mends and what it breaks. Then the rest. */
export function bothSidesFirst(cells: Cell[], leader: Candidate): Cell[] {
  const turns = new Map(
    strataOf(leader, cells).flatMap((stratum, side) => stratum.map((cell, at) => [cell, 2 * at + side])),
  );
  const turnOf = (cell: Cell): number => turns.get(cell) ?? 2 * cells.length;
  return cells.toSorted((a, b) => turnOf(a) - turnOf(b));
}

/** Puts first the cells of the instances that `witnesses` neither always solve nor always fail. */
export function mostTellingFirst(cells: Cell[], witnesses: Candidate[]): Cell[] {
  const episodes = witnesses.flatMap((witness) => episodesAt(witness, cells));
  const overall = meanOfKnown(episodes.map(({ score }) => score)) ?? 0.5;
  const byInstance = Map.groupBy(episodes, ({ instance }) => instance);
  const worth = ({ instance, trial }: Cell): number => {
    const scores = (byInstance.get(instance.id) ?? []).map(({ score }) => score!);
    const solved = (sum(scores) + 2 * overall) / (scores.length + 2);
    // A repeated trial adds less than a new instance does.
    return (solved * (1 - solved)) / Math.sqrt(trial);
  };
  return cells
    .map((cell) => ({ cell, worth: worth(cell) }))
    .sort((a, b) => b.worth - a.worth)
    .map(({ cell }) => cell);
}
