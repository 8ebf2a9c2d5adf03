import { z } from "zod";
import { clip } from "../../base/render.js";
import { appendTo, defineKind, paragraphs, reshapes } from "../behaviour.js";
import { count, prose } from "./fields.js";

export const instructions = defineKind({
  description: "Adds `text` to the system prompt, or takes its place when `replace` is true.",
  modes: ["knowledge", "instruction-following"],
  strategy: "add-context",
  fields: { text: prose, replace: z.boolean().default(false) },
  summary: ({ text }) => `says: ${clip(text, 80)}`,
  start: ({ text, replace }, scene) =>
    reshapes(scene, ({ system }) => ({ system: replace ? text : paragraphs(system, text) })),
});

export const skill = defineKind({
  description:
    "Shows `text` only when it is needed: after the first request or tool result that holds one of the `triggers`, whatever its case.",
  modes: ["knowledge", "long-context"],
  strategy: "add-context",
  fields: { text: prose, triggers: z.array(z.string().min(1)).min(1) },
  summary: ({ text, triggers }) => `on "${triggers.join('", "')}", says: ${clip(text, 60)}`,
  start: ({ text, triggers }, scene) =>
    reshapes(scene, ({ history }) => {
      const index = history.findIndex(
        ({ role, content }) =>
          role !== "assistant" && triggers.some((trigger) => content.toLowerCase().includes(trigger.toLowerCase())),
      );
      return index < 0 ? undefined : { history: appendTo(history, index, text) };
    }),
});

export const reminder = defineKind({
  description: "Puts `text` at the end of the prompt once in `every` turns. It does not pile up in the history.",
  modes: ["instruction-following"],
  strategy: "add-context",
  fields: { text: prose, every: count.default(1) },
  summary: ({ text }) => `reminds: ${clip(text, 80)}`,
  start({ text, every }, scene) {
    let turn = 0;
    return reshapes(scene, ({ history }) => (++turn % every ? undefined : { history: appendTo(history, -1, text) }));
  },
});
