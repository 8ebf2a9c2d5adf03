import type { Example } from "../../agent/components/examples.js";
import type { Component } from "../../agent/harness.js";
import type { DetectorId } from "../../analysis/failures/index.js";
import { takenByHook } from "../../trajectory/record.js";
import type { Brief } from "../contract.js";
import type { Rules } from "../rules/learn.js";
import { rulesHook } from "../rules/write.js";
import { composites } from "./composites.js";
import { alwaysCalled, fixedExamples, labelsOf, retrievedExamples, usedTools, workflowOf } from "./lessons.js";

/** What has been learned from the successes. */
export interface Learned {
  brief: Brief;
  all: Example[];
  typical(count: number): Example[];
  rules(purity: number): Promise<Rules>;
}

export interface Remedy {
  does: string;
  /** The findings that call for it. Without any, every failure does. */
  signs?: DetectorId[];
  /** What it cannot do without: successes at all, or successes that call tools. */
  needs?: "successes" | "calls";
  /** The components to put in. None means that it does not apply. */
  build(learned: Learned): Component[] | Promise<Component[]>;
}

const plain = (kind: string, fields: object = {}): Component => ({ kind, name: kind, ...fields });

/** A model that cannot yet make a call gains nothing from one edit alone, so the big remedies bring an example along. */
function footing({ brief, all, typical }: Learned): Component[] {
  return brief.parent.components.some(({ kind }) => kind === "examples")
    ? []
    : [usedTools(all), fixedExamples(typical(1))];
}

/** An example that changes voids the prompt cache, which is dear where a hook leaves the model several turns. */
function leavesOneTurn({ parent, trajectories }: Brief): boolean {
  const turns = trajectories.flatMap(({ steps }) =>
    steps.filter((step) => step.role === "agent" && !takenByHook(step)),
  );
  return parent.components.some(({ kind }) => kind === "hook") && turns.length < 2 * trajectories.length;
}

const rulesAt =
  (purity: number) =>
  async (learned: Learned): Promise<Component[]> =>
    learned.all.length < 3 ? [] : [...footing(learned), rulesHook(await learned.rules(purity))];

/** The study's remedies for its failure modes, in the order to try them. None knows anything about one task. */
export const remedies: Remedy[] = [
  { does: "Lets a hook take the steps that always held in successful runs", needs: "calls", build: rulesAt(1) },
  {
    // What a hook leaves to the model mostly turns on a tool's result, which the request does not show.
    does: "Shows the worked example whose tool result is nearest to the latest one",
    needs: "calls",
    build: ({ all, brief }) =>
      all.length > 3 && leavesOneTurn(brief) ? [{ ...retrievedExamples(brief.successes, 1), byResult: true }] : [],
  },
  {
    does: "Offers only the tools that may come next, with two worked examples",
    needs: "calls",
    build: ({ all, typical }) => [usedTools(all), fixedExamples(typical(2)), workflowOf(all)],
  },
  {
    does: "Shows the three nearest worked examples",
    needs: "successes",
    build: ({ all, brief }) =>
      all.length > 3 && all.every(({ calls }) => calls.length === 0) ? [retrievedExamples(brief.successes, 3)] : [],
  },
  { does: "Shows one worked example", needs: "successes", build: ({ typical }) => [fixedExamples(typical(1))] },
  {
    does: "Lists the answers that are possible",
    needs: "successes",
    build: ({ all }) =>
      labelsOf(all).length > 1
        ? [plain("instructions", { name: "labels", text: `Answer with exactly one of: ${labelsOf(all).join("; ")}.` })]
        : [],
  },
  { does: "Repairs calls left in the text", signs: ["call-in-text"], build: () => [plain("repair-calls")] },
  {
    does: "Shows one worked example of each common kind of run",
    needs: "calls",
    build: ({ all, typical }) => [usedTools(all), fixedExamples(typical(3))],
  },
  {
    does: "Lets a hook take the steps that nearly always held in successful runs",
    needs: "calls",
    build: rulesAt(0.8),
  },
  {
    does: "Keeps the prompt inside the window",
    signs: ["overflow"],
    build: ({ brief: { model } }) =>
      model.contextWindow ? [plain("context", { strategy: "T4", window: model.contextWindow })] : [],
  },
  {
    does: "Trims bulky results",
    signs: ["bulky-result", "overflow"],
    build: () => [plain("trim-results", { characters: 2000 })],
  },
  {
    does: "Allows no finish before the calls that every success makes",
    signs: ["missing-steps", "no-calls"],
    needs: "calls",
    build: ({ all }) => (alwaysCalled(all).length > 0 ? [plain("gate-finish", { required: alwaysCalled(all) })] : []),
  },
  {
    does: "Refuses repeated calls",
    signs: ["repeated-call", "re-query", "out-of-steps"],
    build: () => [plain("stop-repeats")],
  },
  {
    does: "Holds arguments to their schema",
    signs: ["bad-arguments", "malformed-reply", "unknown-tool"],
    build: () => [plain("strict-calls")],
  },
  {
    does: "Folds the calls that always go together into single tools",
    needs: "calls",
    async build({ all, typical, rules, brief }) {
      if (all.length < 3 || brief.parent.components.some(({ kind }) => kind === "hook")) return [];
      const { tools, fold } = composites(all, await rules(1), brief.tools);
      return tools.length > 0
        ? [...tools, usedTools(all.map(fold)), fixedExamples(typical(2).map(fold)), workflowOf(all.map(fold))]
        : [];
    },
  },
  {
    does: "Shows the nearest worked example",
    needs: "successes",
    build: ({ all, brief }) => (all.length > 3 ? [retrievedExamples(brief.successes, 1)] : []),
  },
  {
    does: "Shows the six nearest worked examples",
    needs: "successes",
    build: ({ all, brief }) =>
      all.length > 12 && all.every(({ calls }) => calls.length === 0) ? [retrievedExamples(brief.successes, 6)] : [],
  },
  {
    does: "Asks for the answer alone",
    signs: ["answer-format", "cut-off"],
    build: () => [plain("reasoning", { format: "answer-only" })],
  },
  {
    does: "Asks for reasoning before the answer",
    signs: ["wrong-answer"],
    build: () => [plain("reasoning", { format: "step-by-step" })],
  },
  {
    does: "Reminds the model to use its tools",
    signs: ["no-calls", "ignored-error", "ungrounded-argument"],
    build: () => [
      plain("reminder", {
        text: "Work through tool calls, one at a time. Take each argument from the request or from an earlier result.",
      }),
    ],
  },
  { does: "Keeps a plan in view", signs: ["missing-steps", "out-of-steps"], build: () => [plain("planning")] },
  { does: "Votes among three samples", signs: ["wrong-answer"], build: () => [plain("voting", { samples: 3 })] },
];
