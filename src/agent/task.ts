import type { Json, JsonObject } from "../base/json.js";
import type { ToolSpec } from "../base/terms.js";
import type { Model } from "../models/contract.js";
import type { SplitName } from "../trajectory/record.js";

export const defaultOutputTokens = 4096;

export interface Instance<Data = unknown> {
  /** Unique within the task. */
  id: string;
  /** The request that the agent is given. */
  input: string;
  /** Plain data for the environment and the grader. It may hold the answer, so no agent or proposer sees it. */
  data: Data;
  /** The user's own split. Without one, a seeded split decides. */
  split?: SplitName;
}

export interface Tool extends ToolSpec {
  /**
   * Gets arguments that fit `parameters`. What it throws goes to the agent as an error result, except that an `Outage`
   * makes the episode missing data. A result that is not a string is sent as JSON.
   */
  run(args: JsonObject, signal?: AbortSignal): Json | Promise<Json>;
  /** Marks the shell and the predefined file tools, between which the `action-space` component chooses. */
  group?: "shell" | "files";
}

export interface Grade {
  /** From 0 to 1. */
  score: number;
  /** What was wrong. */
  feedback: string;
}

/** One episode's own world. */
export interface Environment {
  tools: Tool[];
  /** Gets the agent's last message. If it throws, the episode is missing data. */
  grade(answer: string): Grade | Promise<Grade>;
  close?(): void | Promise<void>;
}

export interface EpisodeContext {
  signal?: AbortSignal;
  /** Puts a judge's calls in the run's journal and budget. */
  meter(model: Model): Model;
}

/** Calls a tool as the agent would, and gives the text that the agent would see. Throws on an error result. */
export type CallTool = (name: string, args?: JsonObject) => Promise<string>;

export interface Task<Data = unknown> {
  name: string;
  /** All that decides its behaviour besides the instances. A run folder refuses other settings. */
  settings: JsonObject;
  /** The generic harness's system prompt: short and competent. */
  instructions: string;
  instances: Instance<Data>[];
  /** Model turns allowed in an episode. The default is 30. */
  maxSteps?: number;
  /** Tokens allowed in one reply. The default is 4,096. */
  maxOutputTokens?: number;
  start(instance: Instance<Data>, context: EpisodeContext): Environment | Promise<Environment>;
  /** A reference solver that works through the agent's own tools, and returns its last message. */
  solve?(instance: Instance<Data>, call: CallTool): Promise<string>;
}
