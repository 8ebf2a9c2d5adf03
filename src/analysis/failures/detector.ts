import { clip } from "../../base/render.js";
import type { FailureMode } from "../../base/terms.js";
import type { ToolCall, Trajectory } from "../../trajectory/record.js";
import type { Norms } from "./norms.js";

export interface PlacedCall extends ToolCall {
  step: number;
}

/** One trajectory, as the detectors see it. */
export interface Subject {
  trajectory: Trajectory;
  calls: PlacedCall[];
  /** The agent's last step, which findings about the whole episode cite. */
  lastStep: number;
  /** What successful runs of the same job do. */
  norms: Norms;
  /** In tokens. */
  contextWindow?: number;
}

export interface Sign {
  /** Counting from 1. */
  step: number;
  evidence: string;
  /** The tool concerned, where there is one. */
  tool?: string;
}

export interface Detector {
  mode: FailureMode;
  /**
   * What it needs to know of the score. `not-passed` signs are normal in a good run, so a run that passed is spared.
   * `failed` signs rest on the grader, and `unexplained` ones are given only when a failed run shows nothing else.
   */
  when?: "not-passed" | "failed" | "unexplained";
  find(subject: Subject): Sign[];
}

export function quote(text: string): string {
  return `“${clip(text.slice(0, 1000).trim().replace(/\s+/g, " "), 160)}”`;
}

export function signAt({ step, name }: PlacedCall, evidence: string): Sign {
  return { step, tool: name, evidence };
}

/** Many logs have no error flag, and only the result's opening shows it. */
export function isErrorResult({ isError, result = "" }: ToolCall): boolean {
  return isError || /^\s*(error\b[:\s]|traceback \(most|\{\s*"error"\s*:\s*["{t])/i.test(result.slice(0, 60));
}

/** Runs of letters or of digits, so that "#W123" is found in "order w-123". */
export function words(text: string): string[] {
  return text.toLowerCase().match(/[a-z]+|\d+/g) ?? [];
}
