import type { Kind } from "../behaviour.js";
import type { Component, Harness } from "../harness.js";
import { customTool, hook } from "./code.js";
import { context } from "./context.js";
import { reasoning, strictCalls, voting } from "./decoding.js";
import { examples } from "./examples.js";
import { gateFinish, repairCalls, stopRepeats } from "./guards.js";
import { planning, subAgent } from "./helpers.js";
import { instructions, reminder, skill } from "./prompts.js";
import { type Routes, routeFor, router } from "./router.js";
import { actionSpace, toolEdit, toolFilter } from "./tool-set.js";
import { trimResults } from "./trim.js";
import { workflow } from "./workflow.js";

/** In the order that they wrap the model, outermost first, so that a harness's own order rarely matters. */
export const kinds: Record<string, Kind> = {
  router,
  "action-space": actionSpace,
  "tool-filter": toolFilter,
  "tool-edit": toolEdit,
  tool: customTool,
  "sub-agent": subAgent,
  reasoning,
  hook,
  workflow,
  "stop-repeats": stopRepeats,
  "gate-finish": gateFinish,
  instructions,
  examples,
  "trim-results": trimResults,
  skill,
  planning,
  reminder,
  "strict-calls": strictCalls,
  context,
  voting,
  "repair-calls": repairCalls,
};

const order = Object.keys(kinds);

export function kindOf(component: Component): Kind {
  return kinds[component.kind]!;
}

/** The components that apply to a request, in wrapping order. */
export function activeComponents({ components }: Harness, input: string): Component[] {
  const routes = components.find(({ kind }) => kind === "router")?.routes as Routes | undefined;
  const taken = routes && routeFor(routes, input);
  return components
    .filter(({ route }) => route === undefined || route === taken)
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
}
