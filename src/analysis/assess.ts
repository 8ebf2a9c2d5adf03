import { max, sum } from "simple-statistics";
import { UserError } from "../base/errors.js";
import { maxBy } from "../base/lists.js";
import type { Interval } from "../base/terms.js";
import { type Block, columnsOf, present } from "../base/view.js";
import type { Price } from "../models/contract.js";
import { intervalText } from "../stats/show.js";
import type { Trajectory } from "../trajectory/record.js";
import { type BreakEven, breakEven } from "./break-even.js";
import { checkDollars, costSideOf, sampleCosts } from "./costs.js";
import { type Diversity, diversity } from "./diversity.js";
import { checkLoaded, type GroupBy, namedGroups, varyingFields } from "./fields.js";
import type { StepRule } from "./sequence.js";

interface Outcome {
  score: { estimate: number };
  recordedUsd: number;
}

/** Earlier adaptations to judge by, as `loadStudy()` gives them. */
export interface Evidence {
  diversity: Record<string, number>;
  pairs: readonly { task: string; frontier: Outcome; adapted: Outcome }[];
  models: readonly { size: string; input_usd_per_million: number; output_usd_per_million: number }[];
}

export interface AssessOptions {
  /** How many runs of the job are still to come. */
  runs?: number;
  /** What adapting will cost. Defaults to the study's three searches of $20. */
  searchUsd?: number | readonly number[];
  /** Dollars a run today, in place of what the logs say. */
  costUsd?: number;
  /** Defaults to that of the dearest small model in the evidence. */
  smallPrice?: Price;
  /** What tells jobs apart. Defaults to whichever of task, model and harness varies. */
  by?: GroupBy<Trajectory>;
  step?: StepRule;
}

export interface JobAssessment {
  job: string;
  /** "go" means that a search is worth its price. Only that search's held-out test can show that it worked. */
  verdict: "go" | "unclear" | "no-go";
  reasons: string[];
  diversity: Diversity;
  breakEven: BreakEven;
}

export interface Assessment {
  /** The jobs' common verdict, or "mixed". */
  verdict: JobAssessment["verdict"] | "mixed";
  jobs: JobAssessment[];
  /** What the verdict rests on. */
  basis: string;
}

type Judgement = Pick<JobAssessment, "verdict"> & { reason: string };

/** A small model took a task over when it reached this share of the frontier model's score. */
const takeOver = 0.9;
/** With fewer trajectories to a value, a field names instances rather than jobs. */
const fewestPerJob = 5;

function judgeDiversity({ diversity: estimate, low, high }: Diversity, evidence: Evidence): Judgement {
  if (estimate === null)
    return { verdict: "unclear", reason: "Diversity is unknown: it needs two runs with their calls." };
  const tasks = [...Map.groupBy(evidence.pairs, ({ task }) => task)].map(([task, pairs]) => ({
    level: evidence.diversity[task]!,
    takenOver: pairs.some(({ adapted, frontier }) => adapted.score.estimate >= takeOver * frontier.score.estimate),
  }));
  const safe = tasks.filter(({ level }) => tasks.every((other) => other.level > level || other.takenOver));
  const [safeLevel, topLevel] = [max([0, ...safe.map(({ level }) => level)]), max(tasks.map(({ level }) => level))];
  const measured = `Diversity is ${intervalText({ estimate, low, high } as Interval, 2)}.`;
  const record = `Some small model reached ${100 * takeOver}% of the frontier's score on all ${safe.length} of the study's tasks up to ${safeLevel.toFixed(2)}`;
  if (high! <= safeLevel) return { verdict: "go", reason: `${measured} ${record}.` };
  if (low! > topLevel) {
    const remedy = "Split the job by workflow, and assess each part.";
    return { verdict: "no-go", reason: `${measured} No task in the study was above ${topLevel.toFixed(2)}. ${remedy}` };
  }
  const rest = tasks.filter((task) => !safe.includes(task));
  const above = `and on ${rest.filter(({ takenOver }) => takenOver).length} of the ${rest.length} above that`;
  const remedy = estimate <= safeLevel ? "More instances would narrow the interval." : "Try a small search first.";
  return { verdict: "unclear", reason: `${measured} ${record}, ${above}. ${remedy}` };
}

function judgePayback({ runs, low, high, verdict: reason }: BreakEven, planned: number | undefined): Judgement {
  if (runs === null) {
    return { verdict: "unclear", reason: "The logs do not say what a run costs. Give costUsd (--cost-usd)." };
  }
  const isRepaid = (needed: number | "never"): boolean => needed !== "never" && needed <= (planned ?? Infinity);
  const verdict = isRepaid(high ?? runs) ? "go" : isRepaid(low ?? runs) ? "unclear" : "no-go";
  return { verdict, reason: planned === undefined ? reason : `${reason} You plan ${planned} runs.` };
}

