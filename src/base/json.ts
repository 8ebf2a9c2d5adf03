import { hash } from "node:crypto";
import { stringify } from "safe-stable-stringify";

export type Json = string | number | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value that `text` spells, or undefined when it is not JSON. */
export function tryJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A call's arguments as servers, models and logs give them: an object, its JSON text, or nothing. All else stays text. */
export function argumentsOf(given: Json | undefined): JsonObject | string {
  if (given === undefined || given === null || given === "") return {};
  if (typeof given !== "string") return isObject(given) ? given : JSON.stringify(given);
  // A failed parse is slow, and commands and patches are plainly not JSON.
  const parsed = given.trimStart()[0] === "{" ? tryJson(given) : undefined;
  return isObject(parsed) ? parsed : given;
}

/** JSON with sorted keys, so that equal data has equal text. */
export function canonical(value: unknown): string {
  return stringify(value) ?? "null";
}

/** Names data by its content, in 96 bits. */
export function contentHash(value: unknown): string {
  return hash("sha256", canonical(value), "hex").slice(0, 24);
}
