import { distance } from "fastest-levenshtein";
import { UserError } from "../base/errors.js";
import type { Sequence } from "./sequence.js";

/** The edit distance in whole steps, divided by the longer length: 0 for equal sequences, and at most 1. */
export function sequenceDistance(a: Sequence, b: Sequence): number {
  // The library compares characters, so each name of `a` becomes one, and all other names share another.
  const letters = new Map<string, string>();
  let [first, second] = ["", ""];
  for (const name of a) {
    if (!letters.has(name)) letters.set(name, String.fromCharCode(letters.size + 1));
    first += letters.get(name);
  }
  if (letters.size > 0xffff) throw new UserError("One sequence has over 65,535 different steps. Use a coarser step.");
  for (const name of b) second += letters.get(name) ?? "\0";
  return distance(first, second) / (Math.max(a.length, b.length) || 1);
}

/** One column of an alignment. `a` and `b` are positions in the two sequences, from 0, and null across from a gap. */
export interface AlignedStep {
  kind: "same" | "changed" | "removed" | "added";
  a: number | null;
  b: number | null;
}

/** The edit distance from all of `a` to each prefix of `b`. */
function prefixDistances(a: Sequence, b: Sequence): Uint32Array {
  const row = Uint32Array.from({ length: b.length + 1 }, (_, length) => length);
  for (const name of a) {
    let diagonal = row[0]!++;
    for (let column = 1; column <= b.length; column++) {
      const above = row[column]!;
      row[column] = Math.min(diagonal + (name === b[column - 1] ? 0 : 1), above + 1, row[column - 1]! + 1);
      diagonal = above;
    }
  }
  return row;
}

/** Hirschberg's halving (1975), which needs only linear memory. */
function alignFrom(a: Sequence, b: Sequence, startA: number, startB: number): AlignedStep[] {
  if (!b.length) return a.map((_, index) => ({ kind: "removed", a: startA + index, b: null }));
  if (a.length <= 1) {
    const partner = a.length ? Math.max(0, b.indexOf(a[0]!)) : -1;
    return b.map((name, index) =>
      index === partner
        ? { kind: name === a[0] ? "same" : "changed", a: startA, b: startB + index }
        : { kind: "added", a: null, b: startB + index },
    );
  }
  const middle = a.length >> 1;
  const [head, tail] = [a.slice(0, middle), a.slice(middle)];
  const backward = prefixDistances(tail.toReversed(), b.toReversed());
  const totals = prefixDistances(head, b).map((forward, length) => forward + backward[b.length - length]!);
  const cut = totals.lastIndexOf(totals.reduce((least, total) => Math.min(least, total)));
  return [
    ...alignFrom(head, b.slice(0, cut), startA, startB),
    ...alignFrom(tail, b.slice(cut), startA + middle, startB + cut),
  ];
}

/** A shortest way to edit `a` into `b`, step by step. */
export function align(a: Sequence, b: Sequence): AlignedStep[] {
  return alignFrom(a, b, 0, 0);
}
