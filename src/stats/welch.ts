import { extent, mean, sampleVariance } from "simple-statistics";
import { UserError } from "../base/errors.js";
import type { Interval } from "../base/terms.js";
import { studentP, studentReach } from "./distributions.js";
import { isKnown, type Sample } from "./samples.js";
import { presentRow } from "./show.js";

export interface Welch extends Interval {
  /** Null when neither sample varies. */
  t: number | null;
  df: number | null;
  p: number;
  note?: string;
}

function summarise(sample: Sample): { centre: number; variance: number; df: number } {
  const values = sample.filter(isKnown);
  if (values.length < 2) throw new UserError(`Welch's test needs two values on each side, but got ${values.length}.`);
  const [least, most] = extent(values);
  const df = values.length - 1;
  // Rounding would give equal values a tiny variance.
  if (least === most) return { centre: least, variance: 0, df };
  return { centre: mean(values), variance: sampleVariance(values) / values.length, df };
}

/** Welch's two-sided t-test (1947) for the mean of `a` minus that of `b`, which are independent samples. */
export function welch(a: Sample, b: Sample): Welch {
  const heading = "Welch's t-test, with the difference's 95% interval";
  const [first, second] = [summarise(a), summarise(b)];
  const estimate = first.centre - second.centre;
  const error = Math.sqrt(first.variance + second.variance);
  if (error === 0) {
    const note = "Neither sample varies, so t is undefined and p only says whether the two values are equal.";
    return presentRow(heading, {
      estimate,
      low: estimate,
      high: estimate,
      t: null,
      df: null,
      p: estimate ? 0 : 1,
      note,
    });
  }
  const df = 1 / ((first.variance / error ** 2) ** 2 / first.df + (second.variance / error ** 2) ** 2 / second.df);
  const [t, reach] = [estimate / error, studentReach(df) * error];
  return presentRow(heading, { estimate, low: estimate - reach, high: estimate + reach, t, df, p: studentP(t, df) });
}
