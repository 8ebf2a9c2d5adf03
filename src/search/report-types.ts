import type { Harness } from "../agent/harness.js";
import type { FailureMode, Interval, Strategy } from "../base/terms.js";

/** One harness on one model, measured on the held-out instances. Costs are per instance, in production. */
export interface Arm {
  name: "generic" | "one example" | "adapted" | "frontier" | "frontier adapted";
  model: string;
  harness: string;
  score: Interval;
  costUsd: number | null;
  tokens: number | null;
  seconds: number | null;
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
  spent: { usd: number; minutes: number; tokens: number; calls: number };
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
  task: string;
  model: string;
  testInstances: number;
  baselineScore: number;
  /** One pasted worked example. Null when there was no teacher to take it from. */
  exampleScore: number | null;
  adaptedScore: number;
  /** Adapted minus generic, paired by instance. */
  gain: Interval;
  spentUsd: number | null;
  verdict: string;
  arms: Arm[];
  candidates: CandidateRow[];
  components: ComponentRow[];
  harness: Harness;
}