/** The evidence lists no price for cached tokens, so by default the small model gets no discount on them. */
function paybackOf(
  logs: Trajectory[],
  evidence: Evidence,
  options: AssessOptions,
): { payback: BreakEven; assumption: string } {
  const dearest = maxBy(
    evidence.models.filter(({ size }) => size === "small"),
    (model) => model.input_usd_per_million + model.output_usd_per_million,
  )!;
  const smallPrice = options.smallPrice ?? {
    input: dearest.input_usd_per_million,
    output: dearest.output_usd_per_million,
  };
  const searchUsd = options.searchUsd ?? [20, 20, 20];
  // The small model's score is not known yet, so the logged scores must not stand in for it.
  const runs = logs.map((run) => ({ ...run, score: undefined }));
  const frontier = options.costUsd === undefined ? runs : checkDollars(options.costUsd, "The cost of a run");
  if (sampleCosts(runs, smallPrice).units.size) {
    const assumption =
      "perHour" in smallPrice
        ? `The small model is taken to need the logged time, at $${smallPrice.perHour} an hour.`
        : `The small model is taken to need the logged tokens, at $${smallPrice.input} and $${smallPrice.output} a million in and out.`;
    return { payback: breakEven({ searchUsd, frontier, small: runs, smallPrice }), assumption };
  }
  if (options.smallPrice) {
    const amount = "perHour" in smallPrice ? "times" : "token counts";
    throw new UserError(`The logs have no ${amount} to apply the small model's price to. Leave that price out.`);
  }

  const paid = (side: "adapted" | "frontier"): number => sum(evidence.pairs.map((pair) => pair[side].recordedUsd));
  const today = costSideOf(sampleCosts(frontier)).usdPerRun;
  const share = paid("adapted") / paid("frontier");
  return {
    payback: breakEven({ searchUsd, frontier, small: today && today * share }),
    assumption: `For want of token counts, the small model is taken to cost ${(100 * share).toFixed(0)}% as much, as in the study.`,
  };
}

function view({ verdict, jobs, basis }: Assessment): Block[] {
  const rows = jobs.map(({ job, verdict, diversity: { diversity, low, high, trajectories }, breakEven }) => {
    const { frontier, small, runs } = breakEven;
    return {
      job,
      verdict,
      trajectories,
      diversity,
      low,
      high,
      usdToday: frontier.usdPerRun,
      usdSmall: small.usdPerRun,
      runs,
    };
  });
  const columns = [
    ...columnsOf(["job", "verdict", "trajectories"]),
    ...columnsOf(["diversity", "low", "high"], 2),
    { key: "usdToday", label: "$ today" },
    { key: "usdSmall", label: "$ small" },
    { key: "runs", label: "break-even runs" },
  ];
  const explained = jobs.length > 8 ? [] : jobs;
  return [
    { heading: `Is adapting a small model worth a try? ${verdict.toUpperCase()}` },
    { table: { columns, rows } },
    ...explained.map(({ job, reasons }) => ({ text: `${jobs.length > 1 ? `${job}: ` : ""}${reasons.join(" ")}` })),
    { text: basis },
  ];
}

/** From an agent's logs, and before spending anything: is the job routine enough, and costly enough, to adapt for? */
export function assess(logs: readonly Trajectory[], evidence: Evidence, options: AssessOptions = {}): Assessment {
  checkLoaded(logs);
  if (!logs.length) throw new UserError("There are no trajectories to assess.");
  if (!evidence?.pairs?.length) throw new UserError("Give assess its evidence, as in assess(logs, await loadStudy()).");
  if (!((options.runs ?? 0) >= 0)) throw new UserError("The number of runs to come is 0 or more.");
  const by =
    options.by ??
    varyingFields(logs, ["task", "model", "harness"]).filter(
      (field) => namedGroups(logs, field).size * fewestPerJob <= logs.length,
    );
  const jobs = [...namedGroups(logs, by)].map(([job, members]): JobAssessment => {
    const measured = diversity(members, { step: options.step });
    const { payback, assumption } = paybackOf(members, evidence, options);
    const routine: Judgement =
      measured.meanSteps === 0
        ? { verdict: "unclear", reason: "The agent calls no tools, so diversity says nothing of this job." }
        : judgeDiversity(measured, evidence);
    const judgements = [routine, judgePayback(payback, options.runs)];
    const verdict = (["no-go", "unclear", "go"] as const).find((one) =>
      judgements.some(({ verdict }) => verdict === one),
    )!;
    const reasons = [...judgements.map(({ reason }) => reason), ...(payback.runs === null ? [] : [assumption])];
    return { job, verdict, reasons, diversity: measured, breakEven: payback };
  });
  const basis =
    `This is a rule of thumb from the ${Object.keys(evidence.diversity).length} tasks of one study (Yang et al., ` +
    "arXiv:2607.08938), not a measurement of a small model on your job. The saving assumes that the small model " +
    "does the job as well. Only a held-out test can show that.";
  const verdict = jobs.every((job) => job.verdict === jobs[0]!.verdict) ? jobs[0]!.verdict : "mixed";
  const result: Assessment = { verdict, jobs, basis };
  return present(result, () => view(result));
}
