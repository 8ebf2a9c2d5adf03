import { max } from "simple-statistics";
import { UserError } from "../base/errors.js";
import { meanOfKnown } from "../base/lists.js";
import type { Interval } from "../base/terms.js";
import { betaCdf } from "./distributions.js";
import { instanceNamer, type Named } from "./instances.js";
import { inferMean } from "./mean.js";
import { presentRow } from "./show.js";

/** One trial, such as a trajectory, an episode or a table's row. Without `instance`, its position names it. */
export interface Scored extends Named {
  /** From 0 to 1. Absent when unknown. */
  score?: number | null;
}

/** A bare score is the one trial of the instance at its position. */
export type Scores = readonly (Scored | number | boolean | null | undefined)[];

export interface MeanScore extends Interval {
  /** Instances that count. */
  n: number;
  /** Trials left out for want of a score. */
  missing: number;
}

export interface Gain extends MeanScore {
  /** Two-sided. It is under 0.05 just when the interval leaves out zero. */
  p: number;
  /** Instances left out because only one side has a score for them. */
  unpaired: number;
}

export function checkScore(score: Scored["score"]): number | undefined {
  if (score === null || score === undefined || Number.isNaN(score)) return undefined;
  if (typeof score === "number" && score > -1e-9 && score < 1 + 1e-9) return Math.min(1, Math.max(0, score));
  throw new UserError(`Scores are numbers from 0 to 1, but one is ${JSON.stringify(score)}. Rescale them.`);
}

function rowsOf(scores: Scores): Scored[] {
  if (!Array.isArray(scores)) throw new UserError("Expected a list of scores or runs. If it is a promise, await it.");
  return scores.map((given) =>
    typeof given === "object" ? (given ?? {}) : { score: typeof given === "boolean" ? Number(given) : given },
  );
}

/** The known scores of each instance that has any. */
export function trialsByInstance(
  scores: Scores,
  nameOf = instanceNamer(rowsOf(scores)),
): { trials: Map<string | number, number[]>; missing: number } {
  const known = rowsOf(scores).flatMap((row, position) => {
    const score = checkScore(row.score);
    return score === undefined ? [] : [{ instance: nameOf(row) ?? position, score }];
  });
  const groups = [...Map.groupBy(known, (row) => row.instance)];
  return {
    trials: new Map(groups.map(([instance, rows]) => [instance, rows.map((row) => row.score)])),
    missing: scores.length - known.length,
  };
}

/** The mean score with its 95% interval. Each instance counts once, however many trials it had. Throws on no score. */
export function meanInterval(scores: Scores): MeanScore {
  const { trials, missing } = trialsByInstance(scores);
  if (!trials.size) throw new UserError("No trial has a score, so there is no mean. Grade the runs first.");
  const means = [...trials.values()].map((own) => meanOfKnown(own)!);
  const { estimate, low, high } = inferMean(means, { possible: [0, 1] });
  return presentRow("Mean score, with its 95% interval", { estimate, low, high, n: trials.size, missing });
}

function pairUp(before: Scores, after: Scores): { differences: number[]; missing: number; unpaired: number } {
  const nameOf = instanceNamer(rowsOf(before), rowsOf(after));
  const [first, second] = [trialsByInstance(before, nameOf), trialsByInstance(after, nameOf)];
  const positional = [...first.trials.keys(), ...second.trials.keys()].some((key) => typeof key === "number");
  if (positional && before.length !== after.length) {
    throw new UserError(`Cannot pair ${before.length} scores with ${after.length}. Give every row its instance.`);
  }
  const differences = [...first.trials].flatMap(([instance, old]) => {
    const fresh = second.trials.get(instance);
    if (!fresh) return [];
    const difference = meanOfKnown(fresh)! - meanOfKnown(old)!;
    // The same trials in another order can differ by rounding.
    return Math.abs(difference) < 1e-12 ? 0 : difference;
  });
  if (!differences.length)
    throw new UserError("No instance has a score on both sides. Run both on the same instances.");
  return {
    differences,
    missing: first.missing + second.missing,
    unpaired: first.trials.size + second.trials.size - 2 * differences.length,
  };
}

/** The mean of `after` minus `before`, paired by instance. Throws when no instance has a score on both sides. */
export function pairedGain(before: Scores, after: Scores): Gain {
  const { differences, missing, unpaired } = pairUp(before, after);
  // Were the sides alike, the largest change could as well have gone the other way.
  const largest = max(differences.map(Math.abs));
  const gain = inferMean(differences, { likely: [-largest, largest], possible: [-1, 1] });
  return presentRow("Paired gain, with its 95% interval", { ...gain, n: differences.length, missing, unpaired });
}

export interface McNemar {
  /** Instances that only `before` solved. */
  lost: number;
  /** Instances that only `after` solved. */
  won: number;
  p: number;
}

/**
 * McNemar's exact two-sided test, from the two discordant counts or from scores. With repeated trials or partial credit
 * an instance is won or lost by its mean, which makes this the sign test.
 */
export function mcnemar(lost: number, won: number): McNemar;
export function mcnemar(before: Scores, after: Scores): McNemar;
export function mcnemar(before: Scores | number, after: Scores | number): McNemar {
  if (typeof before !== "number" && typeof after !== "number") {
    const { differences } = pairUp(before, after);
    return mcnemar(
      differences.filter((change) => change < 0).length,
      differences.filter((change) => change > 0).length,
    );
  }
  const [lost, won] = [before as number, after as number];
  if (![lost, won].every((count) => Number.isInteger(count) && count >= 0)) {
    throw new UserError("mcnemar takes two whole counts, or two lists of scores.");
  }
  const p = lost === won ? 1 : Math.min(1, 2 * betaCdf(0.5, Math.max(lost, won), Math.min(lost, won) + 1));
  return presentRow("McNemar's exact test", { lost, won, p });
}

export interface NonInferiority extends Gain {
  margin: number;
  /** "within" when the whole interval lies above minus the margin, and "worse" when it all lies below. */
  verdict: "within" | "worse" | "unclear";
}

/** Whether `candidate` scores within `margin` of `reference`, with at most a 2.5% chance of a false "within". */
export function nonInferiority(reference: Scores, candidate: Scores, margin = 0.05): NonInferiority {
  if (!(margin >= 0 && margin < 1)) throw new UserError("The margin is a share from 0 to 1: give 0.05 for 5 points.");
  const gain = pairedGain(reference, candidate);
  const verdict = gain.low > -margin ? "within" : gain.high < -margin ? "worse" : "unclear";
  return presentRow<NonInferiority>("Non-inferiority", { verdict, margin, ...gain });
}
