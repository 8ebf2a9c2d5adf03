import { z } from "zod";
import { clip } from "../../base/render.js";
import { appendTo, defineKind, paragraphs } from "../behaviour.js";
import { prose, toolName } from "./fields.js";
import { offers, parameters } from "./tool-set.js";

export const planning = defineKind({
  description:
    "Adds the tool `update_plan`, which keeps a to-do list. The current list ends each prompt, and does not pile up in the history.",
  modes: ["planning"],
  strategy: "create-tools",
  fields: {},
  summary: () => "keeps a to-do list in view",
  start(_, scene) {
    let plan = "";
    const steps = { type: "array", items: { type: "string" } };
    return {
      ...offers({
        name: "update_plan",
        description: "Replace your to-do list: the steps that are done, and those still to do.",
        parameters: parameters({ done: steps, todo: steps }),
        run({ done, todo }) {
          scene.acted();
          const lines = [
            ...(done as string[]).map((step) => `[x] ${step}`),
            ...(todo as string[]).map((step) => `[ ] ${step}`),
          ];
          plan = `Your plan:\n${lines.join("\n")}`;
          return "Plan saved.";
        },
      }),
      chat(prompt, next) {
        const system = paragraphs(prompt.system, "Write a plan with update_plan first, and keep it up to date.");
        // Old lists are emptied where they were written, so that only the current one costs tokens.
        const history = prompt.history.map((message) =>
          message.role === "assistant" && message.calls
            ? {
                ...message,
                calls: message.calls.map((call) =>
                  call.name === "update_plan"
                    ? { ...call, arguments: { done: [], todo: ["(see your plan below)"] } }
                    : call,
                ),
              }
            : message,
        );
        return next({ ...prompt, system, history: plan ? appendTo(history, -1, plan) : prompt.history });
      },
    };
  },
});

export const subAgent = defineKind({
  description:
    "A tool, named as the component and offered with a `description`, that hands a `request` to a fresh agent on the same model. That agent has `text` as its system prompt and the task's `tools` listed here. Only its answer comes back.",
  modes: ["long-context", "planning"],
  strategy: "sub-agents",
  fields: { description: prose, text: prose, tools: z.array(toolName) },
  summary: ({ description }) => `a sub-agent: ${clip(description, 80)}`,
  start: ({ name, description, text, tools }, scene) =>
    offers({
      name,
      description,
      parameters: parameters({ request: { type: "string" } }),
      run({ request }) {
        scene.acted();
        const granted = scene.taskTools.filter((tool) => tools.includes(tool.name));
        return scene.delegate({ instructions: text, input: request as string, tools: granted });
      },
    }),
});
