import { UserError } from "../base/errors.js";
import { seeded } from "../base/random.js";
import { countText } from "../base/render.js";
import { type Block, type Column, present } from "../base/view.js";
import type { Price } from "../models/contract.js";
import { costOf, priceOf } from "../models/price.js";
import { type LoadOptions, type Paths, readBatches, type Skipped } from "../trajectory/load.js";
import { callsAreKnown, type Trajectory } from "../trajectory/record.js";
import { defaultStep, type Sequence, stepSequence } from "./sequence.js";
import { sequenceDiversity } from "./spread.js";

/** Each total is over the trajectories that state it, and null when none does. */
export type Totals = {
  trajectories: number;
  toolCalls: number | null;
  /** Includes cached tokens. */
  inputTokens: number | null;
  cachedInputTokens: number | null;
  outputTokens: number | null;
  /** As logged, or else at the model's list price. */
  costUsd: number | null;
  costPerTrajectoryUsd: number | null;
  meanScore: number | null;
};

export interface Summary extends Totals {
  /** The study's measure, over tool names. */
  diversity: number | null;
  /** The same over the programs run, for an agent that has only a shell. Null for any other. */
  programDiversity: number | null;
  /** How many trajectories the score, the tokens, the cost and the diversity rest on. */
  basis: { score: number; tokens: number; cost: number; listPrice: number; diversity: number };
  /** Episodes that an outage left without a score. */
  missing: number;
  formats: Record<string, number>;
  /** One row for each model and harness. */
  groups: ({ model: string | null; harness: string | null } & Totals)[];
  tools: { name: string; calls: number; errors: number }[];
  skipped: Skipped[];
}

/** Diversity is measured on a seeded sample past this many trajectories, which bounds the memory. */
const sampleSize = 20_000;

class Sum {
  total = 0;
  count = 0;

  add(value: number | undefined): void {
    if (value === undefined) return;
    this.total += value;
    this.count++;
  }
}

const measures = ["calls", "input", "cached", "output", "cost", "score"] as const;

interface Group extends Record<(typeof measures)[number], Sum> {
  model: string | undefined;
  harness: string | undefined;
  trajectories: number;
  /** Null once looked up and not found. */
  price?: Price | null;
}

function newGroup(model?: string, harness?: string): Group {
  return { model, harness, trajectories: 0, ...Object.fromEntries(measures.map((name) => [name, new Sum()])) } as Group;
}

function merged(groups: Group[]): Group {
  const all = newGroup();
  for (const group of groups) {
    all.trajectories += group.trajectories;
    for (const measure of measures) {
      all[measure].total += group[measure].total;
      all[measure].count += group[measure].count;
    }
  }
  return all;
}

function totalsOf({ trajectories, calls, input, cached, output, cost, score }: Group): Totals {
  const total = ({ total, count }: Sum): number | null => (count ? total : null);
  const mean = ({ total, count }: Sum): number | null => (count ? total / count : null);
  return {
    trajectories,
    toolCalls: trajectories ? total(calls) : 0,
    inputTokens: total(input),
    cachedInputTokens: total(cached),
    outputTokens: total(output),
    costUsd: total(cost),
    costPerTrajectoryUsd: mean(cost),
    meanScore: mean(score),
  };
}

/** Takes trajectories one at a time, and keeps none. */
class Tally {
  private readonly groups = new Map<string | undefined, Group>();
  private readonly formats = new Map<string, number>();
  private readonly tools = new Map<string, Summary["tools"][number]>();
  private readonly sample: { tools: Sequence; programs: Sequence }[] = [];
  private readonly random = seeded("summary");
  private sequences = 0;
  private listPriced = 0;
  private missing = 0;

  add(trajectory: Trajectory): void {
    const { model, harness, usage, score, source } = trajectory;
    const key = harness === undefined ? model : `${model}\0${harness}`;
    const group = this.groups.get(key) ?? newGroup(model, harness);
    if (!group.trajectories++) this.groups.set(key, group);
    group.input.add(usage.inputTokens);
    group.cached.add(usage.cachedInputTokens);
    group.output.add(usage.outputTokens);
    group.cost.add(usage.costUsd ?? this.listCost(trajectory, group));
    group.score.add(score);
    if (trajectory.missing !== undefined) this.missing++;
    if (source) this.formats.set(source.format, (this.formats.get(source.format) ?? 0) + 1);
    if (!callsAreKnown(trajectory)) return;
    group.calls.add(this.countCalls(trajectory));
    // An outage cut its sequence short, which says nothing of the job.
    if (trajectory.missing === undefined) this.offer(trajectory);
  }

  private listCost({ usage }: Trajectory, group: Group): number | undefined {
    if (!group.model || usage.inputTokens === undefined) return undefined;
    if (group.price === undefined) group.price = priceOf(group.model) ?? null;
    const cost = costOf(usage, group.price ?? undefined);
    if (cost !== undefined) this.listPriced++;
    return cost;
  }

