import { UserError } from "../base/errors.js";
import { canonical, isObject } from "../base/json.js";
import { maxBy, unique } from "../base/lists.js";
import type { Cell } from "../base/view.js";

/** A field's name, several of them, or a function. A name may be a path such as `source.format`, or a key of `meta`. */
export type GroupBy<Item> = string | readonly string[] | ((item: Item) => Cell);

/** The values that the members of one group share, by field. Null where a field is absent. */
export type GroupKey = Record<string, Cell>;

function lookUp(holder: unknown, path: string): unknown {
  if (!isObject(holder)) return undefined;
  if (Object.hasOwn(holder, path)) return holder[path];
  const dot = path.indexOf(".");
  return dot < 0 ? undefined : lookUp(holder[path.slice(0, dot)], path.slice(dot + 1));
}

export function groupKeyOf<Item extends { meta?: object }>(item: Item, by: GroupBy<Item>): GroupKey {
  if (typeof by === "function") return { group: by(item) ?? null };
  const cellAt = (path: string): Cell => {
    const value = lookUp(item, path) ?? lookUp(item.meta, path) ?? null;
    return value !== null && typeof value === "object" ? canonical(value) : (value as Cell);
  };
  return Object.fromEntries([by].flat().map((path) => [path, cellAt(path)]));
}

/** A field that nothing has is most likely a misspelling, and would pass for one big group. */
export function checkGroupKeys(keys: GroupKey[]): void {
  const absent = Object.keys(keys[0] ?? {}).find((field) => keys.every((key) => key[field] === null));
  if (absent) throw new UserError(`Nothing has a "${absent}" to group by. Try model, task, harness or a key of meta.`);
}

/** Those of the fields in which the items differ. */
export function varyingFields(items: readonly { meta?: object }[], fields: string[]): string[] {
  return fields.filter((field) => unique(items.map((item) => folded(groupKeyOf(item, field)[field]))).length > 1);
}

/** Spellings of one name, such as "GPT-4o" and "gpt-4o", fold to the same text. */
function folded(value: Cell): Cell {
  return typeof value === "string" ? value.normalize("NFKC").trim().toLowerCase().replace(/\.$/, "") : value;
}

/** The items that share a key, each group under its most common spelling. */
export function keyedGroups<Item>(items: readonly Item[], keyOf: (item: Item) => GroupKey): [GroupKey, Item[]][] {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  checkGroupKeys(keyed.map(({ key }) => key));
  return [...Map.groupBy(keyed, ({ key }) => JSON.stringify(Object.values(key).map(folded))).values()].map(
    (members) => {
      const spellings = Map.groupBy(members, ({ key }) => JSON.stringify(key));
      return [maxBy(spellings.values(), ({ length }) => length)![0]!.key, members.map(({ item }) => item)];
    },
  );
}

/** The items by the values of their fields, under names such as "gpt-4o / generic". */
export function namedGroups<Item extends { meta?: object }>(
  items: readonly Item[],
  by: GroupBy<Item>,
): Map<string, Item[]> {
  const nameOf = (key: GroupKey): string =>
    Object.values(key)
      .map((value) => value ?? "unknown")
      .join(" / ") || "all";
  const groups = Map.groupBy(
    keyedGroups(items, (item) => groupKeyOf(item, by)),
    ([key]) => nameOf(key),
  );
  return new Map([...groups].map(([name, alike]) => [name, alike.flatMap(([, members]) => members)]));
}

/** A path or a promise in place of trajectories is an easy slip in a notebook. */
export function checkLoaded(trajectories: unknown): void {
  if (typeof trajectories === "object" && trajectories !== null && Symbol.iterator in trajectories) return;
  throw new UserError("Expected a list of trajectories. Get one with await loadTrajectories(path).");
}
