// OpenTelemetry spans with the GenAI, OpenInference, OpenLLMetry or Vercel AI SDK attributes.

import { isObject, type Json, type JsonObject } from "../../base/json.js";
import type { Usage } from "../../base/terms.js";
import { amount, decoded, type Field, label, list, object, objects, textOf, timeOf } from "../fields.js";
import type { EventFormat } from "./format.js";
import { readSpans, type Span } from "./spans.js";

/** OTLP wraps each value in its type. */
function plain(value: Field): Json {
  if (!isObject(value)) return value ?? null;
  if (value.arrayValue) return list(object(value.arrayValue).values).map(plain);
  if (value.kvlistValue) return attributesOf(object(value.kvlistValue).values);
  return Object.values(value)[0] ?? null;
}

function attributesOf(value: Field): JsonObject {
  return Array.isArray(value)
    ? Object.fromEntries(objects(value).map(({ key, value }) => [textOf(key), plain(value)]))
    : object(value);
}

/** Rebuilds the list that was flattened into `prefix.0.role`, `prefix.0.tool_calls.0.name` and so on. */
function unflattened(attributes: JsonObject, prefix: string): JsonObject[] | undefined {
  const items = new Map<number, JsonObject>();
  for (const key in attributes) {
    const [, index, name] =
      (key.startsWith(prefix) &&
        /^\.(\d+)\.(?:message\.|message_content\.|tool_call\.|tool\.)?(?:function\.)?(.+)/.exec(
          key.slice(prefix.length),
        )) ||
      [];
    if (!name) continue;
    if (!items.has(Number(index))) items.set(Number(index), Object.create(null));
    items.get(Number(index))![name] = attributes[key];
  }
  return items.size ? [...items].sort(([a], [b]) => a - b).map(([, item]) => item) : undefined;
}

function flatMessages(attributes: JsonObject, prefix: string, role: string): JsonObject[] | undefined {
  return unflattened(attributes, prefix)?.map((message) => ({
    role,
    ...message,
    content: message.content ?? unflattened(message, "contents"),
    tool_calls: unflattened(message, "tool_calls"),
  }));
}

/** Older GenAI conventions put each message in an event. */
function eventMessages(events: JsonObject[], pattern: RegExp): JsonObject[] | undefined {
  const messages = events.flatMap((event) => {
    const match = pattern.exec(textOf(event.name ?? event.event_name));
    const { content, message, ...rest } = attributesOf(event.attributes);
    return match
      ? [
          {
            ...rest,
            role: match[1] ?? "assistant",
            content: decoded(content ?? message),
            tool_calls: decoded(rest.tool_calls),
          },
        ]
      : [];
  });
  return messages.length ? messages : undefined;
}

type Pick = (...names: string[]) => Field;

