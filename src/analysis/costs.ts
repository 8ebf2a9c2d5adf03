import { mean } from "simple-statistics";
import { UserError } from "../base/errors.js";
import { meanOfKnown, unique } from "../base/lists.js";
import type { Usage } from "../base/terms.js";
import type { Price } from "../models/contract.js";
import { costOf, priceOf } from "../models/price.js";
import { instanceNamer } from "../stats/instances.js";
import { checkScore, type Scored } from "../stats/scores.js";

/** One run, such as a trajectory, an episode or a table's row. */
export interface CostedRun extends Scored {
  costUsd?: number | null;
  usage?: Usage;
  seconds?: number | null;
  /** Its list price applies when the run states no cost. */
  model?: string;
  /** An outage's text. Such a run was cut short, so its cost is left out. */
  missing?: unknown;
}

/** Dollars a run: one number, with or without a mean score, or a list of runs, which also gives an interval. */
export type Costs = number | null | Pick<CostedRun, "costUsd" | "score"> | readonly (CostedRun | number)[];

/** "never" when there is no such number, and null when it is unknown. */
export type Amount = number | "never" | null;

export interface CostSide {
  usdPerRun: number | null;
  score: number | null;
  /** Dollars for each whole point of score. */
  usdPerSolved: Amount;
  /** Runs left out for an outage or an unknown cost. */
  missing: number;
}

/** One instance's means over its trials. */
export interface Unit {
  usd: number;
  score: number | null;
}

export interface CostSample {
  /** A run that names no instance is keyed by its position. */
  units: Map<string | number, Unit>;
  missing: number;
  /** False for a stated mean. */
  sampled: boolean;
}

export function checkDollars(usd: number, what: string): number {
  if (Number.isFinite(usd) && usd >= 0) return usd;
  throw new UserError(`${what} is ${usd}. Give it in dollars, 0 or more.`);
}

/** Each run's cost: at `price` if one is given, else as it states, else at its model's list price. */
function dollarsOf(runs: CostedRun[], price: Price | undefined): (number | undefined)[] {
  if (price) return runs.map((run) => costOf(run.usage ?? {}, price, run.seconds ?? undefined));
  const stated = (run: CostedRun): number | undefined => run.costUsd ?? run.usage?.costUsd;
  const models = unique(runs.filter((run) => stated(run) === undefined).flatMap((run) => run.model ?? []));
  const prices = new Map<string | undefined, Price | undefined>(models.map((model) => [model, priceOf(model)]));
  return runs.map((run) => stated(run) ?? costOf(run.usage ?? {}, prices.get(run.model)));
}

export function sampleCosts(costs: Costs, price?: Price): CostSample {
  const given: readonly (CostedRun | number | null)[] = Array.isArray(costs) ? costs : [costs];
  const runs = given.map((item): CostedRun => (typeof item === "number" ? { costUsd: item } : (item ?? {})));
  const nameOf = instanceNamer(runs);
  const known = dollarsOf(runs, price).flatMap((usd, position) => {
    const run = runs[position]!;
    if (usd === undefined || typeof run.missing === "string") return [];
    return { instance: nameOf(run) ?? position, usd: checkDollars(usd, "A run's cost"), score: checkScore(run.score) };
  });
  const units = new Map<string | number, Unit>();
  for (const [instance, trials] of Map.groupBy(known, (run) => run.instance)) {
    units.set(instance, {
      usd: mean(trials.map((run) => run.usd)),
      score: meanOfKnown(trials.map((run) => run.score)),
    });
  }
  return { units, missing: runs.length - known.length, sampled: Array.isArray(costs) };
}

export function costSideOf({ units, missing }: CostSample): CostSide {
  const usdPerRun = meanOfKnown([...units.values()].map(({ usd }) => usd));
  const scored = [...units.values()].filter(({ score }) => score !== null);
  const score = meanOfKnown(scored.map((unit) => unit.score));
  const usdPerSolved = score === null ? null : score === 0 ? "never" : mean(scored.map(({ usd }) => usd)) / score;
  return { usdPerRun, score, usdPerSolved, missing };
}
