import { meanOfKnown } from "../base/lists.js";
import type { Budget, Episode, Spend } from "../runs/contract.js";
import { productionOf } from "../runs/measures.js";

export const measures = ["usd", "minutes", "tokens", "calls"] as const;
export const nothing: Spend = { usd: 0, minutes: 0, tokens: 0, calls: 0 };

/** The sum of each amount times its factor. */
export function combine(...terms: [amount: Budget, factor: number][]): Spend {
  const total = (measure: keyof Spend): number =>
    terms.reduce((sum, [amount, factor]) => sum + (amount[measure] ?? 0) * factor, 0);
  return { usd: total("usd"), minutes: total("minutes"), tokens: total("tokens"), calls: total("calls") };
}

/** What one more episode like these would spend. */
export function spendLike(episodes: Episode[]): Spend {
  const { costUsd, tokens, seconds } = productionOf(episodes);
  const calls = meanOfKnown(episodes.map(({ modelCalls }) => modelCalls));
  return { usd: costUsd ?? 0, minutes: (seconds ?? 0) / 60, tokens: tokens ?? 0, calls: calls ?? 0 };
}

/** The share of its tightest cap that `amount` takes. It is 0 when nothing is capped. */
export function shareOf(amount: Spend, caps: Budget): number {
  return Math.max(
    ...measures.map((measure) => (amount[measure] > 0 ? amount[measure] / Math.max(0, caps[measure] ?? Infinity) : 0)),
  );
}

/** The caps, less an amount. */
export function capsLess(caps: Budget, amount: Spend): Budget {
  return Object.fromEntries(
    measures.flatMap((measure) => (caps[measure] === undefined ? [] : [[measure, caps[measure] - amount[measure]]])),
  );
}

/** Such as "$1.20 and 3.5 minutes", in the measures that `caps` has. */
export function spendText(amount: Spend, caps: Budget): string {
  const texts = {
    usd: `$${Number(amount.usd.toPrecision(3))}`,
    minutes: `${amount.minutes.toFixed(1)} minutes`,
    tokens: `${Math.ceil(amount.tokens)} tokens`,
    calls: `${Math.ceil(amount.calls)} calls`,
  };
  return measures
    .filter((measure) => caps[measure] !== undefined)
    .map((measure) => texts[measure])
    .join(" and ");
}
