import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { unique } from "../../base/lists.js";
import type { ChatRequest } from "../contract.js";
import { callEndTag, callTag, spacedJson } from "../text-tools.js";

/** What a grammar makes of the start of a reply. */
export interface Reading {
  /** The reply may end here. */
  complete: boolean;
  /** The ways to go on: each is fixed text, or "" where the model has a free choice. None means a dead end. */
  next: string[];
}

export type Grammar = (text: string) => Reading;

/** Gives the positions where a match from `at` can end. One that runs off the text adds what it wants to `next`. */
type Pattern = (text: string, at: number, next: string[]) => number[];

function literal(wanted: string): Pattern {
  return (text, at, next) => {
    if (text.startsWith(wanted, at)) return [at + wanted.length];
    if (text.length - at < wanted.length && wanted.startsWith(text.slice(at)))
      next.push(wanted.slice(text.length - at));
    return [];
  };
}

/** `whole` matches a finished value, and `begun` one that reaches the end of the text and can go on. */
function lexeme(whole: RegExp, begun: RegExp): Pattern {
  return (text, at, next) => {
    whole.lastIndex = begun.lastIndex = at;
    if (begun.test(text)) next.push("");
    return whole.test(text) ? [whole.lastIndex] : [];
  };
}

const nothing = literal("");

function sequence(...parts: Pattern[]): Pattern {
  return (text, at, next) => parts.reduce((ends, part) => unique(ends.flatMap((end) => part(text, end, next))), [at]);
}

function either(...options: Pattern[]): Pattern {
  return (text, at, next) => options.flatMap((option) => option(text, at, next));
}

function lazy(make: () => Pattern): Pattern {
  let made: Pattern | undefined;
  return (text, at, next) => {
    made ??= make();
    return made(text, at, next);
  };
}

function list(open: string, item: Pattern, close: string, least = 0, most = Infinity): Pattern {
  const later = sequence(literal(", "), item);
  const items: Pattern = (text, at, next) => {
    const ends: number[] = [];
    for (let count = 0, reached = [at]; reached.length; count++) {
      if (count >= least) ends.push(...reached);
      reached = count < most ? unique(reached.flatMap((end) => (count ? later : item)(text, end, next))) : [];
    }
    return ends;
  };
  return sequence(literal(open), items, literal(close));
}

const characters = String.raw`[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\x00-\x1f]*)*`;
const string = sequence(
  literal('"'),
  lexeme(new RegExp(characters, "y"), new RegExp(String.raw`${characters}(?:\\(?:u[\da-fA-F]{0,3})?)?$`, "y")),
  literal('"'),
);
const scalars: Record<string, Pattern> = {
  string,
  integer: lexeme(/-?(?:0|[1-9]\d{0,15})/y, /-?(?:[1-9]\d{0,14})?$/y),
  number: lexeme(/-?(?:0|[1-9]\d{0,15})(?:\.\d{1,16})?/y, /-?(?:(?:0|[1-9]\d{0,15})(?:\.\d{0,15})?)?$/y),
  boolean: either(literal("true"), literal("false")),
  null: literal("null"),
};
const anyType = ["string", "number", "boolean", "null", "array", "object"];

/** Properties come in the schema's order, and optional ones may be left out. */
function record(properties: JsonObject, required: Json[], root: JsonObject): Pattern {
  const fields = Object.entries(properties).map(([key, schema]) => {
    const first = sequence(literal(`${JSON.stringify(key)}: `), jsonValue(schema, root));
    return { first, later: sequence(literal(", "), first), optional: !required.includes(key) };
  });
  const body: Pattern = (text, at, next) =>
    fields.reduce(
      (ends, { first, later, optional }) =>
        unique([...(optional ? ends : []), ...ends.flatMap((end) => (end === at ? first : later)(text, end, next))]),
      [at],
    );
  return sequence(literal("{"), body, literal("}"));
}

/** Holds types, choices, required fields and list lengths. Ranges and patterns are left to the check of the call. */
function jsonValue(given: Json | undefined, root: JsonObject): Pattern {
  const schema = isObject(given) ? given : {};
  return lazy(() => {
    const { $ref, anyOf = schema.oneOf, properties, required, minItems = 0, maxItems = Infinity } = schema;
    const choices = "const" in schema ? [schema.const] : schema.enum;
    if (Array.isArray(choices)) return either(...choices.map((choice) => literal(spacedJson(choice))));
    if (Array.isArray(anyOf) && !properties) return either(...anyOf.map((option) => jsonValue(option, root)));
    if (typeof $ref === "string") {
      const path = $ref.split("/").slice(1);
      return jsonValue(
        path.reduce<Json | undefined>((node, key) => (isObject(node) ? node[key] : undefined), root),
        root,
      );
    }
    const ofType = (type: Json): Pattern => {
      if (type === "array") return list("[", jsonValue(schema.items, root), "]", Number(minItems), Number(maxItems));
      if (type !== "object") return scalars[String(type)] ?? jsonValue({}, root);
      if (isObject(properties)) return record(properties, Array.isArray(required) ? required : [], root);
      return list("{", sequence(string, literal(": "), jsonValue(schema.additionalProperties, root)), "}");
    };
    return either(...[schema.type ?? (properties ? "object" : anyType)].flat().map(ofType));
  });
}

/** Text up to the first call. Where no call is allowed, a model that has one in mind is stopped at its first token. */
function prose(mayCall: boolean): Pattern {
  return (text, _at, next) => {
    if (!mayCall && /^\s*<|<tool_/.test(text)) return [];
    const call = text.indexOf(callTag);
    if (call < 0) next.push("");
    return [call < 0 ? text.length : call];
  };
}

/** The replies that a request permits: text, or text and then one call to an allowed tool. */
export function replyGrammar({ tools = [], allowedTools, requireCall, strict }: ChatRequest): Grammar {
  if (!tools.length) return () => ({ complete: true, next: [""] });
  const calls = tools
    .filter(({ name }) => allowedTools?.includes(name) ?? true)
    .map(({ name, parameters }) =>
      sequence(
        literal(`${callTag}[{"name": ${JSON.stringify(name)}, "arguments": `),
        jsonValue(strict ? { type: "object", ...parameters } : { type: "object" }, parameters),
        literal(`}]${callEndTag}`),
      ),
    );
  const reply =
    requireCall && calls.length ? either(...calls) : sequence(prose(calls.length > 0), either(nothing, ...calls));
  return (text) => {
    const next: string[] = [];
    return { complete: reply(text, 0, next).includes(text.length), next };
  };
}
