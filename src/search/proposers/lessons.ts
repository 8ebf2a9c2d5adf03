import type { Example } from "../../agent/components/examples.js";
import { finish } from "../../agent/components/workflow.js";
import type { Component } from "../../agent/harness.js";
import { medoid } from "../../analysis/workflows.js";
import { canonical, isObject } from "../../base/json.js";
import { limits } from "../../base/limits.js";
import { unique } from "../../base/lists.js";
import { answerOf, callsOf, inputOf, type Trajectory } from "../../trajectory/record.js";

const longestResult = 1500;

/** A success as a worked example, without its failed calls and with bulky results cut short. */
export function exampleOf(trajectory: Trajectory): Example {
  const calls = callsOf(trajectory).flatMap(({ name, arguments: args, result = "", isError }) =>
    isObject(args) && !isError
      ? [
          {
            name,
            arguments: args,
            result: result.length > longestResult ? `${result.slice(0, longestResult)}…` : result,
          },
        ]
      : [],
  );
  return { input: inputOf(trajectory), calls, answer: answerOf(trajectory) };
}

/** The medoid first, then one of each other kind of success. Runs differ in kind by their calls and their choices. */
export function typicalRuns(successes: Trajectory[], count: number): Trajectory[] {
  const values = Map.groupBy(
    successes
      .flatMap(callsOf)
      .flatMap(({ name, arguments: args }) =>
        Object.entries(args).map(([key, value]) => ({ slot: `${name} ${key}`, value })),
      ),
    ({ slot }) => slot,
  );
  const isChoice = (slot: string): boolean =>
    unique(values.get(slot)!.map(({ value }) => canonical(value))).length <= 3;
  const kindOf = (run: Trajectory): string =>
    canonical(
      callsOf(run).map(({ name, arguments: args }) => [
        name,
        Object.entries(args).filter(([key]) => isChoice(`${name} ${key}`)),
      ]),
    );
  const first = medoid(successes);
  if (!first) return [];
  const kinds = [...Map.groupBy(successes, kindOf).values()].sort((a, b) => b.length - a.length);
  return unique([first, ...kinds.filter((runs) => !runs.includes(first)).map(([run]) => run!), ...successes]).slice(
    0,
    count,
  );
}

export function fixedExamples(examples: Example[]): Component {
  return { kind: "examples", name: "examples", examples };
}

/** As many successes as fit in a third of a harness. */
export function retrievedExamples(successes: Trajectory[], retrieve: number): Component {
  let size = 0;
  const examples = successes.map(exampleOf).filter((example) => {
    size += JSON.stringify(example).length;
    return size < limits.harnessCharacters / 3;
  });
  return { ...fixedExamples(examples), retrieve };
}

export function usedTools(examples: Example[]): Component {
  return {
    kind: "tool-filter",
    name: "used-tools",
    keep: unique(examples.flatMap(({ calls }) => calls.map(({ name }) => name))),
  };
}

export function workflowOf(examples: Example[]): Component {
  const paths = examples.map(({ calls }) => [...calls.map(({ name }) => name), finish]);
  const moves = paths.flatMap((path) => path.slice(1).map((to, index) => ({ from: path[index]!, to })));
  const after = [...Map.groupBy(moves, ({ from }) => from)].map(([from, own]) => [
    from,
    unique(own.map(({ to }) => to)),
  ]);
  return {
    kind: "workflow",
    name: "workflow",
    first: unique(paths.map((path) => path[0]!)),
    after: Object.fromEntries(after),
  };
}

/** The tools that every success calls. */
export function alwaysCalled(examples: Example[]): string[] {
  const names = examples.map(({ calls }) => calls.map(({ name }) => name));
  return unique(names[0] ?? []).filter((name) => names.every((own) => own.includes(name)));
}

/** The answers, where they are a few short labels that recur. */
export function labelsOf(examples: Example[]): string[] {
  const labels = unique(examples.map(({ answer }) => answer.trim())).sort();
  return labels.length <= Math.min(60, examples.length / 2) && labels.every(({ length }) => length > 0 && length < 60)
    ? labels
    : [];
}
