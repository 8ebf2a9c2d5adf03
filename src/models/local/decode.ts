import type { ControlledEvaluateInputItem, LlamaContextSequence, Token } from "node-llama-cpp";
import type { Random } from "../../base/random.js";
import { draft } from "./draft.js";
import type { Grammar } from "./grammar.js";
import { sharedLength } from "./prefix-cache.js";

export interface Decoding {
  grammar: Grammar;
  maxTokens: number;
  temperature: number;
  random: Random;
  /** Replies to like requests. They change how soon the reply comes, and never what it is. */
  earlier: Token[][];
  /** Called before each evaluation. It throws to stop the work. */
  beforeBatch(): void;
}

/** Tokens and their probabilities, likeliest first. */
type Odds = Map<Token, number>;

export const batchSize = 256;
const shortlist = 40;
const shortestRut = 128;

/** Brings the sequence to `tokens`, and gives the `top` likeliest successors of each of the last `count`. */
async function predict(
  sequence: LlamaContextSequence,
  tokens: Token[],
  count: number,
  top: number,
  beforeBatch: () => void,
): Promise<Odds[]> {
  // llama.cpp rounds a lone token differently from a batch. Without lone tokens, what was cached changes no reply.
  const smallest = sequence.needsCheckpoints ? 1 : 2;
  let done = Math.min(sharedLength(sequence.contextTokens, tokens), tokens.length - Math.max(count, smallest));
  await sequence.eraseContextTokenRanges([{ start: done, end: sequence.nextTokenIndex }]);
  for (; tokens.length - done > batchSize; done += batchSize / 2) {
    beforeBatch();
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(done, done + batchSize / 2));
  }
  beforeBatch();
  const generateNext = { probabilities: true, options: { temperature: 1, topK: top, topP: 1 } };
  const batch = tokens
    .slice(done)
    .map(
      (token, at): ControlledEvaluateInputItem =>
        done + at < tokens.length - count ? token : [token, { generateNext }],
    );
  return (await sequence.controlledEvaluate(batch)).slice(-count).map((result) => result!.next.probabilities!);
}

/** Whether a reply ends in one passage said four times over, at some length. Greedy decoding stays in such a rut. */
function inRut(reply: Token[]): boolean {
  for (let period = 1; period <= reply.length / 4; period++) {
    let span = period;
    while (span < reply.length && reply.at(-1 - span) === reply.at(-1 - span + period)) span++;
    if (span >= Math.max(shortestRut, 4 * period)) return true;
  }
  return false;
}

function choose(odds: Odds, fits: (token: Token) => boolean, { temperature, random }: Decoding): Token | undefined {
  const candidates: { token: Token; weight: number }[] = [];
  let likeliest: number | undefined;
  for (const [token, probability] of odds) {
    if (!fits(token)) continue;
    if (!temperature) return token;
    likeliest ??= probability;
    if (candidates.push({ token, weight: (probability / likeliest) ** (1 / temperature) }) === shortlist) break;
  }
  let draw = random.next() * candidates.reduce((total, { weight }) => total + weight, 0);
  for (const { token, weight } of candidates) {
    draw -= weight;
    if (draw < 0) return token;
  }
  return candidates[0]?.token;
}

/** The text that every way of going on starts with. */
function forcedText(next: string[]): string {
  const common = next.reduce((a, b) => a.slice(0, sharedLength(a, b)), next[0] ?? "");
  return common.replace(/\p{Surrogate}$/u, "");
}

/**
 * Generates a reply within the grammar. Tokens cost several times less in a batch than alone, so each step evaluates at
 * once the text that the grammar forces and a guess at what follows, and keeps as much of the guess as the model agrees to.
 */
export async function decode(
  sequence: LlamaContextSequence,
  prompt: Token[],
  decoding: Decoding,
): Promise<{ text: string; tokens: Token[]; cutOff: boolean }> {
  const { model } = sequence;
  const { grammar, maxTokens, earlier, beforeBatch } = decoding;
  const reply: Token[] = [];
  const textOf = (tokens: Token[]): string => model.detokenize(tokens, true);
  const tokensOf = (text: string): Token[] => model.tokenize(text, false, "trimLeadingSpace");
  const ends = (token: Token): boolean => model.isEogToken(token);
  const fits = (token: Token): boolean => {
    if (ends(token)) return grammar(textOf(reply)).complete;
    const { complete, next } = grammar(textOf([...reply, token]));
    return complete || next.length > 0;
  };
  let ahead: { after: Token | undefined; odds: Odds }[] = [];
  while (reply.length < maxTokens) {
    const text = textOf(reply);
    const { complete, next } = grammar(text);
    if (complete && !next.length) return { text, tokens: reply, cutOff: false };
    if (!decoding.temperature && inRut(reply)) break;
    const forced = complete ? "" : forcedText(next);
    // The last forced token is left to the model, which may join it with what follows.
    const given = tokensOf(forced).slice(0, forced && grammar(text + forced).complete ? undefined : -1);
    if (given.length) {
      reply.push(...given);
      for (const token of given) if (ahead.shift()?.after !== token) ahead = [];
      continue;
    }
    if (!ahead.length) {
      const known = [...prompt, ...reply];
      const guessed = sequence.needsCheckpoints ? [] : draft(known, earlier, ends).slice(0, maxTokens - reply.length);
      const odds = await predict(sequence, [...known, ...guessed], guessed.length + 1, shortlist, beforeBatch);
      ahead = odds.map((odds, at) => ({ odds, after: guessed[at] }));
    }
    const { odds, after } = ahead.shift()!;
    const token =
      choose(odds, fits, decoding) ??
      choose((await predict(sequence, [...prompt, ...reply], 1, 0, beforeBatch))[0]!, fits, decoding);
    if (token !== undefined && ends(token)) return { text, tokens: [...reply, token], cutOff: false };
    // No single token spells some characters of a fixed choice.
    const chosen = token === undefined ? tokensOf(next.find(Boolean) ?? "") : [token];
    if (!chosen.length) break;
    reply.push(...chosen);
    if (token === undefined || token !== after) ahead = [];
  }
  const text = textOf(reply.slice(0, maxTokens));
  const { complete, next } = grammar(text);
  return { text, tokens: reply.slice(0, maxTokens), cutOff: !complete || next.length > 0 };
}
