// OpenTelemetry spans with the GenAI, OpenInference, OpenLLMetry or Vercel AI SDK attributes.

import { isObject, type Json, type JsonObject } from "../../base/json.js";
import type { Usage } from "../../base/terms.js";
import { amount, decoded, type Field, label, list, object, objects, textOf, timeOf } from "../fields.js";
import type { Span, SpanFormat } from "./spans.js";

type Attributes = Map<string, Field>;

/** OTLP wraps each value in its type. */
function plain(value: Field): Json {
  if (!isObject(value)) return value ?? null;
  if (value.stringValue !== undefined) return value.stringValue;
  if (value.arrayValue) return list(object(value.arrayValue).values).map(plain);
  if (value.kvlistValue) return Object.fromEntries(attributesOf(object(value.kvlistValue).values));
  return Object.values(value)[0] ?? null;
}

function attributesOf(value: Field): Attributes {
  if (!Array.isArray(value)) return new Map(Object.entries(object(value)));
  const attributes: Attributes = new Map();
  for (const pair of value) attributes.set(textOf(object(pair).key), plain(object(pair).value));
  return attributes;
}

/** The attributes that state each field, in the order of preference. */
const spellings = {
  kind: [
    "openinference.span.kind",
    "gen_ai.operation.name",
    "traceloop.span.kind",
    "llm.request.type",
    "ai.operationId",
  ],
  status: ["otel.status_code", "error"],
  errorType: ["error.type"],
  model: ["gen_ai.response.model", "gen_ai.request.model", "llm.model_name"],
  request: ["gen_ai.input.messages", "gcp.vertex.agent.llm_request", "ai.prompt.messages"],
  reply: ["gen_ai.output.messages", "gcp.vertex.agent.llm_response", "ai.response.text"],
  tools: ["gen_ai.tool.definitions"],
  tool: ["gen_ai.tool.name", "tool.name", "traceloop.entity.name", "ai.toolCall.name"],
  callId: ["gen_ai.tool.call.id", "tool_call.id", "ai.toolCall.id"],
  input: [
    "gen_ai.tool.call.arguments",
    "gen_ai.tool.args",
    "gcp.vertex.agent.tool_call_args",
    "tool_arguments",
    "ai.toolCall.args",
    "input.value",
    "traceloop.entity.input",
    "gen_ai.prompt",
  ],
  output: [
    "gen_ai.tool.call.result",
    "gcp.vertex.agent.tool_response",
    "tool_response",
    "ai.toolCall.result",
    "output.value",
    "traceloop.entity.output",
    "gen_ai.completion",
    "gen_ai.output",
  ],
  inputTokens: [
    "gen_ai.usage.input_tokens",
    "gen_ai.usage.prompt_tokens",
    "llm.token_count.prompt",
    "ai.usage.promptTokens",
  ],
  cachedInputTokens: [
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
  ],
  cacheWriteTokens: [
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_creation_input_tokens",
    "llm.token_count.prompt_details.cache_write",
  ],
  outputTokens: [
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "llm.token_count.completion",
    "ai.usage.completionTokens",
  ],
  reasoningTokens: [
    "gen_ai.usage.reasoning.output_tokens",
    "gen_ai.usage.reasoning_tokens",
    "llm.token_count.completion_details.reasoning",
  ],
  cost: ["gen_ai.usage.cost", "llm.cost.total"],
  inputCost: ["gen_ai.usage.input_cost"],
  outputCost: ["gen_ai.usage.output_cost"],
};

type Stated = Partial<Record<keyof typeof spellings, Field>>;

const fieldsByAttribute = new Map(
  Object.entries(spellings).flatMap(([field, names]) => names.map((name) => [name, field as keyof Stated] as const)),
);

function statedIn(attributes: Attributes): Stated {
  const stated: Stated = {};
  for (const name of attributes.keys()) {
    const field = fieldsByAttribute.get(name);
    const value = attributes.get(name);
    if (!field || value === null) continue;
    stated[field] =
      stated[field] === undefined ? value : attributes.get(spellings[field].find((name) => attributes.has(name))!);
  }
  return stated;
}

/** Rebuilds the list that was flattened into `prefix.0.role`, `prefix.0.tool_calls.0.name` and so on. */
function unflattened(attributes: Attributes, prefix: string): JsonObject[] | undefined {
  let items: Map<number, JsonObject> | undefined;
  for (const key of attributes.keys()) {
    if (!key.startsWith(prefix)) continue;
    const [, index, name] =
      /^\.(\d+)\.(?:(?:message|message_content|tool_call|tool|function)\.)*(.+)/.exec(key.slice(prefix.length)) ?? [];
    if (!name) continue;
    items ??= new Map();
    if (!items.has(Number(index))) items.set(Number(index), Object.create(null));
    items.get(Number(index))![name] = attributes.get(key);
  }
  return items && [...items].sort(([a], [b]) => a - b).map(([, item]) => item);
}

function flatMessages(attributes: Attributes, prefix: string, role: string): JsonObject[] | undefined {
  return unflattened(attributes, prefix)?.map((message) => ({
    role,
    ...message,
    content: message.content ?? unflattened(attributesOf(message), "contents"),
    tool_calls: unflattened(attributesOf(message), "tool_calls"),
  }));
}

function flatTools(attributes: Attributes): Field {
  return (
    unflattened(attributes, "llm.tools")?.map((tool) => decoded(tool.json_schema) ?? null) ??
    unflattened(attributes, "llm.request.functions")?.map((tool) => ({ ...tool, parameters: decoded(tool.parameters) }))
  );
}

