import { argumentsOf, isObject, type Json, type JsonObject } from "../base/json.js";
import { type Field, joined, label, list, object, textOf } from "./fields.js";
import type { Step, ToolCall } from "./record.js";
import { usageOf } from "./usage.js";

const roles = new Map<Field, Step["role"] | "tool">([
  ["user", "user"],
  ["assistant", "agent"],
  ["tool", "tool"],
  ["system", "system"],
  ["developer", "system"],
  ["human", "user"],
  ["agent", "agent"],
  ["ai", "agent"],
  ["gpt", "agent"],
  ["model", "agent"],
  ["function", "tool"],
  ["ipython", "tool"],
  ["observation", "tool"],
  ["tool-response", "tool"],
]);

export function roleOf(message: JsonObject): Step["role"] | "tool" | undefined {
  const role = message.role ?? message.from ?? message.type;
  const known = roles.get(role) ?? roles.get(label(role)?.trim().toLowerCase());
  if (known || typeof message.role !== "string") return known;
  // Multi-agent logs name their own roles.
  return list(message.tool_calls).length ? "agent" : message.tool_call_id ? "tool" : undefined;
}

export function isCutOff(reason: Field): true | undefined {
  return reason === "length" || reason === "max_tokens" || undefined;
}

/** Builds steps from messages, and gives each result to its call. */
export class Transcript {
  readonly steps: Step[] = [];
  /** The calls of the last step that made any, and how many at its start have their result. */
  private latest: ToolCall[] = [];
  private answered = 0;
  /** Earlier calls that still wait for a result, by id. */
  private waiting?: Map<string, ToolCall>;

  /** `onOrphan` takes each result that answers no call. Without it, one is kept as a user step, as the model saw it. */
  constructor(private readonly onOrphan?: (id: Field, result: string) => void) {}

  say(role: Step["role"], text: string): Step {
    const step = { role, text, calls: [] };
    this.steps.push(step);
    return step;
  }

  /** The agent's turn in progress, for logs that spread one reply over several records. */
  turn(): Step {
    const last = this.steps.at(-1);
    return last?.role === "agent" && last.calls[0]?.result === undefined ? last : this.say("agent", "");
  }

  call(step: Step, id: Field, name: Field, input: Field): ToolCall {
    if (this.latest !== step.calls) {
      for (; this.answered < this.latest.length; this.answered++) {
        const call = this.latest[this.answered]!;
        this.waiting ??= new Map();
        if (call.result === undefined) this.waiting.set(call.id, call);
      }
      this.latest = step.calls;
      this.answered = 0;
    }
    const call = { id: label(id) ?? "", name: label(name) ?? "unknown", arguments: argumentsOf(input) };
    step.calls.push(call);
    return call;
  }

  /** Ids may be absent or repeat, so the newest step's open calls come first, in order. */
  open(id: string | undefined): ToolCall | undefined {
    while (this.latest[this.answered]?.result !== undefined) this.answered++;
    const next = this.latest[this.answered];
    if (next && (id === undefined || next.id === id || !next.id)) return next;
    if (id === undefined) return undefined;
    const call = this.latest.find((call) => call.id === id && call.result === undefined) ?? this.waiting?.get(id);
    return call?.result === undefined ? call : undefined;
  }

  answer(id: Field, result: string, isError?: Field): void {
    // Some writers give a lone call and its result different ids.
    const lone = this.latest.length === 1 && this.steps.at(-1)?.calls === this.latest;
    const call = this.open(label(id)) ?? (lone ? this.open(undefined) : undefined);
    if (call) {
      call.result = result;
      if (typeof isError === "boolean") call.isError = isError;
    } else if (this.onOrphan) this.onOrphan(id, result);
    else if (result) this.say("user", result);
  }

