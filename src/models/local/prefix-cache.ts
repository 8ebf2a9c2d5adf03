import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { LlamaContextSequence, Token } from "node-llama-cpp";
import { maxBy } from "../../base/lists.js";

/** Losing fewer evaluated tokens than this is not worth another sequence's memory. */
const worthKeeping = 200;
/** Copying a sequence takes about as long as evaluating this many tokens. */
const worthCopying = 48;
/** What a sequence holds is worth half as much after this many calls that did not use it. */
const halfLife = 150;

export function sharedLength<Item>(a: ArrayLike<Item>, b: ArrayLike<Item>): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** node-llama-cpp moves evaluated state between sequences only through a file. */
async function copyState(from: LlamaContextSequence, to: LlamaContextSequence): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "harness-lab-"));
  try {
    await from.saveStateToFile(join(folder, "state"));
    await to.clearHistory();
    await to.loadStateFromFile(join(folder, "state"), { acceptRisk: true });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/**
 * Keeps up to `capacity` evaluated conversations, so that harnesses can take turns without evaluating their prefixes
 * again. Gives a sequence that holds the longest known start of a prompt, overwriting the one that is least missed.
 */
export function prefixCache(
  create: () => Promise<LlamaContextSequence>,
  capacity: number,
): (prompt: Token[]) => Promise<LlamaContextSequence> {
  const lastUse = new Map<LlamaContextSequence, number>();
  let calls = 0;
  return async (prompt) => {
    const held = [...lastUse].map(([sequence, used]) => ({ sequence, used, tokens: sequence.contextTokens }));
    const options = held.map(({ sequence, used, tokens }) => {
      const shared = sharedLength(tokens, prompt);
      const elsewhere = held.map((other) => (other.sequence === sequence ? 0 : sharedLength(tokens, other.tokens)));
      const loss = (tokens.length - Math.max(shared, ...elsewhere)) * 0.5 ** ((calls - used) / halfLife);
      return { sequence, shared, loss };
    });
    const source = maxBy(options, ({ shared }) => shared);
    const copyCost = (shared: number): number => Math.min(worthCopying, source!.shared - shared);
    let target = maxBy(options, ({ loss, shared }) => -loss - copyCost(shared));
    if (!target || (target.loss > worthKeeping && held.length < capacity)) {
      target = { sequence: await create(), shared: 0, loss: 0 };
    }
    if (source && source.shared - target.shared > worthCopying) await copyState(source.sequence, target.sequence);
    lastUse.set(target.sequence, ++calls);
    return target.sequence;
  };
}