/** Older GenAI conventions put each message in an event. */
function eventMessages(span: JsonObject, pattern: RegExp): JsonObject[] | undefined {
  const messages: JsonObject[] = [];
  for (const event of objects(span.events ?? span.span_events)) {
    const match = pattern.exec(textOf(event.name ?? event.event_name));
    if (!match) continue;
    const { content, message, ...rest } = Object.fromEntries(attributesOf(event.attributes));
    messages.push({
      ...rest,
      role: match[1] ?? "assistant",
      content: decoded(content ?? message),
      tool_calls: decoded(rest.tool_calls),
    });
  }
  return messages.length ? messages : undefined;
}

function usageIn(stated: Stated): Usage | undefined {
  if ((stated.inputTokens ?? stated.outputTokens) === undefined) return undefined;
  const inputCost = amount(stated.inputCost);
  const input = amount(stated.inputTokens);
  const [read, written] = [amount(stated.cachedInputTokens), amount(stated.cacheWriteTokens)];
  const cache = (read ?? 0) + (written ?? 0);
  return {
    // The conventions put the cache inside the input, but some tracers pass on Anthropic's count, which lacks it.
    inputTokens: input !== undefined && cache > input ? input + cache : input,
    cachedInputTokens: read,
    cacheWriteTokens: written,
    outputTokens: amount(stated.outputTokens),
    reasoningTokens: amount(stated.reasoningTokens),
    costUsd:
      amount(stated.cost) ?? (inputCost === undefined ? undefined : inputCost + (amount(stated.outputCost) ?? 0)),
  };
}

// Integer ids above 2^53 are rounded as they are parsed. They are random, so the 53 bits left still tell them apart.
const spanId = (span: JsonObject): string | undefined =>
  label(span.spanId ?? span.span_id ?? span.spanID ?? object(span.context).span_id);
const traceId = (span: JsonObject): string | undefined =>
  label(span.traceId ?? span.trace_id ?? span.traceID ?? object(span.context).trace_id);
const parentId = (span: JsonObject): string | undefined =>
  label(
    span.parentSpanId ??
      span.parent_span_id ??
      span.parent_id ??
      object(span.parent).span_id ??
      object(span.parentSpanContext).spanId ??
      objects(span.references)[0]?.spanID,
  );

/** Seconds, from an ISO date or from a count of any unit down to nanoseconds. */
function instant(value: Field): number | undefined {
  let count = amount(value);
  if (count === undefined) return timeOf(value);
  while (count > 1e11) count /= 1000;
  return count;
}

function errorOf(span: JsonObject, stated: Stated): string | undefined {
  const status = object(span.status);
  const code = status.code ?? status.status_code ?? span.status_code ?? stated.status;
  const failed = code === 2 || code === true || (typeof code === "string" && /error/i.test(code));
  return failed ? (label(status.message ?? status.description ?? stated.errorType) ?? "error") : undefined;
}

function kindOf({ kind, model }: Stated): Span["kind"] {
  if (typeof kind !== "string") return model ? "model" : "other";
  if (/\b(execute_tool|tool|toolCall)$/i.test(kind)) return "tool";
  return /\b(chat|llm|call_llm|generate_content|(text_)?completion|doGenerate|doStream)$/i.test(kind)
    ? "model"
    : "other";
}

function spanOf(raw: JsonObject): Span {
  const attributes = attributesOf(raw.attributes ?? raw.tags);
  const stated = statedIn(attributes);
  const start = instant(
    raw.startTimeUnixNano ?? raw.start_time_unix_nano ?? raw.start_time ?? raw.startTime ?? raw.timestamp,
  );
  const microseconds = amount(raw.duration);
  const span: Span = {
    trace: traceId(raw)!,
    id: spanId(raw),
    parent: parentId(raw),
    kind: kindOf(stated),
    name: undefined,
    start,
    end:
      instant(raw.endTimeUnixNano ?? raw.end_time_unix_nano ?? raw.end_time) ??
      (start && microseconds && start + microseconds / 1e6),
    input: undefined,
    output: undefined,
    callId: label(stated.callId),
    usage: usageIn(stated),
    error: errorOf(raw, stated),
  };
  if (span.kind === "tool") {
    span.name = label(stated.tool ?? raw.name ?? raw.operationName);
    span.input = stated.input ?? eventMessages(raw, /^gen_ai\.(tool)\.message$/)?.[0]?.content;
    span.output = stated.output ?? eventMessages(raw, /^gen_ai\.choice$/)?.[0]?.content;
    // Google's ADK sums up parallel calls in one more span.
    if (span.name === "(merged tools)") span.kind = "other";
  } else if (span.kind === "model") {
    span.name = label(stated.model);
    span.input =
      stated.request ??
      flatMessages(attributes, "llm.input_messages", "user") ??
      flatMessages(attributes, "gen_ai.prompt", "user") ??
      eventMessages(raw, /^gen_ai\.(\w+)\.message$/) ??
      stated.input;
    span.output =
      stated.reply ??
      flatMessages(attributes, "llm.output_messages", "assistant") ??
      flatMessages(attributes, "gen_ai.completion", "assistant") ??
      eventMessages(raw, /^gen_ai\.choice$/) ??
      stated.output;
    span.tools = stated.tools ?? flatTools(attributes);
  }
  return span;
}

export const otel: SpanFormat = {
  name: "otel",
  matches: (span) =>
    (span.name ?? span.operationName) !== undefined && spanId(span) !== undefined && traceId(span) !== undefined,
  readSpan: spanOf,
};
