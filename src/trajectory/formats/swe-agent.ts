import { isObject, type JsonObject } from "../../base/json.js";
import { amount, decoded, label, list, object, objects, textOf } from "../fields.js";
import type { Step } from "../record.js";
import { isCutOff, stepsOf, Transcript } from "../transcript.js";
import { usageOf } from "../usage.js";
import { described } from "./described.js";
import { type Draft, type EventFormat, type RecordFormat, stopOf } from "./format.js";

/** Without function calling, an action is a command line, and its first word names the tool. */
function actionSteps(history: JsonObject[], actions: JsonObject[]): Step[] {
  const transcript = new Transcript();
  for (const message of history) {
    if (message.role === "assistant") break;
    transcript.add(message);
  }
  for (const { thought, response, action, observation } of actions) {
    const step = transcript.say("agent", textOf(thought ?? response));
    const command = textOf(action).trim();
    if (command) transcript.call(step, transcript.steps.length, /\S+/.exec(command)![0], { command });
    transcript.answer(undefined, textOf(observation));
  }
  return transcript.steps;
}

export const sweAgent: RecordFormat = {
  name: "swe-agent",
  matches: (record) =>
    Array.isArray(record.trajectory) &&
    (Array.isArray(record.history) || typeof object(record.trajectory[0]).action === "string"),
  read(record, name) {
    const history = objects(record.history).filter((message) => !message.is_demo);
    const called = history.some((message) => list(message.tool_calls).length);
    const info = object(record.info);
    const stats = object(info.model_stats);
    const config = object(decoded(record.replay_config));
    const draft = described(record, called ? stepsOf(history) : actionSteps(history, objects(record.trajectory)));
    return {
      ...draft,
      instance: draft.instance ?? label(object(config.problem_statement).id) ?? name,
      model: draft.model ?? label(object(object(config.agent).model).name),
      usage: {
        inputTokens: amount(stats.tokens_sent),
        outputTokens: amount(stats.tokens_received),
        costUsd: amount(stats.instance_cost),
      },
      stop: stopOf(label(info.exit_status)),
    };
  },
};

/** Before version 2 a command was a code block, which ran only when the reply had exactly one. */
function commandsOf(message: JsonObject, text: string): string[] {
  const { actions } = object(message.extra);
  if (actions) return objects(actions).map((action) => textOf(action.command));
  const blocks = [...text.matchAll(/```(?:bash|mswea_bash_command)[ \t\r]*\n(.*?)\n```/gs)];
  return blocks.length === 1 ? [blocks[0]![1]!.trim()] : [];
}

function miniSteps(messages: JsonObject[]): Step[] {
  const transcript = new Transcript();
  for (const message of messages) {
    const extra = object(message.extra);
    if (message.role === "exit") continue;
    const open = transcript.open(label(message.tool_call_id ?? message.call_id));
    if (open && message.role !== "assistant" && message.object !== "response") {
      const text = textOf(message.content ?? message.output);
      const code = amount(extra.returncode ?? /^<returncode>(-?\d+)/m.exec(text)?.[1]);
      transcript.answer(open.id, text, code === undefined ? undefined : code !== 0);
      continue;
    }
    // With the Responses API, a reply is logged as the whole response.
    const items = message.object === "response" ? objects(message.output) : [message];
    for (const item of items) transcript.addItem(item);
    const step = transcript.steps.at(-1);
    if (step?.role !== "agent") continue;
    if (!step.calls.length) {
      for (const command of commandsOf(message, step.text)) transcript.call(step, undefined, "bash", { command });
    }
    const response = object(extra.response ?? message);
    step.usage = usageOf(response.usage, extra.cost);
    step.model = label(response.model);
    step.cutOff = isCutOff(object(list(response.choices)[0]).finish_reason);
  }
  return transcript.steps;
}

export const miniSweAgent: RecordFormat = {
  name: "mini-swe-agent",
  matches: (record) =>
    Array.isArray(record.messages) &&
    (/^mini-swe/.test(label(record.trajectory_format) ?? "") || isObject(object(record.info).model_stats)),
  read(record, name): Draft {
    const info = object(record.info);
    const draft = described(record, miniSteps(objects(record.messages)));
    return {
      ...draft,
      instance: draft.instance ?? name,
      model: label(object(object(info.config).model).model_name),
      usage: { costUsd: amount(object(info.model_stats).instance_cost) },
      score: draft.score ?? described(info, []).score,
      stop: stopOf(label(info.exit_status)),
    };
  },
};

/** Its earliest logs are the bare messages, known by the template of a command's result. */
export const miniSweMessages: EventFormat = {
  name: "mini-swe-agent",
  matches: ({ role, content }) => role === "user" && typeof content === "string" && content.startsWith("<returncode>"),
  readEvents: (messages, name) => ({ instance: name, steps: miniSteps(messages) }),
};
