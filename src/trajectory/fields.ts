import { checkNesting } from "../base/limits.js";
// Logs are other programs' output and hold nulls and oddities anywhere, so readers pick fields through these.

import { isObject, type Json, type JsonObject, tryJson } from "../base/json.js";
import type { ToolSpec } from "../base/terms.js";

export type Field = Json | undefined;

const nothing: JsonObject = Object.freeze({});

export function object(value: Field): JsonObject {
  return isObject(value) ? value : nothing;
}

export function list(value: Field): Json[] {
  return Array.isArray(value) ? value : [];
}

export function objects(value: Field): JsonObject[] {
  return list(value).filter(isObject);
}

/** A name or an id, which some writers give as a number. Empty is absent. */
export function label(value: Field): string | undefined {
  return typeof value === "number" ? String(value) : (typeof value === "string" && value) || undefined;
}

/** Protobuf's JSON writes 64-bit integers as text. */
export function amount(value: Field): number | undefined {
  const number = typeof value === "string" && value.trim() ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

/** The data that a field holds as JSON text, or else the field. */
export function decoded(value: Field): Field {
  return typeof value === "string" && /^\s*["[{]/.test(value) ? (decoded(tryJson(value)) ?? value) : value;
}

const media = /image|audio|video|document|file|blob/;

function isPart(value: Json): boolean {
  const { type, text } = object(value);
  return typeof text === "string" || (typeof type === "string" && (type === "text" || media.test(type)));
}

/** The text of a message or result: a string, or typed parts with media as `[image]`, or other data as JSON. */
export function textOf(value: Field): string {
  if (typeof value === "string") return value;
  if (value === undefined || value === null) return "";
  if (Array.isArray(value) && value.every(isPart)) return value.map(textOf).join("\n");
  const { type, text, content } = object(value);
  if (typeof type === "string" && isPart(value)) return media.test(type) ? `[${type}]` : textOf(text ?? content);
  checkNesting(value, "A message or result");
  return JSON.stringify(value);
}

export function joined(first: string | undefined, second: string): string {
  return first && second ? `${first}\n${second}` : first || second;
}

/** Tool definitions as OpenAI, Anthropic, MCP or OpenHands spell them. */
export function toolsOf(value: Field): ToolSpec[] | undefined {
  const tools = objects(value).flatMap((entry) => {
    const tool = isObject(entry.function) ? entry.function : entry;
    const name = label(tool.name ?? tool.title ?? tool.type);
    const parameters = object(tool.parameters ?? tool.input_schema ?? tool.inputSchema);
    return name ? [{ name, description: textOf(tool.description), parameters }] : [];
  });
  return tools.length ? tools : undefined;
}

/** Seconds since 1970, from an ISO date. One without a zone is read as UTC, so that no result depends on the machine. */
export function timeOf(value: Field): number | undefined {
  if (typeof value !== "string") return undefined;
  const milliseconds = Date.parse(/:\d\d:\d\d(\.\d+)?$/.test(value) ? `${value}Z` : value);
  // Date drops the digits past a millisecond, which still order spans.
  return amount((milliseconds + Number(`0.${/\.\d{3}(\d+)/.exec(value)?.[1] ?? 0}`)) / 1000);
}

/** From the first of these events that has a timestamp to the last. */
export function secondsOver(events: JsonObject[]): number | undefined {
  const timed = (event: JsonObject): boolean => timeOf(event.timestamp) !== undefined;
  const [first, last] = [events.find(timed), events.findLast(timed)];
  return first === last ? undefined : Math.abs(timeOf(last?.timestamp)! - timeOf(first?.timestamp)!);
}
