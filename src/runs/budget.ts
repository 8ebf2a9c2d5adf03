import { z } from "zod";
import { parseWith, UserError } from "../base/errors.js";
import { cellText } from "../base/render.js";
import type { Model, Reply } from "../models/contract.js";
import { type Budget, BudgetSpent, type Spend } from "./contract.js";

/** Spend, with the tokens of the replies whose cost in dollars is unknown. */
export interface Charge extends Spend {
  unpricedTokens: number;
}

export const noCharge: Charge = { usd: 0, minutes: 0, tokens: 0, calls: 0, unpricedTokens: 0 };
const measures = Object.keys(noCharge) as (keyof Charge)[];

/** These hold unless the user caps dollars, tokens or calls. */
export const defaultCaps = { usd: 20, unpricedTokens: 10_000_000 } as const;

export function addCharge(a: Charge, b: Charge, sign = 1): Charge {
  return {
    usd: a.usd + sign * b.usd,
    minutes: a.minutes + sign * b.minutes,
    tokens: a.tokens + sign * b.tokens,
    calls: a.calls + sign * b.calls,
    unpricedTokens: a.unpricedTokens + sign * b.unpricedTokens,
  };
}

export function spendOf({ usd, minutes, tokens, calls }: Charge): Spend {
  return { usd, minutes, tokens, calls };
}

export function knownUsd({ usd, unpricedTokens }: Charge): number | null {
  return unpricedTokens ? null : usd;
}

export function dollars(usd: number | null): string {
  return usd === null ? "cost unknown" : `$${usd >= 1 ? usd.toFixed(2) : cellText(usd)}`;
}

/** The most that a call can use, and at what price. */
export interface Quote extends Pick<Model, "name" | "price"> {
  inputTokens: number;
  outputTokens: number;
}

export function quoteFor({ name, price }: Model, requestBytes: number, outputTokens: number): Quote {
  // No token is shorter than a byte. The margin is for the server's own preamble, which is longest with tools.
  return { name, price, inputTokens: requestBytes + 600, outputTokens };
}

function highestCharge({ price, inputTokens, outputTokens }: Quote, minutes: number): Charge {
  const tokens = inputTokens + outputTokens;
  const usd = !price
    ? 0
    : "perHour" in price
      ? (price.perHour * minutes) / 60
      : (inputTokens * Math.max(price.input, price.cacheWrite ?? 0) + outputTokens * price.output) / 1e6;
  return { usd, minutes, tokens, calls: 1, unpricedTokens: price ? 0 : tokens };
}

/** What a reply does not state is charged at its highest, except that a refused prompt is free. */
export function chargeFor(
  quote: Quote,
  { usage, seconds, failure }: Pick<Reply, "usage" | "seconds" | "failure">,
): Charge {
  const refused = failure === "overflow";
  const { inputTokens = refused ? 0 : quote.inputTokens, outputTokens = refused ? 0 : quote.outputTokens } = usage;
  const charge = highestCharge({ ...quote, inputTokens, outputTokens }, seconds / 60);
  if (usage.costUsd !== undefined) return { ...charge, usd: usage.costUsd, unpricedTokens: 0 };
  // A few lost replies leave the total a close upper bound. A server that never counts tokens leaves it unknown.
  return { ...charge, unpricedTokens: quote.price && (failure || !charge.usd) ? 0 : charge.tokens };
}

const cap = z.union([z.number().min(0), z.literal(Infinity)], "give a number, 0 or more").optional();
const budgetSchema = z.strictObject({ usd: cap, minutes: cap, tokens: cap, calls: cap });

