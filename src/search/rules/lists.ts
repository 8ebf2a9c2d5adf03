import { isObject, type JsonObject } from "../../base/json.js";
import { unique } from "../../base/lists.js";
import type { Lesson } from "./moments.js";
import { literal, member } from "./runtime.js";

interface Filter {
  code: string;
  test(item: JsonObject): boolean;
}

/** The records that a tool listed in one lesson, over all its pages, by the expression that reads them. */
function listsOf({ calls }: Lesson): Map<string, JsonObject[]> {
  const pages = calls.flatMap(({ name, result }) =>
    (isObject(result) ? Object.entries(result) : [[undefined, result] as const]).flatMap(([key, value]) =>
      Array.isArray(value) ? [{ code: `items(${[name, key].filter(Boolean).map(literal).join(", ")})`, value }] : [],
    ),
  );
  return new Map(
    [...Map.groupBy(pages, ({ code }) => code)].map(([code, own]) => [
      code,
      own.flatMap(({ value }) => value.filter(isObject)),
    ]),
  );
}

/** Simplest first: no test, one field against a value, one field against another, and two such tests together. */
function filtersFor(items: JsonObject[]): Filter[] {
  const fields = unique(items.flatMap(Object.keys)).slice(0, 12);
  const numeric = fields.filter((field) => items.some((item) => typeof item[field] === "number"));
  const at = (field: string): string => `item${member(field)}`;
  const equalities = fields.flatMap((field): Filter[] => {
    const values = unique(items.map((item) => item[field])).filter((value) => value !== undefined);
    return values.length > 4
      ? []
      : values.map((value) => ({ code: `${at(field)} === ${literal(value)}`, test: (item) => item[field] === value }));
  });
  const comparisons = numeric.flatMap((a) =>
    numeric.flatMap((b): Filter[] =>
      a === b
        ? []
        : [
            { code: `${at(a)} < ${at(b)}`, test: (item) => Number(item[a]) < Number(item[b]) },
            { code: `${at(a)} <= ${at(b)}`, test: (item) => Number(item[a]) <= Number(item[b]) },
          ],
    ),
  );
  const both = comparisons.flatMap((a) =>
    equalities.map((b): Filter => ({ code: `${a.code} && ${b.code}`, test: (item) => a.test(item) && b.test(item) })),
  );
  return [{ code: "", test: () => true }, ...equalities, ...comparisons, ...both];
}

/**
 * Finds loops: a tool that is called for exactly those listed records which pass a test. Gives the expressions for
 * the next record still to be handled, and for all their keys at once.
 */
export function listTerms(lessons: Lesson[]): string[] {
  const lists = lessons.map(listsOf);
  const tools = unique(lessons.flatMap(({ calls }) => calls.map(({ name }) => name)));
  return unique(lists.flatMap((own) => [...own.keys()])).flatMap((source) => {
    const records = lists.flatMap((own, index) => (own.get(source) ?? []).map((item) => ({ item, index })));
    const filters = filtersFor(records.map(({ item }) => item));
    const fields = unique(records.flatMap(({ item }) => Object.keys(item))).slice(0, 12);
    return tools.flatMap((tool) => {
      const sent = lessons.map(({ calls }) =>
        JSON.stringify(calls.filter(({ name }) => name === tool).map(({ args }) => args)),
      );
      for (const key of fields) {
        const used = records.map(({ item, index }) => holds(sent[index]!, item[key]));
        const usedIn = unique(records.filter((_, row) => used[row]).map(({ index }) => index));
        const filter =
          usedIn.length > 1 && filters.find(({ test }) => records.every(({ item }, row) => test(item) === used[row]));
        if (!filter) continue;
        const chosen = filter.code ? `${source}.filter((item) => ${filter.code})` : source;
        const next = `unused(${chosen}, ${literal(key)}, ${literal(tool)})[0]`;
        return [
          ...unique([key, ...fields]).map((field) => next + member(field)),
          `${chosen}.map((item) => item${member(key)})`,
          `${chosen}.length`,
        ];
      }
      return [];
    });
  });
}

/** Whether `text` holds a string or a number as a whole word. */
export function holds(text: string, value: unknown): boolean {
  return (typeof value === "string" || typeof value === "number") && wordAt(text, String(value)) >= 0;
}

export function wordAt(text: string, word: string, from = 0): number {
  const inWord = (index: number): boolean => /[\p{L}\p{N}]/u.test(text.charAt(index));
  for (let at = word ? text.indexOf(word, from) : -1; at >= 0; at = text.indexOf(word, at + 1)) {
    if (!inWord(at - 1) && !inWord(at + word.length)) return at;
  }
  return -1;
}
