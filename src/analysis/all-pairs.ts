import { readFileSync } from "node:fs";
import { currentHost } from "../base/host.js";
import { sequenceDistance } from "./distance.js";
import type { Sequence } from "./sequence.js";

/** A sequence with its names as numbers from 1, standing for all `weight` copies of it. */
interface Distinct {
  symbols: Uint32Array;
  weight: number;
  /** Of its distances to every sequence. */
  sum: number;
}

/** The part of the WebAssembly global that is used here. Node's types leave it out. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (size: { initial: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: { compare: (...values: number[]) => number } };
};

const laneCount = 128;
/** Lanes are cut into stripes this wide, which bounds the mismatch table and keeps a stripe's total within a byte. */
const stripeWidth = 126;
const vectorBytes = 16;
const pageBytes = 65_536;

let compiled: object | undefined;

function merge(sequences: readonly Sequence[]): { members: Distinct[]; distinct: Distinct[]; names: number } {
  const symbolOf = new Map<string, number>();
  const seen = new Map<string, Distinct>();
  const all = new Uint32Array(sequences.reduce((steps, { length }) => steps + length, 0));
  const bytes = Buffer.from(all.buffer);
  let end = 0;
  const members = sequences.map((sequence) => {
    const start = end;
    for (const name of sequence) all[end++] = symbolOf.get(name) ?? symbolOf.set(name, symbolOf.size + 1).size;
    const key = bytes.toString("latin1", 4 * start, 4 * end);
    const member = seen.get(key) ?? { symbols: all.subarray(start, end), weight: 0, sum: 0 };
    if (member.weight++) end = start;
    else seen.set(key, member);
    return member;
  });
  const distinct = [...seen.values()].sort((a, b) => a.symbols.length - b.symbols.length);
  return { members, distinct, names: symbolOf.size };
}

/** Fills in each `sum`, with all-pairs.as.ts. Every sequence meets the shorter ones, 128 at a time. */
function sumWithKernel(distinct: Distinct[], names: number): void {
  let used = pageBytes;
  const reserve = (bytes: number): number => {
    const start = used;
    used += Math.ceil(bytes / 64) * 64;
    return start;
  };
  const lengths = distinct.map(({ symbols }) => symbols.length);
  const striped = lengths.at(-2)! > stripeWidth;
  const texts = lengths.map((length) => reserve(4 * (length + 2)));
  const carries = lengths.map((length) => reserve(striped ? 2 * vectorBytes * (length + 2) : 0));
  const [weights, sums] = [reserve(4 * distinct.length), reserve(8 * distinct.length)];
  const rowOfSymbol = reserve(4 * (names + 1));
  const present = reserve(vectorBytes * stripeWidth);
  const table = reserve(vectorBytes * stripeWidth * (Math.min(names, laneCount * stripeWidth) + 1));

  // This path holds from both src/ and dist/.
  compiled ??= new WebAssembly.Module(readFileSync(new URL("../../dist/analysis/all-pairs.wasm", import.meta.url)));
  const memory = new WebAssembly.Memory({ initial: Math.ceil(used / pageBytes) });
  const { compare } = new WebAssembly.Instance(compiled, { env: { memory } }).exports;
  const [bytes, words] = [new Uint8Array(memory.buffer), new Uint32Array(memory.buffer)];
  const totals = new Float64Array(memory.buffer, sums, distinct.length);
  const rows = new Uint32Array(memory.buffer, rowOfSymbol, names + 1).fill(table);
  for (const [index, { symbols, weight }] of distinct.entries()) {
    words.set(symbols, texts[index]! / 4 + 2 - ((symbols.length + 2) % 3));
    words[weights / 4 + index] = weight;
  }

  const loaded: number[] = [];
  /** Gives each symbol of the stripe a row that is 0 where a lane has it. Other symbols share a first row of ones. */
  const loadStripe = (stripe: Uint32Array[], rowBytes: number): void => {
    for (const symbol of loaded.splice(0)) rows[symbol] = table;
    let free = table + rowBytes;
    bytes.fill(0, present, table).fill(0xff, table, free);
    for (const [lane, symbols] of stripe.entries()) {
      for (let position = 0; position < symbols.length; position++) {
        const symbol = symbols[position]!;
        if (rows[symbol] === table) {
          loaded.push(symbol);
          rows[symbol] = free;
          bytes.fill(0xff, free, free + rowBytes);
          free += rowBytes;
        }
        const [at, bit] = [vectorBytes * position + (lane & 15), 1 << (lane >> 4)];
        bytes[rows[symbol]! + at]! &= ~bit;
        bytes[present + at]! |= bit;
      }
    }
  };

  const { signal, onProgress } = currentHost();
  for (let block = 0; block < distinct.length - 1; block += laneCount) {
    signal.throwIfAborted();
    if (distinct.length > 5000) onProgress({ label: "Comparing trajectories", fraction: block / distinct.length });
    const lanes = distinct.slice(block, Math.min(block + laneCount, distinct.length - 1));
    const longest = lengths[block + lanes.length - 1]!;
    for (let start = 0; start === 0 || start < longest; start += stripeWidth) {
      const stripe = lanes.map(({ symbols }) => symbols.subarray(start, start + stripeWidth));
      loadStripe(stripe, vectorBytes * stripe.at(-1)!.length);
      for (let text = block + 1; text < distinct.length; text++) {
        const met = Math.min(lanes.length, text - block);
        const left = lengths[block + met - 1]! - start;
        if (start > 0 && left <= 0) continue;
        // biome-ignore format: the arguments go by text, stripe and lanes
        totals[text]! += compare(
          texts[text]!, lengths[text]!, distinct[text]!.weight, carries[text]!,
          rowOfSymbol, present, start, Math.min(left, stripeWidth), lengths[block]!, start + left,
          weights + 4 * block, sums + 8 * block, met,
        );
      }
    }
  }
  for (const [index, member] of distinct.entries()) member.sum = totals[index]!;
}

/** For each sequence, the sum of its `sequenceDistance` to all the others. Memory is linear in the input. */
export function distanceSums(sequences: readonly Sequence[]): number[] {
  // A handful is done before the kernel could be set up.
  if (sequences.length <= 8) {
    return sequences.map((a) => sequences.reduce((sum, b) => (a === b ? sum : sum + sequenceDistance(a, b)), 0));
  }
  const { members, distinct, names } = merge(sequences);
  if (distinct.length > 1) sumWithKernel(distinct, names);
  return members.map(({ sum }) => sum);
}
