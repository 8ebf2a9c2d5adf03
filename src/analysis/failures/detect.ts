import type { FailureMode } from "../../base/terms.js";
import { succeeded, type Trajectory } from "../../trajectory/record.js";
import { badArguments, bulkyResults, callsInText, ignoredErrors, needlessTools, unknownTools } from "./calls.js";
import type { Detector, Sign, Subject } from "./detector.js";
import { cutOffReplies, missingSteps, noCalls, stoppedBy, wrongAnswer, wrongFormat } from "./endings.js";
import { ungroundedArguments } from "./grounding.js";
import { type FailureContext, failureContext } from "./norms.js";
import { repeatedCalls, reQueries } from "./repeats.js";

const table = {
  "call-in-text": { mode: "tool-use", find: callsInText },
  "malformed-reply": { mode: "tool-use", find: stoppedBy("malformed", "The server could not parse the reply") },
  "unknown-tool": { mode: "tool-use", find: unknownTools },
  "bad-arguments": { mode: "tool-use", find: badArguments },
  "ungrounded-argument": { mode: "tool-use", find: ungroundedArguments },
  "needless-tool": { mode: "tool-use", when: "not-passed", find: needlessTools },
  "no-calls": { mode: "tool-use", when: "not-passed", find: noCalls },
  "cut-off": { mode: "instruction-following", find: cutOffReplies },
  "answer-format": { mode: "instruction-following", when: "failed", find: wrongFormat },
  overflow: { mode: "long-context", find: stoppedBy("overflow", "The history outgrew the context window") },
  "bulky-result": { mode: "long-context", when: "not-passed", find: bulkyResults },
  "re-query": { mode: "long-context", find: reQueries },
  "repeated-call": { mode: "planning", find: repeatedCalls },
  "ignored-error": { mode: "planning", when: "not-passed", find: ignoredErrors },
  "missing-steps": { mode: "planning", when: "not-passed", find: missingSteps },
  "out-of-steps": { mode: "planning", find: stoppedBy("max-steps", "Ran out of steps before finishing") },
  "out-of-time": { mode: "planning", find: stoppedBy("timeout", "Ran out of time before finishing") },
  "wrong-answer": { mode: "knowledge", when: "unexplained", find: wrongAnswer },
} satisfies Record<string, Detector>;

export type DetectorId = keyof typeof table;
export const detectors: Record<DetectorId, Detector> = table;

export interface Finding extends Sign {
  /** The trajectory's id. */
  trajectory: string;
  mode: FailureMode;
  detector: DetectorId;
  /** How often the detector fired on this tool. `step` and `evidence` are of the first time. */
  count: number;
}

/** Signs of failure in one trajectory, earliest first. An episode lost to an outage has none. */
export function detect(trajectory: Trajectory, context: FailureContext = failureContext([])): Finding[] {
  if (trajectory.missing !== undefined) return [];
  const subject: Subject = {
    trajectory,
    calls: trajectory.steps.flatMap(({ role, calls }, index) =>
      role === "agent" ? calls.map((call) => ({ ...call, step: index + 1 })) : [],
    ),
    lastStep: trajectory.steps.findLastIndex((step) => step.role === "agent") + 1 || trajectory.steps.length || 1,
    norms: context.normsFor(trajectory),
    contextWindow: context.contextWindow,
  };
  const passed = succeeded(trajectory);
  const findings: Finding[] = [];
  for (const [detector, { mode, when, find }] of Object.entries(detectors) as [DetectorId, Detector][]) {
    if (when === "not-passed" ? passed : when && passed !== false) continue;
    if (when === "unexplained" && findings.length) continue;
    for (const signs of Map.groupBy(find(subject), (sign) => sign.tool).values()) {
      findings.push({ trajectory: trajectory.id, ...signs[0]!, mode, detector, count: signs.length });
    }
  }
  return findings.sort((a, b) => a.step - b.step);
}
