import MiniSearch from "minisearch";

const indexes = new WeakMap<object, MiniSearch>();

/** The items whose text is nearest to `query` by BM25, best first. The index lives as long as `items` does. */
export function nearest<Item>(items: readonly Item[], textOf: (item: Item) => string, query: string): Item[] {
  let index = indexes.get(items);
  if (!index) {
    index = new MiniSearch({ fields: ["text"], searchOptions: { bm25: { k: 1.2, b: 0.75, d: 0 } } });
    index.addAll(items.map((item, id) => ({ id, text: textOf(item) })));
    indexes.set(items, index);
  }
  // MiniSearch multiplies each score by the number of terms matched, which BM25 does not.
  const scores = new Map(index.search(query).map(({ id, score, queryTerms }) => [id, score / queryTerms.length]));
  return items
    .map((item, id) => ({ item, score: scores.get(id) ?? 0 }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
