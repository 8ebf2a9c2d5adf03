export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

/** The first item with the highest value. */
export function maxBy<Item>(items: Iterable<Item>, measure: (item: Item) => number): Item | undefined {
  let best: { item: Item; value: number } | undefined;
  for (const item of items) {
    const value = measure(item);
    if (!best || value > best.value) best = { item, value };
  }
  return best?.item;
}

/** The mean of the values that are known, or null when none is. */
export function meanOfKnown(values: Iterable<number | null | undefined>): number | null {
  let total = 0;
  let count = 0;
  for (const value of values) {
    if (value === null || value === undefined) continue;
    total += value;
    count++;
  }
  return count ? total / count : null;
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** The first item whose key an earlier one has. */
export function firstRepeat<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item | undefined {
  const seen = new Set<unknown>();
  for (const item of items) {
    const key = keyOf(item);
    if (seen.has(key)) return item;
    seen.add(key);
  }
  return undefined;
}
