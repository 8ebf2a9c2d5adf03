import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { contentHash } from "./json.js";

export interface Random {
  /** Uniform on [0, 1). */
  next(): number;
  /** A whole number from `low` to `high`, both included. */
  integer(low: number, high: number): number;
  pick<Item>(items: readonly Item[]): Item;
  shuffle<Item>(items: readonly Item[]): Item[];
}

/** A stream named by its parts, such as `seeded(seed, "split")`, so that one use never shifts another's draws. */
export function seeded(...name: (string | number)[]): Random {
  const generator = xoroshiro128plus(Number.parseInt(contentHash(name).slice(0, 8), 16) | 0);
  // The generator's first outputs still echo the seed.
  generator.jump();
  const next = (): number => uniformFloat64(generator);
  const integer = (low: number, high: number): number => low + Math.floor(next() * (high - low + 1));
  return {
    next,
    integer,
    pick: (items) => items[integer(0, items.length - 1)]!,
    shuffle: (items) =>
      items
        .map((item) => ({ item, rank: next() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}