/** One ledger for every call of a run. A call goes ahead only if the caps would hold with it at its highest cost. */
export class Ledger {
  readonly caps: Partial<Charge>;
  keptBack: Partial<Charge> = {};
  private readonly byDefault: boolean;
  private reserved = noCharge;
  private readonly waiting: (() => boolean)[] = [];
  /** Time cannot be bounded beforehand, so each call reserves as much as the longest so far. */
  private longestMinutes?: number;
  /** Above 1 once a server has charged more than a call's quote, as when it ignores the output limit. */
  private overrun = 1;
  /** A server may state what each call cost although its price is unknown. This is the most it has charged a token. */
  private statedRate = 1e-15;

  constructor(
    budget: Budget,
    public spent: Charge = noCharge,
  ) {
    const { minutes, ...own } = parseWith(budgetSchema, budget, "The budget");
    this.byDefault = Object.values(own).every((amount) => amount === undefined);
    this.caps = { ...(this.byDefault ? defaultCaps : own), minutes };
  }

  checkPrice({ name, price }: Pick<Model, "name" | "price">): void {
    if (price || this.byDefault || (this.caps.usd ?? Infinity) === Infinity) return;
    throw new UserError(
      `The price of ${name} is unknown, so a cap in dollars cannot be kept. Give its price (--price IN,OUT in dollars per million tokens), or cap tokens or calls.`,
    );
  }

  /** Waits while calls in flight might leave room, and throws `BudgetSpent` when none is left. Follow with `release`. */
  reserve(quote: Quote): Promise<Charge> {
    this.checkPrice(quote);
    return new Promise((resolve, reject) => {
      const decide = (): boolean => {
        const held = this.highest(quote);
        const full = measures.find((measure) => held[measure] > Math.max(0, this.room(measure)));
        const timed = this.caps.minutes !== undefined || (quote.price && "perHour" in quote.price && held.usd > 0);
        if (this.reserved.calls && (full || (timed && this.longestMinutes === undefined))) return false;
        if (full) reject(this.refusal(full, held[full]));
        else {
          this.reserved = addCharge(this.reserved, held);
          resolve(held);
        }
        return true;
      };
      if (this.waiting.length || !decide()) this.waiting.push(decide);
    });
  }

  pay(quote: Quote, charge: Charge): void {
    this.spent = addCharge(this.spent, charge);
    this.longestMinutes = Math.max(this.longestMinutes ?? 0, charge.minutes);
    const { usd, tokens } = highestCharge(quote, charge.minutes);
    this.overrun = Math.max(this.overrun, charge.tokens / tokens, usd ? charge.usd / usd : 0);
    if (!quote.price && charge.tokens) this.statedRate = Math.max(this.statedRate, charge.usd / charge.tokens);
  }

  release(held: Charge): void {
    this.reserved = this.reserved.calls === 1 ? noCharge : addCharge(this.reserved, held, -1);
    while (this.waiting[0]?.()) this.waiting.shift();
  }

  private highest(quote: Quote): Charge {
    const charge = highestCharge(quote, this.longestMinutes || 1e-9);
    const usd = quote.price ? charge.usd : charge.tokens * this.statedRate;
    return { ...charge, usd: usd * this.overrun, tokens: charge.tokens * this.overrun };
  }

  private room(measure: keyof Charge): number {
    const cap = (this.caps[measure] ?? Infinity) - (this.keptBack[measure] ?? 0);
    return cap - this.spent[measure] - this.reserved[measure];
  }

  private refusal(measure: keyof Charge, next: number): BudgetSpent {
    const unit = measure === "unpricedTokens" ? "tokens of unknown price" : measure;
    const [cap, spent, most] = [this.caps[measure], this.spent[measure], next].map((amount) => cellText(amount));
    const sums =
      measure === "usd"
        ? `$${cap} is reached: $${spent} is spent, and the next call could cost $${most}`
        : `${cap} ${unit} is reached, with ${spent} used`;
    const flag = `--budget-${measure === "unpricedTokens" ? "tokens" : measure}`;
    const which = this.byDefault && measure !== "minutes" ? "default cap" : "cap";
    return new BudgetSpent(`The ${which} of ${sums}. Raise the budget (${flag}) and run this again to continue.`);
  }
}
