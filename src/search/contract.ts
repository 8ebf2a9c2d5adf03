import type { Harness } from "../agent/harness.js";
import type { TracedLabel } from "../analysis/failures/index.js";
import type { JsonObject } from "../base/json.js";
import type { Random } from "../base/random.js";
import type { ToolSpec } from "../base/terms.js";
import type { Model } from "../models/contract.js";
import type { Trajectory } from "../trajectory/record.js";

/** Points at a step of a failed trajectory. The search checks that `quote` stands in that step, or in the feedback. */
export interface Citation {
  trajectory: string;
  /** Counting from 1. */
  step: number;
  quote: string;
}

export interface Proposal {
  /** The whole new harness. */
  harness: Harness;
  reason: string;
  citations: Citation[];
}

/** One earlier edit. Only its mean effect is told, so that nothing of a validation instance reaches a proposer. */
export interface Memory {
  /** The harness that the edit gave. */
  harness: Harness;
  edit: string;
  reason: string;
  outcome: string;
  score: number | null;
}

/** All that a proposer may see. Its trajectories are of training instances only. */
export interface Brief {
  /** The task's own system prompt. */
  instructions: string;
  tools: ToolSpec[];
  model: Pick<Model, "name" | "contextWindow">;
  parent: Harness;
  /** The parent's own, with the grader's feedback. Some have failed. */
  trajectories: Trajectory[];
  /** The teacher's and the model's own, at most one for each instance. */
  successes: Trajectory[];
  memory: Memory[];
  /** People's labels and notes on a trajectory. */
  labels(trajectory: Trajectory): TracedLabel[];
  /** Names this request for proposals, and is the same when the search is resumed. */
  key: string;
  random: Random;
  /** Why a proposal would be refused, so that it can be repaired first. */
  check(proposal: Proposal): Promise<string | undefined>;
  /** Puts a model's calls in the run's journal and budget. */
  meter(model: Model): Model;
  /** Journals proposals that came from outside, so that a resumed search does not ask for them again. */
  once(propose: () => Promise<Proposal[]>): Promise<Proposal[]>;
  /** The run's folder, if it has one. */
  dir?: string;
  signal: AbortSignal;
}

export interface Proposer {
  /** As the report names it. */
  name: string;
  /** All that decides its proposals. A run folder refuses other settings. */
  settings?: JsonObject;
  /**
   * Its proposals are few, large and overlapping, so each is raced against the leader on its own. Other proposers' edits
   * are taken to add up, and are screened together on shared episodes.
   */
  bold?: boolean;
  /** None means "no change". */
  propose(brief: Brief): Promise<Proposal[]>;
}