  /** One chat message in any provider's dialect. `into` continues a reply that was logged in pieces. */
  add(message: JsonObject, into?: Step): Step | undefined {
    const role = roleOf(message) ?? "user";
    const content = message.content ?? message.parts ?? message.value ?? message.text;
    if (role === "tool" && !(Array.isArray(content) && content.some(isResult))) {
      const { error, status } = message;
      const id = message.tool_call_id ?? list(message.tool_call_ids)[0] ?? message.id;
      const fault = error && error !== true ? textOf(object(error).message ?? error) : "";
      this.answer(id, joined(textOf(content), fault), error || status === "error" ? true : (message.is_error ?? error));
      return undefined;
    }
    const parts = Array.isArray(content) ? content : undefined;
    if (role !== "agent" && parts?.length && parts.every(isResult)) {
      for (const part of parts) this.addResult(object(part));
      return undefined;
    }
    const step = into ?? this.say(role === "tool" ? "user" : role, "");
    if (parts) for (const part of parts) this.addPart(step, part);
    else step.text = joined(step.text, textOf(content ?? message.refusal));
    if (role !== "agent") return step;

    const calls = message.tool_calls ?? message.toolCalls ?? object(message.additional_kwargs).tool_calls;
    // Some writers list a call both among the parts and beside them.
    if (!step.calls.length || into) for (const call of list(calls)) this.addCall(step, object(call));
    if (isObject(message.function_call) && !step.calls.length) this.addCall(step, message.function_call);
    const reasoning = message.reasoning_content ?? message.reasoning;
    if (reasoning) step.reasoning = textOf(reasoning);
    if (message.usage) step.usage = usageOf(message.usage, message.cost);
    if (message.model) step.model = label(message.model);
    if (isCutOff(message.finish_reason ?? message.stop_reason)) step.cutOff = true;
    return step;
  }

  /** One item of OpenAI's Responses API, or a chat message. */
  addItem(item: JsonObject): Step | undefined {
    const type = typeof item.type === "string" ? item.type : "";
    if (type.endsWith("_output")) {
      this.answer(item.call_id ?? item.id, textOf(item.output ?? item.tools));
    } else if (type.endsWith("_call")) {
      const name = item.name ?? type.slice(0, -"_call".length);
      const call = this.call(this.turn(), item.call_id ?? item.id, name, item.arguments ?? item.input ?? item.action);
      // Tools that the provider runs carry their own result.
      if (item.output || item.error) this.answer(call.id, textOf(item.error || item.output), Boolean(item.error));
    } else if (type === "reasoning") {
      const step = this.turn();
      step.reasoning =
        joined(step.reasoning, textOf(list(item.content).length ? item.content : item.summary)) || undefined;
    } else if (roleOf(item) || label(item.role)) {
      const last = this.steps.at(-1);
      const thinking = roleOf(item) === "agent" && last?.role === "agent" && !last.text && !last.calls.length;
      return this.add(item, thinking && last.reasoning ? last : undefined);
    }
    return undefined;
  }

  addCall(step: Step, call: JsonObject): void {
    const named = isObject(call.function) ? call.function : isObject(call.custom) ? call.custom : call;
    const id = call.id ?? call.toolCallId ?? call.toolUseId;
    this.call(step, id, named.name ?? call.function ?? call.toolName, named.arguments ?? named.args ?? named.input);
  }

  private addResult(part: JsonObject): void {
    const result = object(part.function_response ?? part.functionResponse ?? part.toolResult ?? part);
    const id = result.tool_use_id ?? result.toolCallId ?? result.toolUseId ?? result.id;
    const text = textOf(result.content ?? result.response ?? result.result ?? result.output);
    this.answer(id, text, result.status === "error" || result.is_error);
  }

  private addPart(step: Step, value: Json): void {
    const part = object(value);
    const type = label(part.type) ?? "";
    const call = part.function_call ?? part.functionCall ?? part.toolUse;
    if (isResult(part)) this.addResult(part);
    else if (call || /tool_use$|^tool.call$/.test(type)) {
      // Inspect's `tool_use` parts are searches that the provider ran, and hold no call of the agent's.
      if (step.role === "agent" && !part.tool_type) this.addCall(step, object(call ?? part));
    } else if (/thinking|reasoning/.test(type) || part.thought === true) {
      const thought = part.redacted ? part.summary : (part.thinking ?? part.reasoning ?? part.text ?? part.content);
      step.reasoning = joined(step.reasoning, textOf(object(thought).text ?? thought)) || undefined;
    } else step.text = joined(step.text, textOf(part.text ?? part.refusal ?? value));
  }
}

function isResult(value: Json): boolean {
  const part = object(value);
  if (typeof part.type === "string") return /tool.result$|^tool_call_response$/.test(part.type);
  return Boolean(part.function_response ?? part.functionResponse ?? part.toolResult);
}

export function stepsOf(messages: JsonObject[]): Step[] {
  const transcript = new Transcript();
  for (const message of messages) transcript.addItem(message);
  return transcript.steps;
}
