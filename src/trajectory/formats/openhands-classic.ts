import { isObject, type JsonObject } from "../../base/json.js";
import { amount, type Field, joined, label, list, object, objects, secondsOver, textOf, toolsOf } from "../fields.js";
import type { Step } from "../record.js";
import { isCutOff, Transcript } from "../transcript.js";
import { usageOf } from "../usage.js";
import { described } from "./described.js";
import { type Draft, type EventFormat, type RecordFormat, stopOf } from "./format.js";
import { metricsUsage } from "./openhands-sdk.js";

const bookkeeping = new Set<Field>([
  "recall",
  "change_agent_state",
  "agent_state_changed",
  "null",
  "condensation",
  "condensation_request",
]);

function addAction(transcript: Transcript, event: JsonObject, replies: Map<Field, Step>): void {
  // The resolver writes an action's arguments beside its name.
  const { thought, action: _name, ...input } = object(event.args ?? event);
  const text = textOf(input.content ?? event.message);
  if (event.action === "system") transcript.say("system", text);
  else if (event.action === "message") {
    const byAgent = event.source
      ? event.source === "agent"
      : transcript.steps.length > 0 && input.wait_for_response === true;
    transcript.say(byAgent ? "agent" : "user", text);
  } else if ((event.source ?? "agent") === "agent") {
    const metadata = object(event.tool_call_metadata);
    const response = object(metadata.model_response);
    const choice = object(list(response.choices)[0]);
    // Parallel calls repeat their one response, and its usage.
    let step = replies.get(response.id);
    if (!step) {
      step = transcript.say("agent", textOf(thought));
      Object.assign(step, {
        usage: usageOf(response.usage),
        model: label(response.model),
        cutOff: isCutOff(choice.finish_reason),
      });
      if (response.id) replies.set(response.id, step);
    }
    if (event.action === "finish")
      step.text = joined(step.text, textOf(input.final_thought || object(input.outputs).content));
    const asked = objects(object(choice.message).tool_calls).find((call) => call.id === metadata.tool_call_id);
    transcript.call(
      step,
      metadata.tool_call_id ?? event.id,
      metadata.function_name ?? event.action,
      object(asked?.function).arguments ?? input,
    );
  }
}

function readHistory(record: JsonObject): Draft {
  const events = objects(list(record.history).flat());
  const transcript = new Transcript();
  const replies = new Map<Field, Step>();
  for (const event of events) {
    if (bookkeeping.has(event.action ?? event.observation)) continue;
    if (event.action) addAction(transcript, event, replies);
    else if (event.observation) {
      const extras = object(event.extras ?? event);
      const code = amount(object(extras.metadata).exit_code ?? extras.exit_code);
      // -1 stands for a command that is still running.
      const failed = event.observation === "error" || (code === undefined ? undefined : code > 0);
      transcript.answer(object(event.tool_call_metadata).tool_call_id ?? event.cause, textOf(event.content), failed);
    }
  }
  const metadata = object(record.metadata);
  const result = object(record.test_result);
  const resolved = object(record.report ?? result.report).resolved ?? record.resolved;
  // `success` and `correct` mean something else in each evaluation script, so they stay out of the score.
  const { success, correct, ...fields } = record;
  const draft = described({ ...fields, resolved }, transcript.steps);
  const finished = events.findLast((event) => event.action && !bookkeeping.has(event.action))?.action === "finish";
  return {
    ...draft,
    model: label(object(metadata.llm_config).model ?? metadata.model_name) ?? draft.model,
    tools: toolsOf(object(events.find((event) => event.action === "system")?.args).tools),
    usage: metricsUsage(object(record.metrics ?? events.findLast((event) => event.llm_metrics)?.llm_metrics)),
    seconds: secondsOver(events),
    stop: stopOf(label(record.error)) ?? (finished ? "finished" : undefined),
    feedback: label(record.error ?? record.result_explanation),
    meta: { ...draft.meta, success, correct },
  };
}

const isEvent = (event: Field): boolean =>
  isObject(event) &&
  ((typeof event.action === "string" && isObject(event.args)) ||
    (typeof event.observation === "string" && isObject(event.extras)));

export const openhandsClassic: RecordFormat = {
  name: "openhands-classic",
  matches(record) {
    if (record.history === undefined) return false;
    const [first] = list(record.history).flat();
    // A run that crashed has no history.
    return first ? typeof (object(first).action ?? object(first).observation) === "string" : record.error !== undefined;
  },
  read: readHistory,
};

export const openhandsClassicEvents: EventFormat = {
  name: "openhands-classic",
  matches: isEvent,
  readEvents: (history) => readHistory({ history }),
};
