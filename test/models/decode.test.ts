import * as fc from "fast-check";
import type { LlamaContextSequence, Token } from "node-llama-cpp";
import { expect, test } from "vitest";
import { seeded } from "../../src/base/random.js";
import { decode } from "../../src/models/local/decode.js";

const tokensOf = (text: string) => [...text].map((letter) => letter.charCodeAt(0) as Token);
const textOf = (tokens: Token[]) => String.fromCharCode(...tokens);

/** Decodes with a stand-in for llama.cpp, whose tokens are letters. It says `reply`, unless its context is wrong. */
async function decoded(prompt: string, reply: string, earlier: string[] = [], maxTokens = 1000) {
  const batches: number[] = [];
  const contextTokens: Token[] = [];
  const script = `${prompt}${reply}\0`;
  const sequence = {
    model: { detokenize: textOf, tokenize: tokensOf, isEogToken: (token: Token) => token === 0 },
    contextTokens,
    eraseContextTokenRanges: ([range]: { start: number }[]) => contextTokens.splice(range!.start),
    controlledEvaluate(batch: (Token | [Token])[]) {
      batches.push(batch.length);
      return batch.map((item) => {
        contextTokens.push(Array.isArray(item) ? item[0] : item);
        const next = (script.startsWith(textOf(contextTokens)) && script[contextTokens.length]) || "!";
        return { next: { probabilities: new Map([[next.charCodeAt(0), 1]]) } };
      });
    },
  };
  const result = await decode(sequence as unknown as LlamaContextSequence, tokensOf(prompt), {
    grammar: () => ({ complete: true, next: [""] }),
    maxTokens,
    temperature: 0,
    random: seeded(0),
    earlier: earlier.map(tokensOf),
    beforeBatch() {},
  });
  return { ...result, batches };
}

test("drafts never change a reply, and no token is evaluated alone", async () => {
  const text = fc.stringMatching(/^[abc]{2,40}$/);
  const property = fc.property(text, text, fc.array(text), fc.integer({ min: 1, max: 30 }), async (...given) => {
    const [, reply, , limit] = given;
    const { text, cutOff, batches } = await decoded(...given);
    expect([text, cutOff]).toEqual([reply.slice(0, limit), reply.length >= limit]);
    expect(Math.min(...batches)).toBeGreaterThan(1);
  });
  await fc.assert(property, { seed: 1 });
});

test("a reply like an earlier one takes few evaluations", async () => {
  const reply = "the quick brown fox jumps over";
  expect((await decoded("Say:", reply, [`Say:${reply}\0`])).batches.length).toBeLessThan(4);
});

test("a reply that goes round is cut off, and one that counts is not", async () => {
  expect(await decoded("Say:", "again and ".repeat(80))).toMatchObject({ cutOff: true, tokens: { length: 128 } });
  const counting = Array.from({ length: 80 }, (_, at) => `and ${at}`).join(" ");
  expect(await decoded("Say:", counting)).toMatchObject({ cutOff: false, text: counting });
});
