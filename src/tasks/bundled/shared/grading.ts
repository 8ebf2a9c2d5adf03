import type { Grade } from "../../../agent/task.js";
import { unique } from "../../../base/lists.js";

/** Some of the score, shared equally among its checks. */
export interface Part {
  weight: number;
  checks: Check[];
}

export interface Check {
  passed: boolean;
  /** What to say when it did not pass. */
  fault: string;
}

const faultsShown = 8;

function feedbackFor(all: string[]): string {
  const faults = unique(all);
  const hidden = faults.length - faultsShown;
  return [...faults.slice(0, faultsShown), ...(hidden > 0 ? [`And ${hidden} more.`] : [])].join(" ") || "Correct.";
}

export function partialCredit(parts: Part[]): Grade {
  const earned = parts.reduce(
    (sum, { weight, checks }) => sum + (weight * checks.filter(({ passed }) => passed).length) / checks.length,
    0,
  );
  return {
    score: earned / parts.reduce((sum, { weight }) => sum + weight, 0),
    feedback: feedbackFor(parts.flatMap(({ checks }) => checks.filter(({ passed }) => !passed).map((c) => c.fault))),
  };
}

export function allOrNothing(faults: string[]): Grade {
  return { score: faults.length ? 0 : 1, feedback: feedbackFor(faults) };
}
