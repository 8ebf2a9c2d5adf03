import { isObject, type JsonObject } from "../../base/json.js";
import type { ToolSpec } from "../../base/terms.js";
import type { ChatRequest, Message } from "../contract.js";
import { withToolsInText } from "../text-tools.js";
import type { Habit } from "./quirks.js";

export function offeredTools({ tools = [], allowedTools }: ChatRequest): ToolSpec[] {
  return allowedTools ? tools.filter(({ name }) => allowedTools.includes(name)) : tools;
}

/** Nine letters and digits, which every server takes. */
export function callId(position: number): string {
  return `call${String(position).padStart(5, "0")}`;
}

function nativeMessages(messages: Message[], habits: Set<Habit>): JsonObject[] {
  const used = new Set<string>();
  // Examples taken from logs may repeat ids, so results are paired with the calls of the turn before, in order.
  let open: { own: string; sent: string }[] = [];
  return messages.map((message): JsonObject => {
    if (message.role === "tool") {
      const at = open.findIndex(({ own }) => own === message.callId);
      return {
        role: "tool",
        tool_call_id: at < 0 ? message.callId : open.splice(at, 1)[0]!.sent,
        content: message.content,
      };
    }
    if (message.role !== "assistant") return { role: message.role, content: message.content };
    const { tool_calls: callEchoes, ...echo } = (habits.has("no-echo") ? undefined : message.echo) ?? {};
    open = [];
    const calls = message.calls?.map(({ id, name, arguments: given }) => {
      let sent = id;
      if (habits.has("short-ids") || !id) sent = callId(used.size);
      for (let spare = used.size; used.has(sent); spare++) sent = callId(spare);
      used.add(sent);
      open.push({ own: id, sent });
      // Broken JSON in the history would make llama.cpp and Ollama refuse every later request.
      const text = JSON.stringify(typeof given === "string" ? { unparsed: given } : given);
      const extra = isObject(callEchoes) ? callEchoes[id] : undefined;
      return { ...(isObject(extra) && extra), id: sent, type: "function", function: { name, arguments: text } };
    });
    return { ...echo, role: "assistant", content: message.content, tool_calls: calls?.length ? calls : undefined };
  });
}

/** With tools in text, a server that can hold its output to a schema can still be made to call one. */
function callFormat(tools: ToolSpec[], strict: boolean | undefined): JsonObject {
  const calls = tools.map(({ name, parameters }) => ({
    type: "object",
    properties: { name: { const: name }, arguments: strict ? parameters : { type: "object" } },
    required: ["name", "arguments"],
    additionalProperties: false,
  }));
  const schema = { type: "array", items: { anyOf: calls }, minItems: 1, maxItems: 1 };
  return { type: "json_schema", json_schema: { name: "calls", schema } };
}

/** The body of a chat completion, without the model's name. */
export function requestBody(request: ChatRequest, habits: Set<Habit>): JsonObject {
  const { messages, requireCall, strict, maxOutputTokens, temperature, seed } = request;
  const tools = offeredTools(request);
  const mustCall = requireCall && tools.length > 0;
  const common = {
    [habits.has("max-completion-tokens") ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
    temperature: habits.has("no-temperature") ? undefined : temperature,
    seed: seed === undefined || habits.has("no-seed") ? undefined : seed & 0x7fffffff,
  };
  if (habits.has("tools-in-text")) {
    return {
      messages: withToolsInText(messages, tools).map(({ role, content }) => ({ role, content })),
      response_format: mustCall && !habits.has("no-response-format") ? callFormat(tools, strict) : undefined,
      ...common,
    };
  }
  const functions = tools.map(({ name, description, parameters }) => ({
    type: "function",
    function: { name, description, parameters, strict: strict && !habits.has("no-strict") ? true : undefined },
  }));
  return {
    messages: nativeMessages(messages, habits),
    tools: tools.length ? functions : undefined,
    tool_choice: mustCall && !habits.has("no-tool-choice") ? "required" : undefined,
    ...common,
  };
}
