import type { Harness } from "../agent/harness.js";
import type { BreakEven } from "../analysis/break-even.js";
import type { FailureMode, Interval, Strategy } from "../base/terms.js";
import type { Spend } from "../runs/contract.js";
import type { NonInferiority } from "../stats/scores.js";
import type { Trajectory } from "../trajectory/record.js";

/** One harness on one model, measured on the held-out instances. Costs are per instance, in production. */
export interface Arm {
  /** "starting" stands in for "generic" when the search began from a harness of the user's. */
  name: "generic" | "starting" | "one example" | "nearest label" | "adapted" | "frontier" | "frontier adapted";
  model: string;
  harness: string;
  score: Interval;
  costUsd: number | null;
  tokens: number | null;
  seconds: number | null;
  modelCalls: number;
  missing: number;
}

/** One harness that the search tried. */
export interface CandidateRow {
  /** The harness's hash. */
  id: string;
  /** In order of proposal. The starting harness is 0. */
  index: number;
  parents: string[];
  proposer: string;
  reason: string;
  outcome: "start" | "dropped" | "kept" | "chosen";
  /** The mean over the instances that it ran on, none of them held out. */
  score: number | null;
  instances: number;
  tokens: number | null;
  costUsd: number | null;
  seconds: number | null;
  /** What the search had spent once this candidate was judged. */
  spent: Spend;
  /** What it was measured to do, in words. */
  effect: string | null;
  /** Against its first parent, as a unified diff. */
  diff: string;
}

export interface ComponentRow {
  name: string;
  kind: string;
  does: string;
  modes: FailureMode[];
  strategy: Strategy;
  /** The share of held-out episodes in which it acted. */
  acted: number | null;
  /** The score lost by dropping it. Null when not measured. */
  worth: Interval | null;
}

export interface Report {
  verdict: string;
  /** What a reader must know before trusting the verdict. */
  caveats: string[];
  task: string;
  /** How many kinds of instance the task was made from, where it says. */
  templates: number | null;
  /** Of the teacher's tool calls on the training instances. Null without a teacher. */
  diversity: number | null;
  model: string;
  /** Such as "measured on local". */
  source: string;
  method: string;
  proposers: string[];
  teacher: string | null;
  testInstances: number;
  /** How many different harnesses this run has sent to the test split. */
  testLooks: number;
  baselineScore: number;
  /** One pasted worked example. Null when there was no teacher to take it from. */
  exampleScore: number | null;
  adaptedScore: number;
  /** The adapted harness's score on the instances that chose it. */
  validationScore: number | null;
  /** Adapted minus generic, paired by instance. */
  gain: Interval;
  gainOverExample: Interval | null;
  /** Adapted minus the frontier model, with a margin of 5 points. */
  frontier: NonInferiority | null;
  /** All that the run paid: teacher, proposers, search and test. Null when unknown. */
  spentUsd: number | null;
  spent: Spend;
  /** What the budget was expected to buy. */
  plan: string;
  /** Against the frontier model, or else the teacher's cost. Null without either. */
  breakEven: BreakEven | null;
  arms: Arm[];
  candidates: CandidateRow[];
  /** Over validation score, tokens and seconds, by candidate id. */
  pareto: { front: string[]; knee: string | null; hypervolume: number; reference: Record<string, number> };
  components: ComponentRow[];
  harness: Harness;
  harnessDir: string | null;
  /** An arm's held-out trajectories, by default the adapted one's. Left out of the JSON. */
  trajectories(arm?: Arm["name"]): Promise<Trajectory[]>;
}
