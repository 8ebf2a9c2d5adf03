import { UserError } from "../base/errors.js";
import { clip } from "../base/render.js";
import { callsAreKnown, callsOf, type ToolCall, type Trajectory } from "../trajectory/record.js";

export type Sequence = readonly string[];

/**
 * What counts as a step: the tool's name, or for a shell call the program that it runs. A function names each call, and
 * skips one by returning undefined.
 */
export type StepRule = "tool" | "program" | ((call: ToolCall) => string | undefined);

const shellTool =
  /^(?:.*(?:\.|__))?(?:(?:run|execute|exec|local)_?)?(?:(?:bash|z?sh|shell|powershell|terminal)_?)?(?:command|cmd|session)?$/i;
/** Even a shell-only agent has a way to pause or to stop. */
const ceremony = /^(?:finish|submit|stop|done|think|final_answer|mark_task_complete|task_complete|update_plan)$/i;

function commandOf({ arguments: given }: ToolCall): string {
  if (typeof given === "string") return given;
  const command = given.command ?? given.cmd ?? given.keystrokes ?? given.script ?? given.input;
  return Array.isArray(command) ? command.join(" ") : typeof command === "string" ? command : "";
}

/** What comes before the program: comments, a change of folder, variables, and programs that only start another. */
const preamble =
  /^(?:[\s("']|#.*\n|(?:cd|source|export|set)\s[^;&\n]*(?:&&|[;\n])(?=\s*\S)|\w+=(?:"[^"]*"|'[^']*'|[^\s"'])*\s|(?:sudo|env|time|nohup|timeout\s+\S+|(?:\/\S*\/)?(?:ba|z)?sh\s+-l?c)\s)*/;

function programOf(call: ToolCall): string {
  if (!shellTool.test(call.name)) return call.name;
  const command = commandOf(call).slice(0, 2000).replace(preamble, "");
  return /^[^\s;&|<>)"']*/.exec(command)![0].split("/").at(-1) || call.name;
}

/** A results table records no calls, and an outage cuts them short. Neither says anything of the job. */
export function hasWholeSequence(trajectory: Trajectory): boolean {
  return callsAreKnown(trajectory) && trajectory.missing === undefined;
}

/** The trajectory's calls in order, one name each. */
export function stepSequence(trajectory: Trajectory, step: StepRule = "tool"): string[] {
  const calls = callsOf(trajectory);
  if (step === "tool") return calls.map((call) => call.name);
  if (step === "program") return calls.map(programOf);
  if (typeof step === "function") return calls.flatMap((call) => step(call) ?? []);
  throw new UserError(`Unknown step "${step}". Use "tool", "program" or a function of the call.`);
}

/** The study counts tool names, but for an agent that has only a shell those measure nothing but length. */
export function defaultStep(toolSequences: readonly Sequence[]): "tool" | "program" {
  const names = new Set<string>();
  for (const sequence of toolSequences) for (const name of sequence) names.add(name);
  const working = [...names].filter((name) => !ceremony.test(name));
  return working.length && working.every((name) => shellTool.test(name)) ? "program" : "tool";
}

/** Such as "search → read ×3 → submit", cut short when it is long. */
export function sequenceText(sequence: Sequence): string {
  const starts = [...sequence.keys()].filter((index) => sequence[index] !== sequence[index - 1]);
  const runs = starts.map((start, run) => {
    const length = (starts[run + 1] ?? sequence.length) - start;
    return length > 1 ? `${sequence[start]} ×${length}` : sequence[start];
  });
  return clip(runs.join(" → "), 200) || "(no calls)";
}
