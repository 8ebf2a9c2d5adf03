// Conversations as OpenAI's and Anthropic's APIs carry them: bare, or as a request with its response.

import { isObject, type JsonObject } from "../../base/json.js";
import { decoded, type Field, label, list, object, objects, textOf, toolsOf } from "../fields.js";
import { isCutOff, roleOf, stepsOf, Transcript } from "../transcript.js";
import { episodeUsage, usageOf } from "../usage.js";
import { described } from "./described.js";
import type { Draft, EventFormat, RecordFormat } from "./format.js";

const requestOf = (record: JsonObject): JsonObject =>
  object(record.responses_create_params ?? [record.request, record.body, record.params].find(isObject) ?? record);

/** Batch APIs wrap the response once more. */
function responseOf(record: JsonObject): JsonObject {
  const response = record.response ?? object(record.result).message;
  return isObject(response) ? object(response.body ?? response) : record;
}

function messagesOf(record: JsonObject): Field {
  // Tables of datasets often hold the messages as JSON text.
  return decoded(
    requestOf(record).messages ??
      record.messages ??
      record.conversations ??
      record.conversation ??
      record.trajectory ??
      record.history,
  );
}

const isMessage = (value: Field): boolean =>
  isObject(value) && (value.role ?? value.from ?? value.content) !== undefined && roleOf(value) !== undefined;

const hasOwnRole = ({ role, content }: JsonObject): boolean => typeof role === "string" && content !== undefined;

/** The messages or items of a model's response. */
export function repliesOf(response: JsonObject): JsonObject[] {
  const [choice] = objects(response.choices);
  if (choice) return [{ role: "assistant", ...object(choice.message), finish_reason: choice.finish_reason }];
  return Array.isArray(response.output) ? objects(response.output) : response.role === "assistant" ? [response] : [];
}

function readExchange(record: JsonObject): Draft {
  const [request, response] = [requestOf(record), responseOf(record)];
  const transcript = new Transcript();
  const system = request.system ?? request.instructions;
  if (system) transcript.say("system", textOf(system));
  // Beside messages, a row's `input` is only the question. In a request it is the whole history.
  const input = request === record ? (messagesOf(record) ?? record.input) : (request.input ?? messagesOf(record));
  if (typeof input === "string") transcript.say("user", input);
  for (const item of objects(input)) transcript.addItem(item);
  const sent = transcript.steps.length;
  for (const item of repliesOf(response)) transcript.addItem(item);

  const draft = described(record, transcript.steps);
  const usage = usageOf(response.usage ?? record.usage);
  const [reply, ...more] = transcript.steps.slice(sent);
  if (reply && !more.length) reply.usage = usage;
  if (reply && isCutOff(label(object(response.incomplete_details).reason)?.replace("output_", ""))) reply.cutOff = true;
  // A response's usage is that of its own turn, so earlier turns that state theirs are added to it.
  if (!reply || more.length) draft.usage = { ...usage, ...episodeUsage([], draft.usage) };
  draft.model ??= label(response.model) ?? label(request.model);
  draft.instance ??= label(record._ng_task_index ?? record.custom_id);
  draft.tools = toolsOf(decoded(request.tools));
  if (isObject(record.metadata)) {
    const inner = described(record.metadata, draft.steps);
    for (const field of ["instance", "task", "model"] as const) draft[field] ??= inner[field];
    draft.score ??= inner.score;
    draft.trial ??= inner.trial;
    draft.meta = { ...inner.meta, ...draft.meta };
  }
  return draft;
}

const hasToolBlocks = (message: Field): boolean =>
  list(object(message).content).some((part) => object(part).type === "tool_use");

export const anthropic: RecordFormat = {
  name: "anthropic",
  matches(record) {
    const response = responseOf(record);
    if (response.type === "message" && response.stop_reason !== undefined && (response !== record || record.messages))
      return true;
    return list(requestOf(record).messages).some(hasToolBlocks);
  },
  read: readExchange,
};

export const responses: RecordFormat = {
  name: "openai-responses",
  matches(record) {
    const { output, object: kind } = responseOf(record);
    if (Array.isArray(output))
      return (
        kind === "response" || output.some((item) => /^(message|function_call)$/.test(label(object(item).type) ?? ""))
      );
    return list(requestOf(record).input).some((item) => object(item).type === "function_call");
  },
  read: readExchange,
};

export const chat: RecordFormat = {
  name: "openai-chat",
  matches(record) {
    const messages = messagesOf(record);
    if (Array.isArray(messages))
      return (
        messages.some((message) => isMessage(message) || hasOwnRole(object(message))) ||
        (!messages.length && record.messages !== undefined)
      );
    return isObject(object(list(responseOf(record).choices)[0]).message);
  },
  read: readExchange,
};

/** A list of messages, or a file of one a line. */
export const messages: EventFormat = {
  name: "openai-chat",
  matches: (event) => isMessage(event) || (event.type === "function_call" && event.call_id !== undefined),
  readEvents(events) {
    const conversations = Map.groupBy(
      events.filter((event) => !event.metadata || roleOf(event)),
      (event) => label(event.conversation_id ?? event.session_id ?? event.thread_id ?? event.trace_id),
    );
    return [...conversations].map(([session, items]) => ({
      steps: stepsOf(items),
      meta: session ? { session } : undefined,
    }));
  },
};
