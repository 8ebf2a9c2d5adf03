import { z } from "zod";
import { defineKind, reshapes } from "../behaviour.js";

export const trimResults = defineKind({
  description: "Shows only the start and the end of any tool result that is longer than `characters`.",
  modes: ["long-context"],
  strategy: "manage-context",
  fields: { characters: z.number().int().min(20) },
  summary: ({ characters }) => `trims results to ${characters} characters`,
  start({ characters }, scene) {
    const tail = Math.floor(characters / 4);
    const trim = (text: string): string =>
      `${text.slice(0, characters - tail)}\n[${text.length - characters} characters left out]\n${text.slice(-tail)}`;
    return reshapes(scene, ({ history }) => {
      const bulky = history.map(({ role, content }) => role === "tool" && content.length > characters);
      if (!bulky.includes(true)) return undefined;
      return {
        history: history.map((message, index) =>
          bulky[index] ? { ...message, content: trim(message.content) } : message,
        ),
      };
    });
  },
});
