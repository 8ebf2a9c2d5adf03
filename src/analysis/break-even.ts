import { extent, sum } from "simple-statistics";
import { UserError } from "../base/errors.js";
import { cellText, countText } from "../base/render.js";
import type { Interval } from "../base/terms.js";
import { type Block, present } from "../base/view.js";
import type { Price } from "../models/contract.js";
import { costInterval, subtract } from "../stats/mean.js";
import {
  type Amount,
  type CostSample,
  type CostSide,
  type Costs,
  checkDollars,
  costSideOf,
  sampleCosts,
  type Unit,
} from "./costs.js";

export interface BreakEvenOptions {
  /** What adapting cost. List every search that was paid for, also those whose harness was thrown away. */
  searchUsd: number | null | readonly number[];
  /** The agent as it runs today. */
  frontier: Costs;
  /** The small model with its adapted harness. */
  small: Costs;
  /** Prices for the listed runs' tokens or hours, in place of the logged cost or the model's list price. */
  frontierPrice?: Price;
  smallPrice?: Price;
  /** What one failed run costs to put right. It needs scores on both sides. */
  failureUsd?: number;
}

export interface BreakEven {
  /** After how many runs the savings have repaid the searches. */
  runs: Amount;
  /** The 95% interval of `runs`. Null unless runs were listed. */
  low: Amount;
  high: Amount;
  /** For each run, net of the price of failures. Without a list of runs, `low` and `high` equal the estimate. */
  savingUsd: Interval | null;
  searchUsd: number | null;
  failureUsd: number;
  frontier: CostSide;
  small: CostSide;
  /** How many instances both sides ran, and so were compared on. 0 when the sides are independent. */
  pairedInstances: number;
  verdict: string;
}

function keep(side: CostSample, isKept: (instance: string | number, unit: Unit) => boolean): CostSample {
  return { ...side, units: new Map([...side.units].filter(([instance, unit]) => isKept(instance, unit))) };
}

function savingOf(frontier: CostSample, small: CostSample, paired: boolean, failureUsd: number): Interval {
  const full = ({ usd, score }: Unit): number => usd + failureUsd * (1 - (score ?? 1));
  if (paired) {
    const pairs = [...frontier.units].map(([instance, unit]) => [unit, small.units.get(instance)!] as const);
    const [least, most] = extent(pairs.map(([a, b]) => a.usd - b.usd));
    const savings = pairs.map(([a, b]) => full(a) - full(b));
    return costInterval(savings, [least - failureUsd, most + failureUsd]);
  }
  const alone = ({ units, sampled }: CostSample): Interval => {
    const [least, most] = extent([...units.values()].map(({ usd }) => usd));
    const costs = [...units.values()].map(full);
    return sampled
      ? costInterval(costs, [least, most + failureUsd])
      : { estimate: costs[0]!, low: costs[0]!, high: costs[0]! };
  };
  return subtract(alone(frontier), alone(small));
}

function runsToRepay(searchUsd: number, savingUsd: number): number | "never" {
  // The allowances keep rounding from adding a run, or from passing for a saving.
  return savingUsd > 1e-12 ? Math.max(0, Math.ceil(searchUsd / savingUsd - 1e-9)) : "never";
}

/** A cheaper model that does less of the job saves less than its price suggests. */
function caveatOn({ frontier, small, failureUsd }: Omit<BreakEven, "verdict">): string {
  if (failureUsd || frontier.score === null || small.score === null || small.score >= frontier.score - 1e-9) return "";
  const scores = `${cellText(small.score)} against ${cellText(frontier.score)}`;
  return ` The small model scores ${scores}, which this leaves out: give failureUsd (--failure-usd) to count it.`;
}

function verdictOn(facts: Omit<BreakEven, "verdict">): string {
  const { runs, low, high, savingUsd, searchUsd, failureUsd } = facts;
  if (runs === null) return "The break-even is unknown, because a cost is. Give a price for each model.";
  const count = (amount: Amount): string => (amount === "never" ? amount : countText(amount!, "run"));
  const range = low === null || low === "never" ? "" : ` Its 95% interval is from ${count(low)} to ${count(high)}.`;
  const perRun = `$${cellText(Math.abs(savingUsd!.estimate))} a run${failureUsd ? ", failures included" : ""}`;
  if (runs !== "never")
    return `Saving ${perRun} repays $${cellText(searchUsd)} after ${count(runs)}.${range}${caveatOn(facts)}`;
  if (savingUsd!.estimate > 1e-12) return "It never pays off, because the small model solves nothing.";
  const cause = savingUsd!.estimate < -1e-12 ? `costs an extra ${perRun}` : "saves nothing";
  return `It never pays off, because the small model ${cause}.${range}`;
}

function view(result: BreakEven): Block[] {
  const columns = [
    { key: "agent" },
    { key: "usdPerRun", label: "$ a run" },
    { key: "score", digits: 3 },
    { key: "usdPerSolved", label: "$ a solved instance" },
    { key: "missing" },
  ];
  const rows = (["frontier", "small"] as const).map((agent) => ({ agent, ...result[agent] }));
  const { runs, low, high, searchUsd, savingUsd } = result;
  const payback = {
    columns: [
      { key: "runs" },
      { key: "low" },
      { key: "high" },
      { key: "searchUsd", label: "$ searching" },
      { key: "savingUsd", label: "$ saved a run" },
    ],
    rows: [{ runs, low, high, searchUsd, savingUsd: savingUsd?.estimate }],
  };
  return [{ heading: "Break-even" }, { text: result.verdict }, { table: payback }, { table: { columns, rows } }];
}

/** When switching to the small model has repaid its searches. Sides that share instances are compared on those. */
export function breakEven(options: BreakEvenOptions): BreakEven {
  const failureUsd = checkDollars(options.failureUsd ?? 0, "The price of a failure");
  const searchUsd =
    options.searchUsd === null
      ? null
      : sum([options.searchUsd].flat().map((usd) => checkDollars(usd, "A search's cost")));
  let sides = [sampleCosts(options.frontier, options.frontierPrice), sampleCosts(options.small, options.smallPrice)];
  const costed = sides.every(({ units }) => units.size);
  if (failureUsd && costed) {
    sides = sides.map((side) => keep(side, (_, { score }) => score !== null));
    if (sides.some(({ units }) => !units.size)) throw new UserError("Pricing failures needs scores on both sides.");
  }
  const shared = sides.map((side) =>
    keep(side, (instance) => typeof instance === "string" && sides.every(({ units }) => units.has(instance))),
  );
  const paired = shared[0]!.units.size > 1;
  const [before, after] = (paired ? shared : sides) as [CostSample, CostSample];
  const [frontier, small] = [costSideOf(before), costSideOf(after)];
  const savingUsd = costed ? savingOf(before, after, paired, failureUsd) : null;

  // A model that solves nothing is cheap, but does not do the job.
  const useless = small.score === 0 && !failureUsd;
  const repay = (usd: number | undefined): Amount =>
    usd === undefined || searchUsd === null ? null : useless ? "never" : runsToRepay(searchUsd, usd);
  const hasInterval = sides.some((side) => side.sampled) && sides.every((side) => !side.sampled || side.units.size > 1);
  const facts = {
    runs: repay(savingUsd?.estimate),
    low: hasInterval ? repay(savingUsd?.high) : null,
    high: hasInterval ? repay(savingUsd?.low) : null,
    ...{ savingUsd, searchUsd, failureUsd, frontier, small },
    pairedInstances: paired ? before.units.size : 0,
  };
  const result = { ...facts, verdict: verdictOn(facts) };
  return present(result, () => view(result));
}
