import { z } from "zod";
import { parseWith, UserError } from "../base/errors.js";
import { contentHash, type JsonObject } from "../base/json.js";
import { checkNesting, limits } from "../base/limits.js";
import { firstRepeat } from "../base/lists.js";
import { present } from "../base/view.js";
import { kindOf, kinds } from "./components/index.js";

/** docs/harness.md lists the kinds and their fields. */
export interface Component extends JsonObject {
  kind: string;
  name: string;
  /** Limits the component to the instances that the harness's router sends this way. */
  route?: string;
}

export interface Harness {
  components: Component[];
}

// A name is also a file name, and a key of a plain object.
const name = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, "use up to 64 lower-case letters, digits, _ and -")
  .refine((text) => !(text in {}), "this name is reserved");

const outline = z.object({
  components: z
    .array(z.looseObject({ kind: z.enum(Object.keys(kinds)), name: name.optional() }))
    .max(limits.harnessComponents),
});

const schemas = new Map(
  Object.entries(kinds).map(([kind, { fields }]) => [
    kind,
    z.strictObject({ kind: z.string(), name, route: name.optional(), ...fields }),
  ]),
);

const ids = new WeakMap<object, string>();

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

function checkNames(components: Component[], what: string): void {
  const twice = firstRepeat(components, ({ name }) => name);
  if (twice) throw new UserError(`${what} has two components named "${twice.name}". Give each its own name.`);
  const routes = Object.keys(components.find(({ kind }) => kind === "router")?.routes ?? {});
  const lost = components.find(({ route }) => route !== undefined && !routes.includes(route));
  if (lost) throw new UserError(`${what} has no router with the route "${lost.route}" of "${lost.name}". Add it.`);
}

/** Checks a harness and fills in its defaults. The result is frozen, since its hash is its identity. */
export function parseHarness(value: unknown, what = "The harness"): Harness {
  if (ids.has(value as object)) return value as Harness;
  checkNesting(value, what);
  const listed = parseWith(outline, value, what).components;
  if (JSON.stringify(listed).length > limits.harnessCharacters) {
    throw new UserError(`${what} is over ${limits.harnessCharacters} characters. Shorten it.`);
  }
  const components = listed.map(({ name, ...fields }): Component => {
    const named = { ...fields, name: name ?? fields.kind };
    return parseWith(schemas.get(named.kind)!, named, `${what}'s component "${named.name}"`) as Component;
  });
  checkNames(components, what);
  const harness: Harness = present({ components }, () => [
    { heading: `Harness ${ids.get(harness)}` },
    components.length === 0
      ? { text: "The generic harness: the task's own prompt and all its tools." }
      : {
          table: {
            columns: [{ key: "name" }, { key: "kind" }, { key: "does" }],
            rows: components.map((one) => ({ name: one.name, kind: one.kind, does: kindOf(one).summary(one) })),
          },
        },
  ]);
  ids.set(harness, contentHash(components).slice(0, 12));
  return deepFreeze(harness);
}

export function harnessId(harness: Harness): string {
  return ids.get(parseHarness(harness))!;
}

/** The task's own prompt and all its tools. */
export const genericHarness: Harness = parseHarness({ components: [] });
