import { hookMoments } from "../agent/components/code.js";
import { finish } from "../agent/components/workflow.js";
import { type Component, type Harness, parseHarness } from "../agent/harness.js";
import { messageOf } from "../base/errors.js";
import { definedFunctions } from "../sandbox/quickjs.js";
import { answerOf, callsOf, inputOf, succeeded, type Trajectory } from "../trajectory/record.js";
import type { Brief, Citation, Proposal } from "./contract.js";
import { newComponents, removedNames } from "./edits.js";

type Known = Pick<Brief, "parent" | "tools" | "trajectories" | "successes">;

/** Words and numbers alone, so that a quote survives other spacing, case or JSON escapes. */
function wordsOf(text: string): string[] {
  return (
    text
      .toLowerCase()
      .replace(/\\[nt]/g, " ")
      .match(/[\p{L}\p{N}]+(?:[-_.][\p{L}\p{N}]+)*/gu) ?? []
  );
}

function citationFault(
  { trajectory: id, step: number, quote }: Citation,
  trajectories: Trajectory[],
): string | undefined {
  const trajectory = trajectories.find((one) => one.id === id);
  if (!trajectory || succeeded(trajectory) !== false) return `${id} is not one of the parent's failed trajectories`;
  const step = trajectory.steps[number - 1];
  if (!step) return `${id} has no step ${number}`;
  const calls = step.calls.flatMap(({ name, arguments: args, result }) => [name, JSON.stringify(args), result]);
  const source = wordsOf([step.text, ...calls, trajectory.feedback, trajectory.stop].join(" ")).join(" ");
  const quoted = wordsOf(quote).join(" ");
  return quoted && source.includes(quoted)
    ? undefined
    : `"${quote}" is not in step ${number} of ${id}, nor in its feedback`;
}

function toolsNamedBy({ kind, keep, required, tools, tool, first, after }: Component): unknown[] {
  if (kind === "workflow") return [first, Object.entries(after ?? {})].flat(3);
  return [keep, required, tools, tool].flat().filter((name) => name !== undefined);
}

async function componentFault(component: Component, harness: Harness, { tools }: Known): Promise<string | undefined> {
  const own = harness.components.flatMap(({ name, rename }) => [name, rename]);
  const known: unknown[] = [...tools.map(({ name }) => name), ...own, finish, "update_plan", "recall"];
  const unknown = toolsNamedBy(component).find((name) => !known.includes(name));
  if (unknown) return `${component.name} names the tool "${unknown}", which the task does not have`;
  if (typeof component.code !== "string") return undefined;
  const entries = component.kind === "tool" ? ["run"] : hookMoments;
  try {
    const defined = await definedFunctions(component.code, entries);
    return defined.length > 0 ? undefined : `the code of ${component.name} must define ${entries.join(" or ")}`;
  } catch (error) {
    return `the code of ${component.name} does not load: ${messageOf(error)}`;
  }
}

/**
 * Counts the training instances that the prose or code looks up: a word of that request alone stands within a few
 * words of something particular to its right answer. Worked examples are meant to hold answers, and are not read.
 */
function memorised(added: Component[], { successes, trajectories }: Known): number {
  const written = wordsOf(
    added
      .filter(({ kind }) => kind !== "examples")
      .map(({ text, code, description }) => [text, code, description].join(" "))
      .join(" "),
  );
  const places = Map.groupBy(written.keys(), (index) => written[index]);
  const instances = [...Map.groupBy([...successes, ...trajectories], inputOf)].map(([input, runs]) => {
    const taught = runs.map((run) =>
      succeeded(run) === false
        ? run.feedback
        : `${answerOf(run)} ${JSON.stringify(callsOf(run).map((call) => call.arguments))}`,
    );
    return { asked: new Set(wordsOf(input)), answered: new Set(wordsOf(taught.join(" "))) };
  });
  const [askedIn, answeredIn] = (["asked", "answered"] as const).map((side) =>
    Map.groupBy(
      instances.flatMap((one) => [...one[side]]),
      (word) => word,
    ),
  );
  return instances.filter(({ asked, answered }) => {
    const tells = (word: string): boolean =>
      answered.has(word) && !asked.has(word) && answeredIn!.get(word)!.length < 0.8 * instances.length;
    const keys = [...asked].filter((word) => askedIn!.get(word)!.length === 1);
    return keys.some((key) => places.get(key)?.some((at) => written.slice(at + 1, at + 7).some(tells)));
  }).length;
}

/** Why a proposal is refused before any episode is spent on it. */
export async function proposalFault(
  { harness: given, citations }: Proposal,
  known: Known,
): Promise<string | undefined> {
  let harness: Harness;
  try {
    harness = parseHarness(given);
  } catch (error) {
    return messageOf(error);
  }
  const added = newComponents(known.parent, harness);
  if (added.length + removedNames(known.parent, harness).length === 0) return "It changes nothing.";
  if (citations.length === 0) return "It cites no failing step.";
  const badCitation = citations.map((citation) => citationFault(citation, known.trajectories)).find(Boolean);
  if (badCitation) return `A citation does not hold: ${badCitation}.`;
  for (const component of added) {
    const fault = await componentFault(component, harness, known);
    if (fault) return `It cannot run: ${fault}.`;
  }
  const count = memorised(added, known);
  const refused = count >= Math.max(3, 0.1 * known.successes.length);
  return refused
    ? `It memorises the answers of ${count} training instances. State the general rule instead.`
    : undefined;
}
