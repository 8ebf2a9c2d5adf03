import { UserError } from "../base/errors.js";
import { canonical, isObject } from "../base/json.js";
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

/** Tasks often number their instances alike, so an instance's name is unique only together with its task. */
export function instanceKeyOf({ task, instance }: { task?: string; instance?: string | number }): string | undefined {
  return instance === undefined ? undefined : JSON.stringify([task, String(instance)]);
}
