import { isObject, type JsonObject } from "../base/json.js";
import type { Call, ToolSpec, Usage } from "../base/terms.js";

export interface ToolCall extends Call {
  /** Absent when the log holds no result. */
  result?: string;
  isError?: boolean;
  /** Calls that a harness's own tool, hook or sub-agent made to serve this one. */
  inner?: ToolCall[];
}

/** One message. Steps are cited by their position in `steps`, counting from 1. */
export interface Step {
  role: "system" | "user" | "agent";
  text: string;
  calls: ToolCall[];
  reasoning?: string;
  usage?: Usage;
  seconds?: number;
  /** The reply hit the output limit. */
  cutOff?: boolean;
  /** Where it differs from the trajectory's. */
  model?: string;
}

export type StopReason = "finished" | "max-steps" | "overflow" | "timeout" | "malformed" | "error";

export const splitNames = ["train", "validation", "test"] as const;
export type SplitName = (typeof splitNames)[number];

/** One episode, from our own runs or from any imported log. An absent field is unknown, which is not zero. */
export interface Trajectory {
  id: string;
  source?: { format: string; path?: string; line?: number };
  task?: string;
  instance?: string;
  trial?: number;
  split?: SplitName;
  model?: string;
  /** The harness's hash or name. */
  harness?: string;
  /** The tools that the agent could call. */
  tools?: ToolSpec[];
  steps: Step[];
  /** For the whole episode. It can exceed the steps' sum. */
  usage: Usage;
  seconds?: number;
  stop?: StopReason;
  /** From 0 to 1. */
  score?: number;
  feedback?: string;
  /** Why there is no score: an outage or a grader's crash, never the agent's failure. */
  missing?: string;
  /** How often each harness component acted, by name. */
  acted?: Record<string, number>;
  /** The first failure of each harness component's code, by name. */
  faults?: Record<string, string>;
  /** Any other fields of the source, to group by. */
  meta?: JsonObject;
}

/** Known by its shape, since a copy has lost the view of the original. */
export function isTrajectory(value: unknown): value is Trajectory {
  if (!isObject(value) || typeof value.id !== "string" || !isObject(value.usage)) return false;
  return Array.isArray(value.steps) && value.steps.every((step) => isObject(step) && Array.isArray(step.calls));
}

export function callsOf(trajectory: Trajectory): ToolCall[] {
  // Several times as fast as flatMap.
  const calls: ToolCall[] = [];
  for (const step of trajectory.steps) for (const call of step.calls) calls.push(call);
  return calls;
}

/** The request that opened the episode. */
export function inputOf(trajectory: Trajectory): string {
  return trajectory.steps.find((step) => step.role === "user")?.text ?? "";
}

/** The agent's last words. */
export function answerOf(trajectory: Trajectory): string {
  return trajectory.steps.findLast((step) => step.role === "agent")?.text ?? "";
}

/** Undefined when there is no score. */
export function succeeded({ score }: { score?: number }): boolean | undefined {
  return score === undefined ? undefined : score >= 1 - 1e-9;
}

const hookMark = "hook:";

/** The `model` of a step that this hook took. */
export function hookModel(name: string): string {
  return hookMark + name;
}

export function takenByHook({ model }: Pick<Step, "model">): boolean {
  return model?.startsWith(hookMark) ?? false;
}

/** False for a row of a results table, whose empty `steps` means "not recorded". */
export function callsAreKnown({ source }: Trajectory): boolean {
  return source?.format !== "results";
}
