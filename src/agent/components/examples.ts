import { z } from "zod";
import { remembered } from "../../base/cache.js";
import { unique } from "../../base/lists.js";
import type { Message } from "../../models/contract.js";
import { defineKind, reshapes, type Scene } from "../behaviour.js";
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

const resultsIn = remembered((all: Example[]) => all.flatMap((one) => one.calls.map((call) => ({ ...call, one }))));

/** Best first: by the latest result that examples have too, or else by the request. */
function ranked(all: Example[], input: string, calls: Scene["calls"]): Example[] {
  const results = resultsIn(all);
  const latest = calls.findLast((call) => !call.isError && results.some(({ name }) => name === call.name));
  if (!latest) return nearest(all, (one) => one.input, input);
  const alike = nearest(results, ({ result }) => result, latest.result).filter(({ name }) => name === latest.name);
  return unique(alike.map(({ one }) => one));
}

export const examples = defineKind({
  description:
    "Shows worked `examples` as real turns before the request. Each has an `input`, its `calls` (`name`, `arguments`, `result`) and an `answer`. With `retrieve`, only that many are shown: those whose input is nearest to the request by BM25, the nearest last. With `byResult` they are chosen again at each turn, by the latest tool result. With `copy`, the nearest one's answer is given and no model is called, which is a baseline.",
  modes: ["tool-use", "planning", "knowledge"],
  strategy: "add-context",
  fields: {
    examples: z.array(example).min(1),
    retrieve: count.optional(),
    byResult: z.boolean().optional(),
    copy: z.boolean().optional(),
  },
  summary: ({ examples: { length }, retrieve, byResult }) =>
    retrieve
      ? `shows the nearest ${retrieve} of ${length} worked examples${byResult ? ", by the latest result" : ""}`
      : `shows ${length} worked example${length > 1 ? "s" : ""}`,
  start({ examples: all, retrieve, byResult, copy, name }, scene) {
    const best = (): Example[] => ranked(all, scene.input, byResult ? scene.calls : []);
    const shown = (): Example[] => (retrieve ? best().slice(0, retrieve).reverse() : all);
    if (copy) {
      scene.acted();
      const { answer } = best()[0]!;
      return { chat: async () => ({ text: answer, calls: [], usage: {}, seconds: 0, author: name }) };
    }
    return reshapes(scene, ({ examples: earlier }) => ({
      examples: [...earlier, ...shown().flatMap((one, index) => turnsOf(one, earlier.length + index))],
    }));
  },
});
