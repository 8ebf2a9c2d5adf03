import { tryJson } from "../../base/json.js";
import { answerOf, callsOf, succeeded, type Trajectory } from "../../trajectory/record.js";

/** What a set of successful runs have in common. */
export interface Norms {
  runs: number;
  /** How many of the runs called each tool. */
  tools: Map<string, number>;
  /** The shapes of their answers. */
  shapes: Set<AnswerShape>;
}

export type AnswerShape = "nothing" | "a number" | "JSON" | "a short phrase" | "prose";

/** What detectors know beyond the one trajectory. */
export interface FailureContext {
  normsFor(trajectory: Trajectory): Norms;
  /** The model's window in tokens, against which results count as bulky. */
  contextWindow?: number;
}

export function answerShape(answer: string): AnswerShape {
  const text = answer.trim();
  if (!text) return "nothing";
  if (/^[-+$]?[\d,.]+%?$/.test(text)) return "a number";
  if (/^[[{]/.test(text) && tryJson(text) !== undefined) return "JSON";
  return text.length <= 40 && !/[\n.!?]/.test(text) ? "a short phrase" : "prose";
}

function normsOf(successes: Trajectory[]): Norms {
  const tools = new Map<string, number>();
  for (const trajectory of successes) {
    for (const name of new Set(callsOf(trajectory).map((call) => call.name))) {
      tools.set(name, (tools.get(name) ?? 0) + 1);
    }
  }
  return { runs: successes.length, tools, shapes: new Set(successes.map((run) => answerShape(answerOf(run)))) };
}

/** Fewer runs than this agree by chance. */
export const enoughRuns = 3;

/**
 * Learns from the successful runs among `trajectories`, such as a teacher's. A trajectory is held to those of its
 * task, or to those of its own instance when the task has too few.
 */
export function failureContext(trajectories: Trajectory[], options: { contextWindow?: number } = {}): FailureContext {
  const successes = trajectories.filter(succeeded);
  const learn = (keyOf: (trajectory: Trajectory) => string): ((trajectory: Trajectory) => Norms | undefined) => {
    const norms = new Map([...Map.groupBy(successes, keyOf)].map(([key, runs]) => [key, normsOf(runs)]));
    return (trajectory) => norms.get(keyOf(trajectory));
  };
  const ofTask = learn(({ task }) => task ?? "");
  const ofInstance = learn(({ task, instance, id }) => `${task}\n${instance ?? id}`);
  return {
    ...options,
    normsFor(trajectory: Trajectory): Norms {
      const norms = ofTask(trajectory);
      return norms && norms.runs >= enoughRuns ? norms : (ofInstance(trajectory) ?? normsOf([]));
    },
  };
}