  private countCalls({ steps }: Trajectory): number {
    let count = 0;
    for (const { calls } of steps) {
      count += calls.length;
      for (const { name, isError } of calls) {
        const tool = this.tools.get(name) ?? { name, calls: 0, errors: 0 };
        if (!tool.calls++) this.tools.set(name, tool);
        if (isError) tool.errors++;
      }
    }
    return count;
  }

  /** Reservoir sampling: every trajectory so far is equally likely to be in the sample. */
  private offer(trajectory: Trajectory): void {
    const place = this.sequences < sampleSize ? this.sequences : this.random.integer(0, this.sequences);
    this.sequences++;
    if (place >= sampleSize) return;
    const tools = stepSequence(trajectory);
    this.sample[place] = {
      tools,
      programs: defaultStep([tools]) === "program" ? stepSequence(trajectory, "program") : tools,
    };
  }

  summary(skipped: Skipped[]): Summary {
    const groups = [...this.groups.values()];
    const all = merged(groups);
    const sequences = this.sample.map(({ tools }) => tools);
    const sampling = this.sequences > sampleSize ? { exact: false } : {};
    const result: Summary = {
      ...totalsOf(all),
      diversity: sequenceDiversity(sequences, sampling),
      programDiversity:
        defaultStep(sequences) === "program"
          ? sequenceDiversity(
              this.sample.map(({ programs }) => programs),
              sampling,
            )
          : null,
      basis: {
        score: all.score.count,
        tokens: all.input.count,
        cost: all.cost.count,
        listPrice: this.listPriced,
        diversity: sequences.length,
      },
      missing: this.missing,
      formats: Object.fromEntries(this.formats),
      groups: groups.map((group) => ({
        model: group.model ?? null,
        harness: group.harness ?? null,
        ...totalsOf(group),
      })),
      tools: [...this.tools.values()].sort((a, b) => b.calls - a.calls),
      skipped,
    };
    return present(result, () => summaryView(result));
  }
}

/** What these trajectories did and cost, how they scored, and how much they differ. */
export function summary(trajectories: Iterable<Trajectory>): Summary {
  if (typeof trajectories === "string")
    throw new UserError("summary takes loaded trajectories. For a path, use await summarizeLogs(path).");
  const tally = new Tally();
  for (const trajectory of trajectories) tally.add(trajectory);
  return tally.summary([]);
}

/** `summary` straight from files, in memory that does not grow with them. */
export async function summarizeLogs(paths: Paths, options: Omit<LoadOptions, "onSkip"> = {}): Promise<Summary> {
  const tally = new Tally();
  const skipped: Skipped[] = [];
  for await (const batch of readBatches(paths, { ...options, onSkip: (file) => skipped.push(file) })) {
    for (const trajectory of batch) tally.add(trajectory);
  }
  return tally.summary(skipped);
}

const groupColumns: Column[] = [
  { key: "model" },
  { key: "harness" },
  { key: "trajectories" },
  { key: "meanScore", label: "mean score", digits: 3 },
  { key: "toolCalls", label: "tool calls" },
  { key: "inputTokens", label: "input tokens" },
  { key: "outputTokens", label: "output tokens" },
  { key: "costPerTrajectoryUsd", label: "$ each" },
];

function summaryView(result: Summary): Block[] {
  const { trajectories, basis, groups, programDiversity } = result;
  const stated = (value: number | null, count: number, digits = 0): string => {
    if (value === null) return "unknown";
    const text = value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
    return count < trajectories ? `${text} (from ${count} of ${trajectories})` : text;
  };
  const counted = (counts: [string, number][]): string =>
    counts.map(([name, count]) => `${name} (${count})`).join(", ");
  const facts = {
    "tool calls": stated(result.toolCalls, trajectories),
    "input tokens": stated(result.inputTokens, basis.tokens),
    "output tokens": stated(result.outputTokens, basis.tokens),
    "cost in dollars":
      stated(result.costUsd, basis.cost, 4) + (basis.listPrice ? `, ${basis.listPrice} at list prices` : ""),
    "mean score": stated(result.meanScore, basis.score, 3),
    ...(result.missing > 0 && { "lost to outages": result.missing }),
    ...(programDiversity !== null && { "diversity by program": stated(programDiversity, basis.diversity, 3) }),
    "diversity by tool name": stated(result.diversity, basis.diversity, 3),
    formats: counted(Object.entries(result.formats)) || undefined,
    "most called": counted(result.tools.slice(0, 5).map(({ name, calls }) => [name, calls])) || undefined,
  };
  const columns = groupColumns.filter(({ key }) => groups.some((group) => group[key as keyof Totals] !== null));
  const skipped = result.skipped
    .slice(0, 10)
    .map(({ path, reason }) => `Skipped ${reason.includes(path) ? reason : `${path}: ${reason}`}`);
  if (result.skipped.length > skipped.length) skipped.push(`… and ${result.skipped.length - skipped.length} more`);
  return [
    { heading: `Summary of ${countText(trajectories, "trajectory", "trajectories")}` },
    { facts },
    ...(groups.length ? [{ table: { columns, rows: groups } }] : []),
    ...(skipped.length ? [{ code: skipped.join("\n") }] : []),
  ];
}
