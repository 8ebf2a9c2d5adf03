import { z } from "zod";
import { canonical } from "../../base/json.js";
import { maxBy } from "../../base/lists.js";
import { defineKind, paragraphs, reshapes, type Turn } from "../behaviour.js";
import { count } from "./fields.js";

const formats = {
  "step-by-step": 'Think step by step. End your final reply with one line of the form "Answer: …".',
  "answer-only": "In your final reply give the answer alone, with no explanation.",
};

function statedAnswer(text: string): string {
  return [...text.matchAll(/\banswer\**:\**[ \t]*(\S.*)/gi)].at(-1)?.[1]?.trim() ?? text;
}

export const reasoning = defineKind({
  description:
    'Sets the reasoning `format`. With "step-by-step" the model thinks first, and only its last "Answer:" line is passed on. With "answer-only" it is asked for the answer alone.',
  modes: ["planning", "instruction-following"],
  strategy: "add-context",
  fields: { format: z.enum(["step-by-step", "answer-only"]) },
  summary: ({ format }) => `asks for ${format} replies`,
  start: ({ format }, scene) => ({
    ...reshapes(scene, ({ system }) => ({ system: paragraphs(system, formats[format]) })),
    finish: (answer) => ({ answer: format === "step-by-step" ? statedAnswer(answer) : answer }),
  }),
});

function choiceOf({ calls, text }: Turn): string {
  return calls.length > 0
    ? canonical(calls.map((call) => [call.name, call.arguments]))
    : statedAnswer(text).toLowerCase().replace(/\s+/g, " ").trim().replace(/\.$/, "");
}

export const voting = defineKind({
  description:
    "Draws up to `samples` replies at `temperature` in each turn, and takes the commonest call or answer. It stops once a choice has a majority.",
  modes: ["planning", "knowledge"],
  strategy: "hooks",
  fields: { samples: count.max(100).default(5), temperature: z.number().min(0).max(2).default(0.7) },
  summary: ({ samples }) => `votes among ${samples} samples`,
  start: ({ samples, temperature }, scene) => ({
    async chat(prompt, next) {
      scene.acted();
      const votes: Turn[] = [];
      let leading: Turn[] = [];
      while (votes.length < samples && leading.length <= samples / 2) {
        const vote = await next({ ...prompt, temperature, seed: prompt.seed * 1000 + votes.length });
        if (vote.failure === "overflow") return vote;
        votes.push(vote);
        const tallies = Map.groupBy(
          votes.filter(({ failure }) => !failure),
          choiceOf,
        );
        leading = maxBy(tallies.values(), ({ length }) => length) ?? [];
      }
      return leading[0] ?? votes[0]!;
    },
  }),
});

export const strictCalls = defineKind({
  description: "Holds each call's arguments to the tool's schema while decoding, where the server can do that.",
  modes: ["tool-use"],
  strategy: "manage-tools",
  fields: {},
  summary: () => "holds arguments to their schema",
  start: (_, scene) => reshapes(scene, ({ tools }) => (tools.length > 0 ? { strict: true } : undefined)),
});
