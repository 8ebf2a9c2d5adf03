import { inspect } from "node:util";
import { UserError } from "../base/errors.js";
import { firstRepeat } from "../base/lists.js";
import type { Interval } from "../base/terms.js";

/** A number, with its 95% interval where there is one. */
export type Estimate = number | Interval;

export function listOf<Item>(data: Item | readonly Item[]): Item[] {
  return Array.isArray(data) ? data : [data as Item];
}

/** Checks that there are rows, and that each has text in the fields that name it. */
export function nonEmpty<Row>(rows: readonly Row[], needs: string, names: (keyof Row & string)[] = []): readonly Row[] {
  if (!Array.isArray(rows) || !rows.length) throw new UserError(`There is nothing to draw. Give ${needs}.`);
  for (const [index, row] of rows.entries()) {
    const absent = names.find((name) => typeof row?.[name] !== "string");
    if (absent) throw new UserError(`Row ${index + 1} has no text in "${absent}". Give ${needs}.`);
  }
  return rows;
}

export function refuseRepeats(keys: (string | undefined)[][]): void {
  const twice = firstRepeat(keys, (key) => JSON.stringify(key));
  if (twice) throw new UserError(`Two rows are both ${twice.filter(Boolean).join(", ")}. Merge or rename them.`);
}

export function finite(value: unknown, what: string): number {
  if (!Number.isFinite(value)) throw new UserError(`${what} is ${inspect(value)}. Give a number.`);
  return value as number;
}

export function intervalOf(value: Estimate): Interval {
  return typeof value === "object" && value !== null ? value : { estimate: value, low: value, high: value };
}

/** A share as a percentage. Its interval is cut where the share cannot go: at 1, and at 0 or, for a difference, −1. */
export function percent(value: Estimate, what: string, least: 0 | -1 = 0): Interval {
  const { estimate, low, high } = intervalOf(value);
  if (finite(estimate, what) < least - 1e-9 || estimate > 1 + 1e-9) {
    throw new UserError(`${what} is ${estimate}. Give a share from ${least} to 1, not a percentage.`);
  }
  // A bound that is unknown, as with a single instance, rules nothing out.
  const cut = (bound: number, unknown: number): number =>
    100 * (Number.isFinite(bound) ? Math.min(1, Math.max(least, bound)) : unknown);
  return { estimate: 100 * estimate, low: cut(low, least), high: cut(high, 1) };
}

/** The mean of independent estimates, by recovering their variances from their bounds (Zou and Donner, 2008). */
export function meanEstimate(values: Estimate[]): Interval {
  const intervals = values.map(intervalOf);
  const estimate = intervals.reduce((total, interval) => total + interval.estimate, 0) / values.length;
  const reach = (bound: "low" | "high"): number =>
    Math.hypot(...intervals.map((interval) => interval[bound] - interval.estimate)) / values.length;
  return { estimate, low: estimate - reach("low"), high: estimate + reach("high") };
}

/** With a typographic minus, and without one on a number that rounds to zero. */
export function signed(value: number, digits = 0): string {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : `${value < 0 ? "−" : "+"}${size}`;
}

export function extent(values: readonly number[]): [number, number] {
  return values.reduce<[number, number]>(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    [Infinity, -Infinity],
  );
}