function usageIn(pick: Pick): Usage {
  const count = (...names: string[]): number | undefined => amount(pick(...names));
  const [inputCost, outputCost] = [count("gen_ai.usage.input_cost"), count("gen_ai.usage.output_cost")];
  return {
    inputTokens: count(
      "gen_ai.usage.input_tokens",
      "gen_ai.usage.prompt_tokens",
      "llm.token_count.prompt",
      "ai.usage.promptTokens",
    ),
    cachedInputTokens: count(
      "gen_ai.usage.cache_read.input_tokens",
      "gen_ai.usage.cache_read_input_tokens",
      "llm.token_count.prompt_details.cache_read",
    ),
    cacheWriteTokens: count(
      "gen_ai.usage.cache_creation.input_tokens",
      "gen_ai.usage.cache_creation_input_tokens",
      "llm.token_count.prompt_details.cache_write",
    ),
    outputTokens: count(
      "gen_ai.usage.output_tokens",
      "gen_ai.usage.completion_tokens",
      "llm.token_count.completion",
      "ai.usage.completionTokens",
    ),
    reasoningTokens: count(
      "gen_ai.usage.reasoning.output_tokens",
      "gen_ai.usage.reasoning_tokens",
      "llm.token_count.completion_details.reasoning",
    ),
    costUsd:
      count("gen_ai.usage.cost", "llm.cost.total") ??
      (inputCost === undefined ? undefined : inputCost + (outputCost ?? 0)),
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

function errorOf(span: JsonObject, attributes: JsonObject): string | undefined {
  const status = object(span.status);
  const code = status.code ?? status.status_code ?? span.status_code ?? attributes["otel.status_code"];
  const failed = code === 2 || /error/i.test(textOf(code)) || attributes.error === true;
  return failed ? (label(status.message ?? status.description ?? attributes["error.type"]) ?? "error") : undefined;
}

function spanOf(raw: JsonObject): Span {
  const attributes = attributesOf(raw.attributes ?? raw.tags);
  const pick: Pick = (...names) =>
    names.map((name) => attributes[name]).find((value) => value !== undefined && value !== null);
  const kinds = [
    "gen_ai.operation.name",
    "openinference.span.kind",
    "traceloop.span.kind",
    "llm.request.type",
    "ai.operationId",
  ]
    .map((name) => textOf(attributes[name]))
    .join(" ");
  const events = objects(raw.events ?? raw.span_events);
  const start = instant(
    raw.startTimeUnixNano ?? raw.start_time_unix_nano ?? raw.start_time ?? raw.startTime ?? raw.timestamp,
  );
  const lastedMicroseconds = amount(raw.duration);
  const span: Span = {
    id: spanId(raw),
    parent: parentId(raw),
    kind: "other",
    start,
    end:
      instant(raw.endTimeUnixNano ?? raw.end_time_unix_nano ?? raw.end_time) ??
      (start && lastedMicroseconds && start + lastedMicroseconds / 1e6),
    usage: usageIn(pick),
    error: errorOf(raw, attributes),
  };
  if (/\b(execute_tool|tool|toolCall)\b/i.test(kinds)) {
    const name = label(
      pick("gen_ai.tool.name", "tool.name", "traceloop.entity.name", "ai.toolCall.name") ??
        raw.name ??
        raw.operationName,
    );
    // Google's ADK sums up parallel calls in one more span.
    if (name === "(merged tools)") return span;
    return {
      ...span,
      kind: "tool",
      name,
      callId: label(pick("gen_ai.tool.call.id", "tool_call.id", "ai.toolCall.id")),
      input:
        pick(
          "gen_ai.tool.call.arguments",
          "gen_ai.tool.args",
          "gcp.vertex.agent.tool_call_args",
          "tool_arguments",
          "input.value",
          "traceloop.entity.input",
          "ai.toolCall.args",
        ) ?? eventMessages(events, /^gen_ai\.(tool)\.message$/)?.[0]?.content,
      output:
        pick(
          "gen_ai.tool.call.result",
          "gen_ai.output",
          "gcp.vertex.agent.tool_response",
          "tool_response",
          "output.value",
          "traceloop.entity.output",
          "ai.toolCall.result",
        ) ?? eventMessages(events, /^gen_ai\.choice$/)?.[0]?.content,
    };
  }
  const name = label(pick("gen_ai.response.model", "gen_ai.request.model", "llm.model_name"));
  const unnamedCall = !kinds.trim() && name;
  if (!unnamedCall && !/\b(chat|llm|call_llm|generate_content|(text_)?completion|doGenerate|doStream)\b/i.test(kinds))
    return span;
  return {
    ...span,
    kind: "model",
    name,
    input:
      pick("gen_ai.input.messages", "gcp.vertex.agent.llm_request", "ai.prompt.messages") ??
      flatMessages(attributes, "llm.input_messages", "user") ??
      flatMessages(attributes, "gen_ai.prompt", "user") ??
      eventMessages(events, /^gen_ai\.(\w+)\.message$/) ??
      pick("input.value", "gen_ai.prompt"),
    output:
      pick("gen_ai.output.messages", "gcp.vertex.agent.llm_response", "ai.response.text") ??
      flatMessages(attributes, "llm.output_messages", "assistant") ??
      flatMessages(attributes, "gen_ai.completion", "assistant") ??
      eventMessages(events, /^gen_ai\.choice$/) ??
      pick("output.value", "gen_ai.completion", "gen_ai.output"),
    tools:
      pick("gen_ai.tool.definitions") ??
      unflattened(attributes, "llm.tools")?.map((tool) => decoded(tool.json_schema) ?? null) ??
      unflattened(attributes, "llm.request.functions")?.map((tool) => ({
        ...tool,
        parameters: decoded(tool.parameters),
      })),
  };
}

export const otel: EventFormat = {
  name: "otel",
  matches: (span) =>
    (span.name ?? span.operationName) !== undefined && spanId(span) !== undefined && traceId(span) !== undefined,
  readEvents: (spans) =>
    readSpans(spans.map(spanOf)).map((draft) => ({ ...draft, meta: { trace: traceId(spans[0]!) } })),
  trace: { idOf: (span) => traceId(span)!, ends: (span) => !parentId(span) },
};
