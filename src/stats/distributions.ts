import { erf, gammaln } from "simple-statistics";

/** The chance that a 95% interval leaves out on each side. */
export const tailShare = 0.025;

/** Where `isPast` turns true on the way from `from` to `to`, by bisection. */
export function boundary(from: number, to: number, isPast: (point: number) => boolean): number {
  for (let step = 0; step < 44; step++) {
    const middle = (from + to) / 2;
    if (isPast(middle)) to = middle;
    else from = middle;
  }
  return to;
}

export function normalCdf(z: number): number {
  return (1 + erf(z / Math.SQRT2)) / 2;
}

/** simple-statistics' own `probit` is right to three digits only. */
export function normalQuantile(chance: number): number {
  return boundary(-10, 10, (z) => normalCdf(z) >= chance);
}

/** The regularised incomplete beta function, by Lentz's method on the continued fraction in DLMF 8.17.22. */
export function betaCdf(x: number, a: number, b: number): number {
  if (x <= 0) return 0;
  if (x > (a + 1) / (a + b + 2)) return 1 - betaCdf(1 - x, b, a);
  let [fraction, upper, lower] = [1, 1, 0];
  for (let index = 1; Math.abs(upper * lower - 1) > 1e-14; index++) {
    const m = index >> 1;
    const term = (x * (index % 2 ? -(a + m) * (a + b + m) : m * (b - m))) / ((a + index - 1) * (a + index));
    lower = 1 / (1 + term * lower || 1e-300);
    upper = 1 + term / upper || 1e-300;
    fraction *= upper * lower;
  }
  return Math.exp(gammaln(a + b) - gammaln(a) - gammaln(b) + a * Math.log(x) + b * Math.log1p(-x)) / (a * fraction);
}

/** The two-sided p of Student's t. */
export function studentP(t: number, df: number): number {
  return betaCdf(df / (df + t * t), df / 2, 0.5);
}

/** The t that a 95% interval reaches. */
export function studentReach(df: number): number {
  return boundary(0, 16, (t) => studentP(t, df) <= 2 * tailShare);
}
