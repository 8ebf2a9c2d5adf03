import { UserError } from "../base/errors.js";
import { normalQuantile, tailShare } from "./distributions.js";
import { presentRow } from "./show.js";

export interface PowerOptions {
  /** The standard deviation of the instances' differences, from a pilot run. */
  sd?: number;
  /** Without `sd`: the lower of two pass rates, taken as unrelated. Defaults to the worst case, around 0.5. */
  baseline?: number;
  /** The chance of finding the difference. Defaults to 0.8. */
  power?: number;
}

export interface SampleSize {
  instances: number;
  difference: number;
  sd: number;
  power: number;
}

/** How many paired instances show a true `difference` in score at the 5% level (the t-test's size, by Guenther, 1981). */
export function instancesNeeded(difference: number, options: PowerOptions = {}): SampleSize {
  const size = Math.abs(difference);
  if (!(size > 0 && size <= 1)) throw new UserError("The difference is a share above 0 and up to 1: 0.05 is 5 points.");
  const { baseline = (1 - size) / 2, power = 0.8 } = options;
  if (!(power >= 0.5 && power < 1)) throw new UserError("The power is a chance from 0.5 to under 1, such as 0.8.");
  if (!(baseline >= 0 && baseline + size <= 1 + 1e-9)) {
    throw new UserError(`The baseline must lie from 0 to ${1 - size}, to leave room for the difference.`);
  }
  const { sd = Math.sqrt(baseline * (1 - baseline) + (baseline + size) * Math.abs(1 - baseline - size)) } = options;
  if (!(sd >= 0 && sd <= 1)) throw new UserError("The standard deviation of differences in score lies from 0 to 1.");
  const z = normalQuantile(1 - tailShare);
  const forNoise = (((z + normalQuantile(power)) * sd) / size) ** 2 + z ** 2 / 2;
  // With fewer, `pairedGain` cannot rule out rare total losses that cancel the gain.
  const forRareLosses = -Math.log(tailShare) / Math.log1p(size);
  const instances = Math.ceil(Math.max(forNoise, forRareLosses));
  return presentRow("Instances needed", { instances, difference, sd, power });
}
