import { z } from "zod";
import type { Message } from "../../models/contract.js";
import { defineKind, reshapes } from "../behaviour.js";
import { nearest } from "../retrieval.js";
import { count, jsonObject, toolName } from "./fields.js";

const example = z.strictObject({
  input: z.string(),
  calls: z.array(z.strictObject({ name: toolName, arguments: jsonObject, result: z.string() })).default([]),
  answer: z.string(),
});

export type Example = z.output<typeof example>;

function turnsOf({ input, calls, answer }: Example, number: number): Message[] {
  return [
    { role: "user", content: input },
    ...calls.flatMap(({ result, ...call }, index): Message[] => {
      const id = `example${number}call${index}`;
      return [
        { role: "assistant", content: "", calls: [{ id, ...call }] },
        { role: "tool", callId: id, content: result },
      ];
    }),
    { role: "assistant", content: answer },
  ];
}

export const examples = defineKind({
  description:
    "Shows worked `examples` as real turns before the request. Each has an `input`, its `calls` (`name`, `arguments`, `result`) and an `answer`. With `retrieve`, only that many are shown: those whose input is nearest to the request by BM25, the nearest last. With `copy`, the nearest one's answer is given and no model is called, which is a baseline.",
  modes: ["tool-use", "planning", "knowledge"],
  strategy: "add-context",
  fields: { examples: z.array(example).min(1), retrieve: count.optional(), copy: z.boolean().optional() },
  summary: ({ examples: { length }, retrieve }) =>
    retrieve
      ? `shows the nearest ${retrieve} of ${length} worked examples`
      : `shows ${length} worked example${length > 1 ? "s" : ""}`,
  start({ examples: all, retrieve, copy, name }, scene) {
    const shown = retrieve
      ? nearest(all, ({ input }) => input, scene.input)
          .slice(0, retrieve)
          .reverse()
      : all;
    if (copy) {
      scene.acted();
      const { answer } = nearest(all, ({ input }) => input, scene.input)[0]!;
      return { chat: async () => ({ text: answer, calls: [], usage: {}, seconds: 0, author: name }) };
    }
    return reshapes(scene, ({ examples: earlier }) => ({
      examples: [...earlier, ...shown.flatMap((one, index) => turnsOf(one, earlier.length + index))],
    }));
  },
});
