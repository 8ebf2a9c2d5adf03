import { currentHost } from "../base/host.js";
import { contentHash } from "../base/json.js";
import type { Model } from "../models/contract.js";
import { answerOf, type Trajectory } from "../trajectory/record.js";
import { perform } from "./assemble.js";
import { genericHarness, type Harness, harnessId, parseHarness } from "./harness.js";
import type { Tool } from "./task.js";

export interface AgentOptions {
  model: Model;
  harness?: Harness;
  /** The task's own system prompt, which the harness adds to. */
  instructions: string;
  input: string;
  tools?: Tool[];
  maxSteps?: number;
  maxOutputTokens?: number;
  signal?: AbortSignal;
}

export interface AgentResult {
  /** Null when the agent was cut short, and `trajectory.stop` or its last reply's `cutOff` then says why. */
  answer: string | null;
  trajectory: Trajectory;
}

/** Runs a harness on one request with the caller's own tools, by the same loop that was measured. */
export async function runAgent(options: AgentOptions): Promise<AgentResult> {
  const harness = parseHarness(options.harness ?? genericHarness);
  const names = { model: options.model.name, harness: harnessId(harness) };
  const trajectory: Trajectory = { id: contentHash([names, options.input]), ...names, steps: [], usage: {} };
  await perform({ ...options, harness, tools: options.tools ?? [], signal: currentHost(options).signal }, trajectory);
  const whole = trajectory.stop === "finished" && !trajectory.steps.findLast(({ usage }) => usage)?.cutOff;
  return { answer: whole ? answerOf(trajectory) : null, trajectory };
}
