import { permutationsHeap, sumSimple } from "simple-statistics";
import { UserError } from "../base/errors.js";
import { normalQuantile, studentP, tailShare } from "./distributions.js";
import { isKnown, type Sample } from "./samples.js";
import { presentRow } from "./show.js";

export interface Spearman {
  /** Null, like `p` and the interval, when it is undefined. `note` then says why. */
  rho: number | null;
  /** Two-sided. */
  p: number | null;
  low: number | null;
  high: number | null;
  /** Complete pairs. */
  n: number;
  /** Pairs left out for a missing value. */
  missing: number;
  /** Whether `p` counts every permutation. Otherwise it comes from Student's t. */
  exact: boolean;
  note?: string;
}

const mostExactPairs = 9;

/** Ranks minus their mean. Ties share their mean rank. */
function centredRanks(values: number[]): number[] {
  const ranks = new Map<number, number>();
  let below = 0;
  for (const [value, { length }] of Map.groupBy(Float64Array.from(values).sort(), (value) => value)) {
    ranks.set(value, below + (length - values.length) / 2);
    below += length;
  }
  return values.map((value) => ranks.get(value)!);
}

function dot(a: number[], b: number[]): number {
  return sumSimple(a.map((value, index) => value * b[index]!));
}

/** Ranks are multiples of a half, so these sums are exact. */
function permutationP(a: number[], b: number[]): number {
  const observed = Math.abs(dot(a, b));
  const orders = permutationsHeap([...b]);
  return orders.filter((order) => Math.abs(dot(a, order)) >= observed).length / orders.length;
}

/** Fisher's z with Bonett and Wright's variance (2000). */
function rhoInterval(rho: number, n: number): { low: number; high: number } {
  if (n <= 3) return { low: -1, high: 1 };
  // A perfect rho has no finite z, so it is moved halfway to the next possible value.
  const z = Math.atanh(Math.abs(rho) < 1 ? rho : rho * (1 - 6 / (n ** 3 - n)));
  const reach = normalQuantile(1 - tailShare) * Math.sqrt((1 + rho ** 2 / 2) / (n - 3));
  return { low: Math.min(rho, Math.tanh(z - reach)), high: Math.max(rho, Math.tanh(z + reach)) };
}

/** Spearman's rank correlation, with ties, a two-sided p (exact up to nine pairs) and a 95% interval. */
export function spearman(x: Sample, y: Sample): Spearman {
  if (x.length !== y.length) throw new UserError(`Cannot pair ${x.length} values with ${y.length}. Give equal lists.`);
  const heading = "Spearman's rank correlation, with its 95% interval";
  const complete = [...x.keys()].filter((index) => isKnown(x[index]) && isKnown(y[index]));
  const a = centredRanks(complete.map((index) => x[index]!));
  const b = centredRanks(complete.map((index) => y[index]!));
  const n = complete.length;
  const counts = { n, missing: x.length - n, exact: n <= mostExactPairs };
  const scale = Math.sqrt(dot(a, a) * dot(b, b));
  if (scale === 0) {
    const note = `Rho is undefined, because ${n < 2 ? "it needs two complete pairs" : "one of the lists is constant"}.`;
    return presentRow(heading, { rho: null, p: null, low: null, high: null, ...counts, note });
  }
  const rho = Math.max(-1, Math.min(1, dot(a, b) / scale));
  const p = counts.exact ? permutationP(a, b) : studentP(rho * Math.sqrt((n - 2) / (1 - rho ** 2)), n - 2);
  return presentRow(heading, { rho, p, ...rhoInterval(rho, n), ...counts });
}
