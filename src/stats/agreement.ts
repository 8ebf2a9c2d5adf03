import { UserError } from "../base/errors.js";
import type { Interval } from "../base/terms.js";

export type Category = string | number | boolean;

function tally(values: Iterable<Category>): Map<Category, number> {
  const counts = new Map<Category, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/**
 * Cohen's κ (1960) for two raters of the same items, with the large-sample interval of Fleiss, Cohen and Everitt
 * (1969), cut to [−1, 1]. Null where κ is undefined: no items, or both raters always give one and the same category.
 */
export function cohenKappa(first: readonly Category[], second: readonly Category[]): Interval | null {
  if (first.length !== second.length) {
    throw new UserError(`κ needs two ratings of each item, but the lists hold ${first.length} and ${second.length}.`);
  }
  const n = first.length;
  if (new Set([...first, ...second]).size < 2) return null;
  const [rows, columns] = [tally(first), tally(second)];
  const share = (counts: Map<Category, number>, category: Category): number => (counts.get(category) ?? 0) / n;
  const mean = (term: (a: Category, b: Category) => number): number =>
    first.reduce<number>((total, a, index) => total + term(a, second[index]!), 0) / n;
  const chance = mean((a) => share(columns, a));
  const estimate = (mean((a, b) => Number(a === b)) - chance) / (1 - chance);
  const spread = mean((a, b) => (Number(a === b) - (share(columns, a) + share(rows, b)) * (1 - estimate)) ** 2);
  const variance = Math.max(0, spread - (estimate - chance * (1 - estimate)) ** 2) / (n * (1 - chance) ** 2);
  const margin = 1.959963984540054 * Math.sqrt(variance);
  return { estimate, low: Math.max(-1, estimate - margin), high: Math.min(1, estimate + margin) };
}

/**
 * Krippendorff's α for nominal data (2011, "Computing Krippendorff's Alpha-Reliability"). Each unit lists the ratings
 * of one item, by any number of raters. Null where α is undefined: items rated twice show under two categories.
 */
export function krippendorffAlpha(units: readonly (readonly (Category | null | undefined)[])[]): number | null {
  const pairable = units
    .map((unit) => unit.filter((rating) => rating !== null && rating !== undefined))
    .filter((unit) => unit.length > 1);
  const unlikePairs = (ratings: Category[]): number =>
    [...tally(ratings).values()].reduce((pairs, count) => pairs - count ** 2, ratings.length ** 2) /
    (ratings.length - 1);
  const expected = pairable.length && unlikePairs(pairable.flat());
  return expected ? 1 - pairable.reduce((total, unit) => total + unlikePairs(unit), 0) / expected : null;
}
