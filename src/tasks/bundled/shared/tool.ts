import type { Tool } from "../../../agent/task.js";
import type { Json, JsonObject } from "../../../base/json.js";

interface Types {
  string: string;
  number: number;
  integer: number;
  "string[]": string[];
}

/** A type's name, or the list of allowed words. */
type Parameter = keyof Types | readonly string[];
type ValueOf<Kind> = Kind extends keyof Types ? Types[Kind] : Kind extends readonly (infer Word)[] ? Word : never;

/** Parameters by name. A name that ends in "?" is optional. */
export type Shape = Record<string, Parameter>;
type ArgumentsOf<Given extends Shape> = {
  [Name in keyof Given as Name extends `${string}?` ? never : Name]: ValueOf<Given[Name]>;
} & { [Name in keyof Given as Name extends `${infer Bare}?` ? Bare : never]?: ValueOf<Given[Name]> };

function schemaOf(parameter: Parameter): JsonObject {
  if (typeof parameter !== "string") return { type: "string", enum: [...parameter] };
  return parameter === "string[]" ? { type: "array", items: { type: "string" } } : { type: parameter };
}

/** A tool with the shortest schema that describes it, since a small model pays for every token. */
export function tool<const Given extends Shape>(
  name: string,
  description: string,
  shape: Given,
  run: (args: ArgumentsOf<Given>, signal?: AbortSignal) => Json | Promise<Json>,
): Tool {
  const properties = Object.entries(shape).map(([key, parameter]) => [key.replace("?", ""), schemaOf(parameter)]);
  const required = Object.keys(shape).filter((key) => !key.endsWith("?"));
  return {
    name,
    description,
    parameters: { type: "object", properties: Object.fromEntries(properties), required },
    run: run as Tool["run"],
  };
}

/** Gives the agent an error result. */
export function refuse(message: string): never {
  throw new Error(message);
}
