import { isObject, type JsonObject } from "../../base/json.js";
import { totalUsage, type Usage } from "../../base/terms.js";
import { type Field, joined, label, object, objects, secondsOver, textOf, toolsOf } from "../fields.js";
import type { Step } from "../record.js";
import { Transcript } from "../transcript.js";
import { usageOf } from "../usage.js";
import { described } from "./described.js";
import { type Draft, type EventFormat, type RecordFormat, stopOf } from "./format.js";

/** OpenHands' `Metrics`, which the SDK and the classic agent share. */
export function metricsUsage(metrics: JsonObject): Usage {
  const tokens = isObject(metrics.accumulated_token_usage)
    ? [metrics.accumulated_token_usage]
    : objects(metrics.token_usages);
  return totalUsage([...tokens.map((usage) => usageOf(usage)), usageOf(undefined, metrics.accumulated_cost)]);
}

function addEvent(
  transcript: Transcript,
  event: JsonObject,
  replies: Map<Field, Step>,
  callIds: Map<Field, string>,
): void {
  const callId = callIds.get(event.action_id) ?? event.tool_call_id;
  const observation = object(event.observation);
  switch (event.kind) {
    case "SystemPromptEvent":
      transcript.say("system", joined(textOf(event.system_prompt), textOf(event.dynamic_context)));
      break;
    case "MessageEvent": {
      const step = transcript.add({ role: event.source, ...object(event.llm_message), tool_calls: null });
      if (step) step.text = joined(step.text, textOf(event.extended_content));
      if (step && event.llm_response_id) replies.set(event.llm_response_id, step);
      break;
    }
    case "ActionEvent": {
      // Parallel calls are separate events of one response.
      const known = replies.get(event.llm_response_id);
      const step = known && known === transcript.steps.at(-1) ? known : transcript.say("agent", textOf(event.thought));
      if (event.llm_response_id) replies.set(event.llm_response_id, step);
      step.reasoning ??= label(event.reasoning_content);
      if (event.tool_name === "finish") step.text = joined(step.text, textOf(object(event.action).message));
      const call = object(event.tool_call);
      const input = call.arguments ?? object(call.function).arguments ?? event.action;
      callIds.set(event.id ?? null, transcript.call(step, event.tool_call_id ?? event.id, event.tool_name, input).id);
      break;
    }
    case "ObservationEvent":
      transcript.answer(
        callId,
        textOf(observation.content ?? observation.output ?? event.observation),
        observation.is_error,
      );
      break;
    case "AgentErrorEvent":
    case "UserRejectObservation":
      transcript.answer(callId, textOf(event.error ?? event.rejection_reason), true);
  }
}

function readConversation(record: JsonObject): Draft {
  const events = objects(record.events ?? record.items);
  const transcript = new Transcript();
  const [replies, callIds] = [new Map<Field, Step>(), new Map<Field, string>()];
  for (const event of events) addEvent(transcript, event, replies, callIds);

  // Usage is cumulative, so only the last statement of it counts.
  const stateOf = (key: string): Field => events.findLast((event) => event.key === key)?.value ?? record[key];
  const stats = object(stateOf("stats") ?? object(stateOf("full_state")).stats);
  const metrics = isObject(record.metrics)
    ? [record.metrics]
    : Object.values(object(stats.usage_to_metrics ?? stats.service_to_metrics)).map(object);
  const perReply = metrics.flatMap((entry) => objects(entry.token_usages));
  for (const usage of perReply) {
    const step = replies.get(usage.response_id);
    if (step) step.usage = usageOf(usage);
  }
  const last = events.findLast((event) => event.kind !== "ConversationStateUpdateEvent");
  const error = textOf(
    record.error ?? (last?.kind === "ConversationErrorEvent" ? `${textOf(last.code)}: ${textOf(last.detail)}` : ""),
  );
  const finished = stateOf("execution_status") === "finished" || last?.tool_name === "finish";
  const draft = described(record, transcript.steps);
  return {
    ...draft,
    model:
      draft.model ??
      label(object(object(record.agent).llm).model) ??
      label(perReply[0]?.model) ??
      label(metrics[0]?.model_name),
    tools: toolsOf(events.findLast((event) => event.kind === "SystemPromptEvent")?.tools),
    usage: totalUsage(metrics.map(metricsUsage)),
    seconds: secondsOver(events),
    stop: stopOf(error) ?? (finished ? "finished" : undefined),
    feedback: draft.feedback ?? label(error),
  };
}

const isEvent = (event: Field): boolean =>
  /^(SystemPrompt|Message|Action|Observation|ConversationStateUpdate|ConversationError)Event$/.test(
    label(object(event).kind) ?? "",
  );

/** `{events}`, a page of `{items}`, or a benchmark's `{history}`. */
export const openhandsSdk: RecordFormat = {
  name: "openhands-sdk",
  matches(record) {
    const events = record.events ?? record.items ?? record.history;
    return Array.isArray(events) && (events.some(isEvent) || (!events.length && record.conversation_id !== undefined));
  },
  read: (record) => readConversation({ events: record.history, ...record }),
};

export const openhandsSdkEvents: EventFormat = {
  name: "openhands-sdk",
  matches: isEvent,
  readEvents: (events) => readConversation({ events }),
};
