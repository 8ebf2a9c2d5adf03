import { isErrorResult } from "../analysis/failures/detector.js";
import { earlierTwins } from "../analysis/failures/repeats.js";
import { remembered } from "../base/cache.js";
import { unique } from "../base/lists.js";
import type { ToolCall, Trajectory } from "../trajectory/record.js";
import { type Item, isEdit, soleGroup, titleOf } from "./items.js";
import type { CallView, ItemView, StepView } from "./protocol.js";
import { type Search, stepMentions } from "./search.js";

/** The page gets a long trajectory in stretches of this many steps. */
const stretch = 50;

/** For each call that repeats another, the earlier one's step. */
const repeatsIn = remembered((trajectory: Trajectory): Map<ToolCall, number> => {
  const placed = trajectory.steps.flatMap(({ calls }, index) => calls.map((call) => ({ call, step: index + 1 })));
  const twins = earlierTwins(placed.map(({ call }) => call));
  return new Map(twins.flatMap((twin, at) => (twin === undefined ? [] : [[placed[at]!.call, placed[twin]!.step]])));
});

function argumentsText({ arguments: given }: ToolCall): string {
  if (typeof given === "string") return given;
  // A text of several lines, such as a script, is easier to read without its escapes.
  const shown = (value: unknown): string =>
    typeof value === "string" && value.includes("\n") ? `\n${value}\n` : JSON.stringify(value);
  return Object.entries(given)
    .map(([name, value]) => `${name}: ${shown(value)}`)
    .join("  ")
    .trimEnd();
}

export function stepView(trajectory: Trajectory, number: number): StepView {
  const { role, text, reasoning, cutOff, calls } = trajectory.steps[number - 1]!;
  const callView = (call: ToolCall): CallView => ({
    name: call.name,
    arguments: argumentsText(call),
    result: call.result,
    isError: isErrorResult(call),
    repeats: repeatsIn(trajectory).get(call),
    inner: call.inner?.map(callView),
  });
  return { number, role, text: text.trim(), reasoning, cutOff, calls: calls.map(callView) };
}

export function stepsAround(trajectory: Trajectory, step: number): StepView[] {
  const skipped = Math.floor((step - 1) / stretch) * stretch;
  return trajectory.steps.slice(skipped, skipped + stretch).map((_, at) => stepView(trajectory, skipped + at + 1));
}

function marksOf(trajectory: Trajectory, search?: Search): ItemView["marks"] {
  const repeats = repeatsIn(trajectory);
  return trajectory.steps.flatMap((step, index): ItemView["marks"] => {
    const { calls, cutOff } = step;
    if (search && stepMentions(step, search)) return [{ step: index + 1, kind: "match" }];
    if (cutOff || calls.some(isErrorResult)) return [{ step: index + 1, kind: "error" }];
    return calls.some((call) => repeats.has(call)) ? [{ step: index + 1, kind: "repeat" }] : [];
  });
}

export function itemView(item: Item, rest: Pick<ItemView, "own" | "hints" | "hasSuccess">, search?: Search): ItemView {
  const named = { key: item.key, name: titleOf(item), ...rest };
  if (isEdit(item)) {
    const { proposer, outcome, reason, diff } = item.edit;
    const facts = [`proposed by ${proposer}`, outcome];
    return { ...named, facts, feedback: reason, diff, stepCount: 0, start: 0, steps: [], marks: [] };
  }
  const { trajectory, copies, groups } = item;
  const { task, instance, model, steps, stop, score, feedback } = trajectory;
  const facts = [
    task,
    named.name === item.name ? instance !== undefined && `instance ${instance}` : item.name,
    model,
    ...groups.filter((group) => group !== soleGroup),
    `${steps.length} steps`,
    stop !== "finished" && stop,
    copies.length > 1 && `${copies.length} identical runs`,
  ];
  const marks = marksOf(trajectory, search);
  const cited = [marks.find(({ kind }) => kind === "match"), rest.own, ...rest.hints].find((one) => one?.step)?.step;
  const start = Math.min(steps.length, cited ?? (steps.findIndex(({ role }) => role !== "system") + 1 || 1));
  return {
    ...named,
    facts: unique(facts.filter((fact) => typeof fact === "string")),
    score,
    feedback,
    stepCount: steps.length,
    start,
    steps: stepsAround(trajectory, start),
    marks,
  };
}
