import { z } from "zod";
import { kinds } from "../../agent/components/index.js";
import { harnessFiles } from "../../agent/harness-files.js";
import { succeeded, type Trajectory, takenByHook } from "../../trajectory/record.js";
import type { Brief } from "../contract.js";

export const job = `You adapt the harness of a small language model, so that it does a routine job well. A harness is a list of named components around a fixed agent loop.

Read the failed trajectories first, and find the step where each went wrong and why. Then edit the harness so that the difficulty which the instances share is taken off the model. What code can settle, let code settle: a small model copies well and decides badly. The memory says what was tried and what it did, so do not repeat it.

Your edit is raced against the current best harness on other instances. It must cite the failing steps that it addresses, each by its trajectory's id, its step number and a short exact quote from that step or from the feedback. An edit that memorises instances' answers is refused. If you see no general fix, change nothing.`;

export const citationsSchema = z.array(z.object({ trajectory: z.string(), step: z.number().int(), quote: z.string() }));

/** The design space, for proposers and for docs/components.md. */
export function componentReference(): string {
  const sections = Object.entries(kinds).map(([kind, { description, modes, strategy, fields }]) => {
    const names = Object.entries(fields).map(
      ([name, field]) => `\`${name}\`${z.safeParse(field, undefined).success ? " (optional)" : ""}`,
    );
    return `## ${kind}\n\n${description}\n\nFields: ${names.join(", ") || "none"}. Failure modes: ${modes.join(", ")}. Strategy: ${strategy}.`;
  });
  const lead =
    "A harness is a list of components. Each has a `kind`, a lower-case `name` of its own, and the fields below. In a harness folder, `harness.json` lists them, and a component's `text` is the file `NAME.md` and its `code` the file `NAME.js`.";
  return `# Components\n\n${lead}\n\n${sections.join("\n\n")}\n`;
}

function transcript(trajectory: Trajectory, brief: Brief): string {
  const { id, score, stop, feedback, faults, steps } = trajectory;
  const head = [
    `id: ${id}`,
    `score: ${score ?? "not given"}, stop: ${stop ?? "not given"}`,
    ...(feedback ? [`feedback: ${feedback}`] : []),
    ...Object.entries(faults ?? {}).map(([name, fault]) => `the code of ${name} failed: ${fault}`),
    ...brief
      .labels(trajectory)
      .map(
        ({ rater, modes, step, note }) =>
          `label by ${rater}${step ? ` at step ${step}` : ""}: ${modes.join(", ")}. ${note}`,
      ),
  ];
  const body = steps.map(({ role, text, reasoning, calls, model }, index) =>
    [
      `[step ${index + 1}] ${takenByHook({ model }) ? model : role}: ${[reasoning, text].filter(Boolean).join("\n")}`,
      ...calls.map(
        ({ name, arguments: args, result, isError }) =>
          `${name} ${JSON.stringify(args)}\n${isError ? "error" : "result"}: ${result}`,
      ),
    ].join("\n"),
  );
  return [head.join("\n"), ...body].join("\n\n");
}

/** A brief as text files, which the meta-agent pages through and the workspace proposer writes out. */
export function dossier(brief: Brief): Record<string, string> {
  const { instructions, tools, model, parent, memory, trajectories, successes } = brief;
  const toolLines = tools.map(
    ({ name, description, parameters }) => `- ${name}: ${description} ${JSON.stringify(parameters)}`,
  );
  const remembered = memory.map(({ edit, reason, outcome }, index) => `${index + 1}. ${edit} (${reason}) → ${outcome}`);
  const filed = (folder: (run: Trajectory) => string, runs: Trajectory[]): [string, string][] =>
    runs.map((run, index) => [`${folder(run)}/${index + 1}.txt`, transcript(run, brief)]);
  return Object.fromEntries([
    [
      "task.md",
      `Model: ${model.name}\n\nSystem prompt:\n${instructions}\n\nTools:\n${toolLines.join("\n") || "none"}\n`,
    ],
    ["reference.md", componentReference()],
    ["memory.md", remembered.join("\n") || "Nothing has been tried yet."],
    ...Object.entries(harnessFiles(parent)).map(([name, content]) => [`harness/${name}`, content]),
    ...filed((run) => (succeeded(run) ? "passed" : "failed"), trajectories),
    ...filed(() => "successes", successes),
  ]);
}

export const layout =
  "task.md has the task's prompt and tools, reference.md the kinds of component, memory.md the earlier edits, and harness/ the harness. failed/ and passed/ hold its trajectories on training instances, and successes/ holds runs that show how the job is done.";
