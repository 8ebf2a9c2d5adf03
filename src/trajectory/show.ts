import { clip, countText } from "../base/render.js";
import { type Block, type Cell, columnsOf, present, type Table } from "../base/view.js";
import { callsOf, type Step, type ToolCall, type Trajectory } from "./record.js";

const shownSteps = 100;
const shownCharacters = 1000;

function overview(trajectory: Trajectory): Record<string, Cell> {
  const { id, task, instance, trial, split, model, harness, score, stop, missing, seconds, usage, steps } = trajectory;
  const { inputTokens, outputTokens, costUsd } = usage;
  const counts = { steps: steps.length, toolCalls: callsOf(trajectory).length };
  return {
    id,
    task,
    instance,
    trial,
    split,
    model,
    harness,
    score,
    stop,
    missing,
    ...counts,
    inputTokens,
    outputTokens,
    costUsd,
    seconds,
  };
}

function callLines({ name, arguments: input, result, isError, inner = [] }: ToolCall): string[] {
  return [
    `→ ${name}(${clip(typeof input === "string" ? input : JSON.stringify(input), shownCharacters)})`,
    ...inner.flatMap(callLines).map((line) => `  ${line}`),
    ...(result === undefined ? [] : [`${isError ? "✗" : "←"} ${clip(result, shownCharacters)}`]),
  ];
}

function stepText({ role, text, reasoning, calls, cutOff }: Step, index: number): string {
  const thought = reasoning && `(reasoning) ${clip(reasoning, shownCharacters)}`;
  const body = [thought, clip(text, shownCharacters), ...calls.flatMap(callLines)].filter(Boolean).join("\n");
  return `${index + 1}. ${role}${cutOff ? " (cut off)" : ""}\n${body}`.trimEnd().replaceAll("\n", "\n   ");
}

function trajectoryView(trajectory: Trajectory): Block[] {
  const { id, ...facts } = overview(trajectory);
  const steps = trajectory.steps.map(stepText);
  // How an episode ends matters as much as how it starts.
  const hidden = steps.length - shownSteps;
  if (hidden > 0) steps.splice(shownSteps / 2, hidden, `… ${hidden} more steps`);
  return [
    { heading: `Trajectory ${id}` },
    { facts: Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)) },
    ...(trajectory.feedback ? [{ text: `Feedback: ${clip(trajectory.feedback, shownCharacters)}` }] : []),
    ...(steps.length ? [{ code: steps.join("\n\n") }] : []),
  ];
}

function listTable(trajectories: Trajectory[]): Table {
  const rows = trajectories.map(overview);
  const keys = Object.keys(rows[0] ?? {}).filter((key) => rows.some((row) => row[key] !== undefined));
  return { columns: columnsOf(keys), rows };
}

/** The same trajectory, now showing itself as a numbered transcript. */
export function showTrajectory(trajectory: Trajectory): Trajectory {
  return present(trajectory, () => trajectoryView(trajectory));
}

/** The same list, now showing itself as a table, and each of its trajectories as a transcript. */
export function showTrajectories(trajectories: Trajectory[]): Trajectory[] {
  for (const trajectory of trajectories) showTrajectory(trajectory);
  return present(trajectories, () => [
    { heading: countText(trajectories.length, "trajectory", "trajectories") },
    { table: listTable(trajectories) },
  ]);
}
