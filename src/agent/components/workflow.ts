import { z } from "zod";
import { defineKind, type Prompt, refusal } from "../behaviour.js";
import { toolName } from "./fields.js";

/** Stands among tool names for replying in text. */
export const finish = "(finish)";

/** Narrows a turn to some tools, within any narrowing already made. Choices that leave nothing change nothing. */
export function narrowed(prompt: Prompt, choices: string[]): Prompt {
  const offered = prompt.allowedTools ?? prompt.tools.map(({ name }) => name);
  const allowedTools = offered.filter((name) => choices.includes(name));
  const mayFinish = choices.includes(finish) && !prompt.requireCall;
  if (allowedTools.length === 0 && !mayFinish) return prompt;
  return { ...prompt, allowedTools, ...(!mayFinish && { requireCall: true }) };
}

export const workflow = defineKind({
  description: `Offers only the tools that may come next. \`first\` lists those that may open the episode, and \`after\` maps each tool to those that may follow it. "${finish}" in a list allows the final answer. A call that failed may be tried again, and a tool that \`after\` does not name may be followed by any.`,
  modes: ["planning", "tool-use"],
  strategy: "manage-tools",
  fields: { first: z.array(toolName).min(1), after: z.record(toolName, z.array(toolName).min(1)) },
  summary: ({ after }) => `offers only the tools that may come next, among ${Object.keys(after).length}`,
  start({ first, after }, scene) {
    const table = new Map(Object.entries(after));
    const choices = (): string[] | undefined => {
      const last = scene.calls.findLast(({ isError }) => !isError);
      return last ? table.get(last.name) : first;
    };
    const strays = new Map<string, string>();
    return {
      async chat(prompt, next) {
        const open = choices();
        const shown = open ? narrowed(prompt, open) : prompt;
        if (shown === prompt) return next(prompt);
        scene.acted();
        const reply = await next(shown);
        // Not every server holds the model to the tools that it was offered.
        const allowed = shown.allowedTools!;
        const advice = allowed.length ? `Not now. Call ${allowed.join(" or ")}.` : "Give your final answer now.";
        for (const { id, name } of reply.calls) if (!allowed.includes(name)) strays.set(id, advice);
        return reply;
      },
      async call(call, next) {
        const advice = strays.get(call.id);
        strays.delete(call.id);
        return advice ? refusal(call, advice) : next(call);
      },
    };
  },
});
