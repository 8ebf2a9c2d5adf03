import { seeded } from "../../src/base/random.js";
import type { Brief, ChatRequest, Component, Proposer, Task } from "../../src/index.js";
import { type Scripted, scriptedModel } from "../support/scripted-model.js";

/** A shopper that does nothing without an example, and with one copies the calls but always buys. */
export function copycatScript({ messages, allowedTools }: ChatRequest): Scripted {
  const start = messages.findLastIndex(({ role, content }) => role === "user" && content.startsWith("Get"));
  if (start < 2 && !allowedTools) return "I cannot shop.";
  const item = /item-\d+/.exec(messages[start]!.content)?.[0];
  const steps: Scripted[] = [["price", { item }], ["wallet"], ["settle", { item, choice: "buy" }]];
  return steps[messages.slice(start).filter(({ role }) => role === "tool").length] ?? "Settled.";
}

export const copycat = () => scriptedModel(copycatScript);

export function quiz(instances = 100, inputOf = (index: number) => `Question ${index}`): Task {
  return {
    name: "quiz",
    settings: {},
    instructions: "Answer.",
    maxOutputTokens: 20,
    instances: Array.from({ length: instances }, (_, index) => ({ id: `q${index}`, input: inputOf(index), data: 0 })),
    start: () => ({
      tools: [],
      grade: (answer) => ({ score: Number(answer === "right"), feedback: `It was ${answer}.` }),
    }),
  };
}

/** Answers rightly with the chance that its system prompt gives it, drawing anew for each prompt and trial. */
export function guesser(chance: (system: string, input: string) => number, world = 0, overrides = {}) {
  return scriptedModel(({ messages, seed }) => {
    const [system, input] = [messages[0]!.content, messages.at(-1)!.content];
    return seeded(world, system, input, seed!).next() < chance(system, input) ? "right" : "wrong";
  }, overrides);
}

export function citing({ trajectories }: Brief) {
  const failed = trajectories.find(({ score }) => score === 0)!;
  return [{ trajectory: failed.id, step: 3, quote: failed.steps[2]!.text }];
}

export const saying = (text: string): Component => ({ kind: "instructions", name: text, text });

/** Proposes to add the instructions that `texts` gives for each round. */
export function adding(texts: (brief: Brief) => string[] | undefined, bold = true): Proposer {
  return {
    name: "scripted",
    bold,
    async propose(brief) {
      const fresh = (texts(brief) ?? []).filter((text) => brief.parent.components.every(({ name }) => name !== text));
      const harness = { components: [...brief.parent.components, ...fresh.map(saying)] };
      return fresh.length ? [{ harness, reason: "A try.", citations: citing(brief) }] : [];
    },
  };
}
