import { mean, sum } from "simple-statistics";
import { meanOfKnown } from "../base/lists.js";
import { normalCdf } from "../stats/distributions.js";
import { type Candidate, type Cell, episodesAt } from "./candidate.js";

/** How far an edit is expected to move the score, before any evidence. */
const effectSpread = 0.15;
/** The variance of one paired difference, before any evidence, and how many differences that guess is worth. */
const assumed = { variance: 0.2, weight: 4 };

export interface Evidence {
  /** One for each cell that both have a score for. */
  differences: number[];
  /** The mean difference, shrunk towards zero. */
  gain: number;
  /** The chance that the true difference is above zero. */
  chance: number;
}

/** A normal posterior for how much better `challenger` is. It steers the search. Reports use `pairedGain`. */
export function compare(challenger: Candidate, holder: Candidate, cells: Cell[]): Evidence {
  const differences = cells
    .map(
      ({ key }) =>
        (challenger.episodes.get(key)?.score ?? Number.NaN) - (holder.episodes.get(key)?.score ?? Number.NaN),
    )
    .filter((difference) => !Number.isNaN(difference));
  const { length } = differences;
  if (length === 0) return { differences, gain: 0, chance: 0.5 };
  const observed = mean(differences);
  const squares = sum(differences.map((difference) => (difference - observed) ** 2));
  const variance = (assumed.weight * assumed.variance + squares) / (assumed.weight + length - 1);
  const precision = length / variance + effectSpread ** -2;
  const gain = (observed * length) / variance / precision;
  return { differences, gain, chance: normalCdf(gain * Math.sqrt(precision)) };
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
