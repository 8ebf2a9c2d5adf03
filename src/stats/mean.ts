import { extent, mean } from "simple-statistics";
import type { Interval } from "../base/terms.js";
import { boundary, normalCdf, tailShare } from "./distributions.js";

type Range = readonly [low: number, high: number];

export interface MeanOptions {
  /** Where one more observation might well fall. Defaults to the range of the values. */
  likely?: Range;
  /** Where any observation could fall. Defaults to `likely`. */
  possible?: Range;
}

interface Tally {
  value: number;
  count: number;
}

/**
 * The chance that the tallied values, under flat Dirichlet weights, have a mean under `point`. That is the chance that
 * a sum of exponentials is negative, for which Barndorff-Nielsen's saddlepoint formula is very close.
 */
function chanceUnder(tallies: Tally[], point: number): number {
  let [left, right] = [-Infinity, Infinity];
  for (const { value } of tallies) {
    if (value > point) right = Math.min(right, 1 / (value - point));
    if (value < point) left = Math.max(left, 1 / (value - point));
  }
  if (right === Infinity) return 1;
  if (left === -Infinity) return 0;
  let [saddle, curvature] = [0, 0];
  for (let step = 0; step < 200; step++) {
    let slope = 0;
    curvature = 0;
    for (const { value, count } of tallies) {
      const tilted = (value - point) / (1 - saddle * (value - point));
      slope += count * tilted;
      curvature += count * tilted * tilted;
    }
    if (slope * slope < 1e-20 * curvature) break;
    if (slope > 0) right = saddle;
    else left = saddle;
    const newton = saddle - slope / curvature;
    saddle = newton > left && newton < right ? newton : (left + right) / 2;
  }
  let deviance = 0;
  for (const { value, count } of tallies) deviance += 2 * count * Math.log1p(-saddle * (value - point));
  if (deviance < 1e-8) return 0.5;
  const root = Math.sign(saddle) * Math.sqrt(deviance);
  return normalCdf(root + Math.log((saddle * Math.sqrt(curvature)) / root) / root);
}

/**
 * A 95% interval for the mean of independent values, with the two-sided p for a mean of zero.
 *
 * It is the Bayesian bootstrap with one more observation, at either end of `likely` with equal chance: a mid-p form of
 * Gaffke's bound (2005). For 0/1 values that is the mid-p Clopper–Pearson interval, and for differences of them it is
 * the mid-p McNemar test. Values that happen to agree may hide a rare disaster, so the interval also covers the largest
 * share of values at an end of `possible` that the sample could have missed.
 */
export function inferMean(values: number[], options: MeanOptions = {}): Interval & { p: number } {
  const { likely = extent(values), possible = likely } = options;
  const estimate = mean(values);
  const tallies = [...Map.groupBy(values, (value) => value)].map(([value, { length }]) => ({ value, count: length }));
  const extended = likely.map((value) => [...tallies, { value, count: 1 }]);

  const tailAt = (point: number): number => {
    const under = mean(extended.map((sample) => chanceUnder(sample, point)));
    const end = possible[point < estimate ? 0 : 1];
    const missed = Math.max(0, (point - end) / (estimate - end) || 0) ** values.length;
    return Math.max(missed, point < estimate ? under : 1 - under);
  };
  const reach = (end: number): number =>
    end === estimate ? end : boundary(estimate, end, (point) => tailAt(point) <= tailShare);
  const p = estimate === 0 ? 1 : Math.min(1, 2 * tailAt(0));
  return { estimate, low: Math.min(estimate, reach(possible[0])), high: Math.max(estimate, reach(possible[1])), p };
}

/** `a` minus `b`, for independent estimates whose intervals may be lopsided (Zou and Donner's MOVER, 2008). */
export function subtract(a: Interval, b: Interval): Interval {
  const estimate = a.estimate - b.estimate;
  return {
    estimate,
    low: estimate - Math.hypot(a.estimate - a.low, b.high - b.estimate),
    high: estimate + Math.hypot(a.high - a.estimate, b.estimate - b.low),
  };
}

/** The values' range, doubled about their mean: where the next one may fall when tails are long and have no limit. */
export function stretchedRange(values: number[]): Range {
  const [least, most] = extent(values);
  const centre = mean(values);
  return [2 * least - centre, 2 * most - centre];
}

/** A 95% interval for a mean cost, or a mean difference in cost, which unseen failures could move within `possible`. */
export function costInterval(values: number[], possible: Range): Interval {
  const likely = stretchedRange(values);
  const { estimate, low, high } = inferMean(values, { likely, possible: extent([...likely, ...possible]) });
  return { estimate, low, high };
}
