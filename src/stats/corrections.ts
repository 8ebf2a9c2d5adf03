import { UserError } from "../base/errors.js";

/** The positions of the p-values, smallest first. */
function ascending(ps: readonly number[]): number[] {
  const wrong = ps.findIndex((p) => typeof p !== "number" || !(p >= 0 && p <= 1));
  if (wrong >= 0) throw new UserError(`A p-value lies from 0 to 1, but one is ${ps[wrong]}. Leave that test out.`);
  return [...ps.keys()].sort((a, b) => ps[a]! - ps[b]!);
}

/** Adjusted p-values in the given order, which control the false discovery rate (Benjamini and Hochberg, 1995). */
export function benjaminiHochberg(ps: readonly number[]): number[] {
  const adjusted = [...ps];
  let least = 1;
  for (const [rank, index] of [...ascending(ps).entries()].reverse()) {
    least = Math.min(least, ps[index]! * (ps.length / (rank + 1)));
    adjusted[index] = least;
  }
  return adjusted;
}

/** Adjusted p-values in the given order, which control the chance of any false discovery (Holm, 1979). */
export function holm(ps: readonly number[]): number[] {
  const adjusted = [...ps];
  let most = 0;
  for (const [rank, index] of ascending(ps).entries()) {
    most = Math.max(most, Math.min(1, ps[index]! * (ps.length - rank)));
    adjusted[index] = most;
  }
  return adjusted;
}
