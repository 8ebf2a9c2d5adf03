import { min } from "simple-statistics";
import { UserError } from "../base/errors.js";
import type { Interval } from "../base/terms.js";
import { columnsOf, present } from "../base/view.js";
import { meanInterval, type Scores, trialsByInstance } from "../stats/scores.js";
import { succeeded } from "../trajectory/record.js";

export interface PassRates {
  k: number;
  /** The chance that at least one of k trials succeeds (Chen et al., arXiv:2107.03374). */
  passAtK: Interval;
  /** pass^k, the chance that all k do (Yao et al., arXiv:2406.12045). */
  passHatK: Interval;
  /** Instances that count. */
  n: number;
  /** Instances left out for having fewer than k scored trials. */
  tooFewTrials: number;
}

/** The chance that k draws out of `all`, without replacement, are all among `some`. */
function allAmong(some: number, all: number, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, some - drawn) / (all - drawn);
  return chance;
}

/** Unbiased pass@k and pass^k, where only a full score succeeds. `k` defaults to the fewest trials of any instance. */
export function passRates(scores: Scores, k?: number): PassRates {
  const instances = [...trialsByInstance(scores).trials.values()];
  k ??= instances.length ? min(instances.map(({ length }) => length)) : 1;
  if (!(Number.isInteger(k) && k > 0)) throw new UserError("k is a whole number of trials, 1 or more.");
  const counts = instances
    .filter(({ length }) => length >= k)
    .map((trials) => ({ all: trials.length, passed: trials.filter((score) => succeeded({ score })).length }));
  if (!counts.length) throw new UserError(`No instance has ${k} scored trials. Run more trials, or lower k.`);
  const rate = (chances: number[]): Interval => {
    const { estimate, low, high } = meanInterval(chances);
    return { estimate, low, high };
  };
  const passAtK = rate(counts.map(({ all, passed }) => 1 - allAmong(all - passed, all, k)));
  const passHatK = rate(counts.map(({ all, passed }) => allAmong(passed, all, k)));
  const result = { k, passAtK, passHatK, n: counts.length, tooFewTrials: instances.length - counts.length };
  const rows = [
    { rate: `pass@${k}`, ...passAtK },
    { rate: `pass^${k}`, ...passHatK },
  ];
  const columns = [{ key: "rate" }, ...columnsOf(["estimate", "low", "high"], 3)];
  return present(result, () => [{ heading: `Pass rates over ${result.n} instances` }, { table: { columns, rows } }]);
}
