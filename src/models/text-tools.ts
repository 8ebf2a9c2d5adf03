import { isObject, type Json, type JsonObject } from "../base/json.js";
import type { Call, ToolSpec } from "../base/terms.js";
import type { Message } from "./contract.js";

export interface TextMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

export const callTag = "<tool_call>";
export const callEndTag = "</tool_call>";

/** JSON spaced as Python writes it, which is how models saw it in training. */
export function spacedJson(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(spacedJson).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const stated = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${stated.map(([key, field]) => `${JSON.stringify(key)}: ${spacedJson(field)}`).join(", ")}}`;
}

function callsText(calls: Call[] = []): string {
  if (!calls.length) return "";
  return callTag + spacedJson(calls.map((call) => ({ name: call.name, arguments: call.arguments }))) + callEndTag;
}

function toolLine({ name, description, parameters }: ToolSpec): string {
  const { $schema, additionalProperties, ...rest } = parameters;
  const schema: JsonObject = additionalProperties ? { ...rest, additionalProperties } : rest;
  return JSON.stringify({ name, description, parameters: schema });
}

function toolsText(tools: ToolSpec[]): string {
  return [
    "You can call these tools:",
    `<tools>\n${tools.map(toolLine).join("\n")}\n</tools>`,
    "To call a tool, reply in this form, and its result will follow:",
    callsText([{ id: "", name: "tool_name", arguments: { argument: "value" } }]),
  ].join("\n");
}

/** The conversation for a model that knows only text, in SmolLM2's call syntax. Roles alternate, as templates demand. */
export function withToolsInText(messages: Message[], tools: ToolSpec[] = []): TextMessage[] {
  const turns = messages.map((message): TextMessage => {
    if (message.role === "assistant") return { role: "assistant", content: message.content + callsText(message.calls) };
    if (message.role === "tool") return { role: "user", content: `Result: ${message.content}` };
    return { ...message };
  });
  if (tools.length) turns.splice(turns[0]?.role === "system" ? 1 : 0, 0, { role: "system", content: toolsText(tools) });
  const joined: TextMessage[] = [];
  for (const turn of turns) {
    const last = joined.at(-1);
    if (last?.role === turn.role) last.content += `\n\n${turn.content}`;
    else joined.push(turn);
  }
  return joined;
}
