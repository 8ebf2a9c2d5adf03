import { isObject, type JsonObject } from "../../base/json.js";
import type { Usage } from "../../base/terms.js";
import { amount, decoded, type Field, label, object, objects, timeOf } from "../fields.js";
import { described } from "./described.js";
import type { Draft, RecordFormat } from "./format.js";
import { readSpans, type Span, type SpanFormat } from "./spans.js";

/** Langfuse's usage types do not overlap, and each one with "input" or "output" in its name counts as such. */
function usageIn(observation: JsonObject): Usage {
  const details = object(decoded(observation.usageDetails ?? observation.usage_details ?? observation.usage));
  const counts = Object.entries(details).filter(([type]) => !/cost/i.test(type));
  const sum = (pattern: RegExp): number | undefined => {
    const found = counts.flatMap(([type, count]) => (pattern.test(type) ? (amount(count) ?? []) : []));
    return found.length ? found.reduce((a, b) => a + b) : undefined;
  };
  const costs = object(decoded(observation.costDetails ?? observation.cost_details));
  return {
    inputTokens: sum(/input|^prompt_?tokens$/i),
    cachedInputTokens: sum(/cache_read|cached/),
    cacheWriteTokens: sum(/cache_creation|cache_write/),
    outputTokens: sum(/output|^completion_?tokens$/i),
    reasoningTokens: sum(/reasoning/),
    costUsd: amount(costs.total) ?? (amount(observation.calculatedTotalCost ?? observation.totalCost) || undefined),
  };
}

const traceId = (observation: JsonObject): string | undefined => label(observation.traceId ?? observation.trace_id);

function kindOf({ type, metadata, output }: JsonObject): Span["kind"] {
  if (type === "GENERATION") return "model";
  // Before Langfuse had the type TOOL, only the OpenTelemetry attributes that it kept told a tool's span.
  const attributes = object(decoded(object(decoded(metadata)).attributes));
  const traced =
    attributes["openinference.span.kind"] === "TOOL" || attributes["gen_ai.operation.name"] === "execute_tool";
  return type === "TOOL" || (type === "SPAN" && traced && output) ? "tool" : "other";
}

function spanOf(observation: JsonObject): Span {
  const kind = kindOf(observation);
  return {
    trace: traceId(observation) ?? "",
    id: label(observation.id),
    parent: label(observation.parentObservationId ?? observation.parent_observation_id),
    kind,
    name: label(kind === "model" ? (observation.model ?? observation.provided_model_name) : observation.name),
    start: timeOf(observation.startTime ?? observation.start_time),
    end: timeOf(observation.endTime ?? observation.end_time),
    input: observation.input ?? undefined,
    output: observation.output ?? undefined,
    usage: kind === "model" ? usageIn(observation) : undefined,
    error:
      observation.level === "ERROR"
        ? (label(observation.statusMessage ?? observation.status_message) ?? "error")
        : undefined,
  };
}

function readTrace(trace: JsonObject, observations: JsonObject[]): Draft[] {
  // Scores have any name and direction, as "toxicity" does, so only the usual names for success become the score.
  const scores = objects(trace.scores).filter((score) => !score.observationId);
  const named = Object.fromEntries(scores.map(({ name, value }) => [label(name), amount(value)]));
  const { score, instance, task, trial, meta } = described({ ...object(decoded(trace.metadata)), ...named }, []);
  const feedback =
    scores.flatMap(({ name, comment }) => (label(comment) ? [`${label(name)}: ${comment}`] : [])).join("\n") ||
    undefined;
  return readSpans(observations.map(spanOf)).map((draft) => ({
    ...draft,
    task: task ?? label(trace.name),
    instance,
    trial,
    score,
    feedback,
    meta: { ...meta, ...draft.meta, session: label(trace.sessionId) },
  }));
}

const isObservation = (value: Field): boolean =>
  isObject(value) &&
  typeof value.type === "string" &&
  traceId(value) !== undefined &&
  (value.startTime ?? value.start_time) !== undefined;

/** A trace as the web page downloads it or the API returns it. */
export const langfuse: RecordFormat = {
  name: "langfuse",
  matches: ({ observations }) => Array.isArray(observations) && isObservation(observations[0]),
  read: (record) => readTrace(object(record.trace ?? record), objects(record.observations)),
};

/** An export of the observations table. */
export const langfuseObservations: SpanFormat = {
  name: "langfuse",
  matches: isObservation,
  readSpan: spanOf,
};
