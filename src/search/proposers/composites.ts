import type { Example } from "../../agent/components/examples.js";
import type { Component } from "../../agent/harness.js";
import { unique } from "../../base/lists.js";
import type { ToolSpec } from "../../base/terms.js";
import type { Rules } from "../rules/learn.js";
import { compositeTool } from "../rules/write.js";

type Calls = Example["calls"];

/** Cuts a run of calls wherever the model has something to fill in. */
function stretches({ calls }: Example, { args }: Rules): Calls[] {
  const settled = (tool: string): boolean =>
    [...(args.get(tool)?.values() ?? [])].every((cases) => cases.length > 0 && !cases.at(-1)!.when);
  const found: Calls[] = [];
  for (const call of calls) {
    if (found.length > 0 && settled(call.name)) found.at(-1)!.push(call);
    else found.push([call]);
  }
  return found;
}

/** One tool for each stretch of calls that the rules settle, and the examples as they look with those tools. */
export function composites(
  examples: Example[],
  rules: Rules,
  specs: ToolSpec[],
): { tools: Component[]; fold(example: Example): Example } {
  const byOpening = Map.groupBy(
    examples.flatMap((example) => stretches(example, rules)),
    ([first]) => first!.name,
  );
  const tools = specs.flatMap((spec) => {
    const follows = unique(
      (byOpening.get(spec.name) ?? []).flatMap((stretch) => stretch.slice(1).map(({ name }) => name)),
    );
    return follows.length > 0 && /^[a-z][a-z0-9_-]*$/.test(spec.name) ? [compositeTool(rules, spec, follows)] : [];
  });
  const asOne = (stretch: Calls): Calls =>
    tools.some(({ name }) => name === stretch[0]!.name)
      ? [{ ...stretch[0]!, result: stretch.map(({ name, result }) => `${name}: ${result}`).join("\n") }]
      : stretch;
  return { tools, fold: (example) => ({ ...example, calls: stretches(example, rules).flatMap(asOne) }) };
}
