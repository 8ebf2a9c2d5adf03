import type { JsonObject } from "./json.js";

/** Token counts and dollars. An absent field is unknown, which is not zero. */
export interface Usage {
  /** Includes cached tokens, read or written. */
  inputTokens?: number;
  cachedInputTokens?: number;
  cacheWriteTokens?: number;
  /** Includes reasoning tokens. */
  outputTokens?: number;
  reasoningTokens?: number;
  costUsd?: number;
}

/** Adds up each field over the records that state it. */
export function totalUsage(usages: Iterable<Usage | undefined>): Usage {
  const total: Usage = {};
  for (const usage of usages) {
    for (const field in usage) {
      const amount = usage[field as keyof Usage];
      if (amount !== undefined) total[field as keyof Usage] = (total[field as keyof Usage] ?? 0) + amount;
    }
  }
  return total;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema of the arguments object. */
  parameters: JsonObject;
}

export interface Call {
  id: string;
  name: string;
  /** The raw text, when it was not a JSON object. */
  arguments: JsonObject | string;
}

/** An estimate with its 95% interval. */
export interface Interval {
  estimate: number;
  low: number;
  high: number;
}

/** The failure modes and adaptation strategies of Yang et al., arXiv:2607.08938. */
export const failureModes = ["tool-use", "instruction-following", "knowledge", "long-context", "planning"] as const;
export type FailureMode = (typeof failureModes)[number];

export const strategies = [
  "add-context",
  "manage-context",
  "create-tools",
  "manage-tools",
  "hooks",
  "sub-agents",
] as const;
export type Strategy = (typeof strategies)[number];
