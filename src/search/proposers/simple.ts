import type { Component } from "../../agent/harness.js";
import { cellText } from "../../base/render.js";
import type { Model } from "../../models/contract.js";
import { inputOf } from "../../trajectory/record.js";
import type { Brief, Proposal, Proposer } from "../contract.js";
import { withComponents } from "../edits.js";
import { applies, cite, failuresIn, learner } from "./diagnosis.js";
import { exampleOf, fixedExamples } from "./lessons.js";
import { remedies } from "./remedies.js";

function proposal(brief: Brief, components: Component[], reason: string): Proposal[] {
  return [
    {
      harness: withComponents(brief.parent, components),
      reason,
      citations: failuresIn(brief)
        .slice(0, 1)
        .map((run) => cite(run)),
    },
  ];
}

/** Bootstrapped few-shot with random search, as in DSPy: a random set of up to four successes. */
export const fewShot: Proposer = {
  name: "bootstrapped few-shot",
  async propose(brief) {
    const shown = brief.random.shuffle(brief.successes).slice(0, brief.random.integer(1, 4));
    return shown.length > 0
      ? proposal(brief, [fixedExamples(shown.map(exampleOf))], `Shows ${shown.length} successes drawn at random.`)
      : [];
  },
};

/** One to three of the diagnosis proposer's remedies, drawn without a look at the failures. */
export function randomEdits(): Proposer {
  const learnFrom = learner();
  return {
    name: "random search",
    async propose(brief) {
      const learned = learnFrom(brief);
      const drawn = brief.random
        .shuffle(remedies.filter((remedy) => applies(remedy, learned)))
        .slice(0, brief.random.integer(1, 3));
      const components = await Promise.all(drawn.map(({ build }) => build(learned)));
      return proposal(brief, components.flat(), `${drawn.map(({ does }) => does).join(". ")}.`);
    },
  };
}

/** OPRO (Yang et al., arXiv:2309.03409): a model sees earlier instructions with their scores, and writes another. */
export function opro(writer: Model): Proposer {
  return {
    name: `OPRO on ${writer.name}`,
    settings: writer.settings,
    async propose(brief) {
      const history = brief.memory
        .filter(({ score }) => score !== null)
        .sort((a, b) => a.score! - b.score!)
        .slice(-20)
        .map(
          ({ harness, score }) =>
            `Score ${cellText(score, 2)}: ${harness.components.find(({ name }) => name === "opro")?.text}`,
        );
      const samples =
        brief.successes.length > 0
          ? brief.successes.slice(0, 3).map((run) => JSON.stringify(exampleOf(run)))
          : brief.trajectories.slice(0, 3).map(inputOf);
      const content = [
        `An agent has this system prompt: ${brief.instructions}`,
        `Some of its jobs:\n${samples.join("\n")}`,
        `Instructions that were added to its prompt, worst first:\n${history.join("\n") || "None yet."}`,
        "Write a different instruction that will score higher. Reply with the instruction alone.",
      ].join("\n\n");
      const { text, cutOff } = await brief.meter(writer).chat(
        {
          messages: [{ role: "user", content }],
          maxOutputTokens: 1000,
          temperature: 1,
          seed: brief.random.integer(1, 1e9),
        },
        brief.signal,
      );
      return text.trim() && !cutOff
        ? proposal(brief, [{ kind: "instructions", name: "opro", text }], "A new instruction.")
        : [];
    },
  };
}
