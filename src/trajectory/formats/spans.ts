// What OpenTelemetry and Langfuse share: a tree of timed spans, of which some are model calls and some tool calls.

import { isObject, type JsonObject } from "../../base/json.js";
import { totalUsage, type Usage } from "../../base/terms.js";
import { decoded, type Field, label, object, objects, textOf, toolsOf } from "../fields.js";
import { roleOf, Transcript } from "../transcript.js";
import { repliesOf } from "./chat.js";
import type { Draft } from "./format.js";

/** A format whose files interleave the spans of many traces. Each trace is an episode. */
export interface SpanFormat {
  name: string;
  matches(record: JsonObject): boolean;
  readSpan(record: JsonObject): Span;
}

export interface Span {
  trace: string;
  id?: string;
  parent?: string;
  kind: "model" | "tool" | "other";
  /** The tool's or the model's. */
  name?: string;
  /** In seconds. */
  start?: number;
  end?: number;
  input?: Field;
  output?: Field;
  tools?: Field;
  callId?: string;
  usage?: Usage;
  error?: string;
}

/** By id. A span without one is its own key. */
type Spans = Map<string | Span | undefined, Span>;

/** A span's input or output as messages, whether it holds those, a whole request or response, or plain text. */
function messagesIn(field: Field, role: "user" | "assistant"): JsonObject[] {
  const value = decoded(field);
  if (value === undefined || value === null) return [];
  const record = object(value);
  const replies = repliesOf(record);
  if (replies.length) return replies;
  // Gemini nests a reply's message in `content`.
  const inner = record.messages ?? record.contents ?? (isObject(record.content) ? record.content : value);
  const messages = objects(Array.isArray(inner) ? inner : [inner]).filter(
    (item) => roleOf(item) || /_call|reasoning/.test(textOf(item.type)),
  );
  const system = record.system ?? object(record.config).system_instruction;
  if (!messages.length) return [{ role, content: textOf(value) }];
  return system ? [{ role: "system", content: system }, ...messages] : messages;
}

/** Wrappers repeat their children's usage, so only the innermost spans that have `quality` count. */
function innermost(spans: Span[], byId: Spans, quality: (span: Span) => boolean): Set<Span> {
  const outer = new Set<Span>();
  const found = spans.filter(quality);
  for (const span of found) {
    for (let above = byId.get(span.parent); above && !outer.has(above); above = byId.get(above.parent))
      outer.add(above);
  }
  return new Set(found.filter((span) => !outer.has(span)));
}

/** The episode in one trace's spans, or none if it called no model and no tool. */
export function readSpans(unordered: Span[]): Draft[] {
  // An exporter that retries sends a span twice.
  const byId: Spans = new Map();
  for (const span of unordered) byId.set(span.id ?? span, span);
  const spans = [...byId.values()].sort((a, b) => (a.start ?? 0) - (b.start ?? 0));
  const paid = innermost(spans, byId, ({ usage }) => (usage?.inputTokens ?? usage?.outputTokens) !== undefined);
  const replies = innermost(spans, byId, ({ kind }) => kind === "model");
  const toolsTraced = spans.some(({ kind }) => kind === "tool");
  if (!toolsTraced && !replies.size && !paid.size) return [];

  const transcript = new Transcript();
  const heard = new Set<string>();
  for (const span of spans) {
    if (span.kind === "tool") {
      const last = transcript.steps.at(-1);
      const call = transcript.call(
        last?.role === "agent" ? last : transcript.turn(),
        span.callId ?? span.id,
        span.name,
        decoded(span.input),
      );
      const quoted = typeof span.output === "string" && span.output.startsWith('"');
      if (span.output !== undefined || span.error)
        call.result = textOf(quoted ? decoded(span.output) : span.output) || span.error || "";
      if (span.error) call.isError = true;
    } else if (replies.has(span)) {
      const wrapper = byId.get(span.parent)?.kind === "model" ? byId.get(span.parent) : undefined;
      addRequest(transcript, messagesIn(span.input ?? wrapper?.input, "user"), heard);
      const step = transcript.say("agent", "");
      const reply = new Transcript();
      for (const item of messagesIn(span.output ?? wrapper?.output, "assistant")) reply.addItem(item);
      const said = reply.steps.filter(({ role }) => role === "agent");
      step.text = said.map(({ text }) => text).join("\n");
      step.reasoning = said[0]?.reasoning;
      step.cutOff = said.at(-1)?.cutOff;
      step.model = span.name;
      step.seconds = lasted(span.start, span.end);
      if (paid.has(span)) step.usage = span.usage;
      // Where only the model's client is traced, its replies are the one record of the calls.
      if (!toolsTraced)
        for (const call of said.flatMap(({ calls }) => calls))
          transcript.call(step, call.id, call.name, call.arguments);
    }
  }
  const end = spans.reduce((latest, span) => Math.max(latest, span.end ?? 0), 0);
  return [
    {
      steps: transcript.steps,
      tools: toolsOf(decoded(spans.find((span) => span.tools)?.tools)),
      usage: totalUsage([...paid].map((span) => span.usage)),
      seconds: lasted(spans[0]?.start, end),
      stop: spans.some((span) => span.error && !span.parent) ? "error" : undefined,
      meta: { trace: spans[0]?.trace },
    },
  ];
}

function lasted(start: number | undefined, end: number | undefined): number | undefined {
  return start && end ? Math.round((end - start) * 1e6) / 1e6 : undefined;
}

/** Each request repeats the history, so only new prompts are kept, and the results of calls that still lack one. */
function addRequest(transcript: Transcript, messages: JsonObject[], heard: Set<string>): void {
  const answer = (id: Field, result: string): void => {
    if (transcript.open(label(id))) transcript.answer(id, result);
  };
  // LangChain lists the tools on offer as tool messages without an id.
  const request = new Transcript((id, result) => id && answer(id, result));
  for (const message of messages) request.addItem(message);
  for (const { role, text, calls } of request.steps) {
    if (role !== "agent" && text && !heard.has(text)) transcript.say(role, text);
    heard.add(text);
    for (const { id, result } of calls) if (result !== undefined) answer(id, result);
  }
}
