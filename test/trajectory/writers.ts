// One episode as each format's own writer would save it.

import type { JsonObject } from "../../src/base/json.js";

export interface Episode {
  request: string;
  /** One call to a reply. */
  calls: { name: string; arguments: JsonObject; result: string }[];
  answer: string;
}

export const refund: Episode = {
  request: "Refund order 7 for Zoë.",
  calls: [
    { name: "look_up", arguments: { order: 7 }, result: "Order 7 is paid." },
    { name: "refund", arguments: { order: 7, reasons: ["late"] }, result: "Sent." },
  ],
  answer: "Order 7 is refunded.",
};

/** Every call's reply takes 100 input tokens, of which 40 were cached, and gives 10. */
export const perReply = { inputTokens: 100, cachedInputTokens: 40, outputTokens: 10 };

const json = JSON.stringify;
export const lines = (values: unknown[]) => `${values.map((value) => json(value)).join("\n")}\n`;
const document = (value: unknown) => json(value, null, 2);
const text = (text: string) => [{ type: "text", text }];
const time = (index: number) => new Date(1.7e12 + 1000 * index).toISOString();
const each = ({ calls }: Episode, make) => calls.flatMap((call, index) => make(call, `call-${index}`, index));

const openAiUsage = { prompt_tokens: 100, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 40 } };
const anthropicUsage = { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 10 };
const handsUsage = (replies: number) => ({
  accumulated_token_usage: {
    prompt_tokens: 100 * replies,
    cache_read_tokens: 40 * replies,
    completion_tokens: 10 * replies,
  },
});
const openAiCall = (call, id) => ({
  id,
  type: "function",
  function: { name: call.name, arguments: json(call.arguments) },
});

export function chatMessages(episode: Episode, callOf = openAiCall, beside = {}) {
  return [
    { role: "user", content: episode.request },
    ...each(episode, (call, id) => [
      { role: "assistant", content: null, tool_calls: [callOf(call, id)], ...beside },
      { role: "tool", tool_call_id: id, content: call.result },
    ]),
    { role: "assistant", content: episode.answer },
  ];
}

const namedCall = (call, id) => ({ id, function: call.name, arguments: call.arguments });
const toolUse = (call, id) => ({ type: "tool_use", id, name: call.name, input: call.arguments });
const toolResult = (call, id) => ({
  role: "user",
  content: [{ type: "tool_result", tool_use_id: id, content: text(call.result) }],
});
const responseItems = (episode: Episode) => [
  ...each(episode, (call, id) => [
    { type: "function_call", call_id: id, name: call.name, arguments: json(call.arguments) },
    { type: "function_call_output", call_id: id, output: call.result },
  ]),
  { type: "message", role: "assistant", content: [{ type: "output_text", text: episode.answer }] },
];

export function sdkEvents(episode: Episode) {
  const message = (source, role, words) => ({
    kind: "MessageEvent",
    source,
    llm_message: { role, content: text(words) },
  });
  return [
    message("user", "user", episode.request),
    ...each(episode, (call, id, index) => [
      { kind: "ActionEvent", tool_name: call.name, tool_call_id: id, tool_call: { arguments: json(call.arguments) } },
      { kind: "ObservationEvent", tool_call_id: id, observation: { content: text(call.result) } },
      // Usage is cumulative.
      {
        kind: "ConversationStateUpdateEvent",
        key: "stats",
        value: { usage_to_metrics: { agent: handsUsage(index + 1) } },
      },
    ]),
    message("agent", "assistant", episode.answer),
  ];
}

export function spans(episode: Episode, trace = "t1") {
  const said = (role, content) => json([{ role, parts: [{ type: "text", content }] }]);
  const asked = { "gen_ai.operation.name": "chat", "gen_ai.input.messages": said("user", episode.request) };
  const usage = (replies) => ({
    "gen_ai.usage.input_tokens": 100 * replies,
    "gen_ai.usage.cache_read.input_tokens": 40 * replies,
    "gen_ai.usage.output_tokens": 10 * replies,
  });
  return [
    // The agent's span repeats its children's usage.
    { "gen_ai.operation.name": "invoke_agent", ...usage(episode.calls.length) },
    ...each(episode, (call) => [
      { ...asked, ...usage(1) },
      {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": call.name,
        "gen_ai.tool.call.arguments": json(call.arguments),
        "gen_ai.tool.call.result": call.result,
      },
    ]),
    { ...asked, "gen_ai.output.messages": said("assistant", episode.answer) },
  ].map((attributes, index) => ({
    traceId: trace,
    spanId: `s${index}`,
    parentSpanId: index ? "s0" : "",
    name: "span",
    startTimeUnixNano: `${1.7e9 + index}000000000`,
    attributes: Object.entries(attributes).map(([key, value]) => ({
      key,
      value: typeof value === "number" ? { intValue: String(value) } : { stringValue: value },
    })),
  }));
}

export const atifDocument = (episode: Episode) => ({
  schema_version: "ATIF-v1.6",
  session_id: "s",
  agent: { name: "clerk", version: "1" },
  steps: [
    { source: "user", message: episode.request },
    ...each(episode, (call, id) => ({
      source: "agent",
      message: "",
      tool_calls: [{ tool_call_id: id, function_name: call.name, arguments: call.arguments }],
      // A result may lack its call's id.
      observation: { results: [{ content: call.result }] },
      metrics: { prompt_tokens: 100, cached_tokens: 40, completion_tokens: 10 },
    })),
    { source: "agent", message: episode.answer },
  ].map((step, index) => ({ step_id: index + 1, ...step })),
});

interface Writer {
  /** The name that the loader gives, where it is not the key. */
  format?: string;
  write(episode: Episode): string;
  /** What the format does not state. The others state `perReply` for each call, and a score of 1. */
  lacks?: ("usage" | "cache" | "score")[];
}

export const writers: Record<string, Writer> = {
  atif: { lacks: ["score"], write: (episode) => document(atifDocument(episode)) },
  "atif 2": {
    format: "atif",
    lacks: ["score"],
    write: (episode) =>
      lines([
        { type: "meta", meta: { schema_version: "ATIF-v2.0", document_type: "trajectories" } },
        { type: "trajectory", trajectory_id: "t", trajectory: { status: "completed" } },
        ...[
          { source: "user", content: text(episode.request) },
          ...each(episode, (call, id) => ({
            source: "agent",
            actions: [{ action_id: id, name: call.name, arguments: call.arguments, output: text(call.result) }],
            metrics: { input_tokens: 100, cache_read_tokens: 40, output_tokens: 10 },
          })),
          { source: "agent", content: text(episode.answer) },
        ].map((step) => ({ type: "step", trajectory_id: "t", step })),
      ]),
  },
  "openai-chat": {
    write: (episode) => lines([{ reward: 1, messages: chatMessages(episode, openAiCall, { usage: openAiUsage }) }]),
  },
  "a message to a line": {
    format: "openai-chat",
    lacks: ["usage", "score"],
    write: (episode) => lines(chatMessages(episode)),
  },
  "openai-responses": {
    lacks: ["usage"],
    write: (episode) =>
      lines([
        {
          reward: 1,
          request: { input: episode.request },
          response: { object: "response", output: responseItems(episode) },
        },
      ]),
  },
  anthropic: {
    lacks: ["score"],
    write: (episode) =>
      document({
        request: {
          messages: [
            { role: "user", content: episode.request },
            ...each(episode, (call, id) => [
              { role: "assistant", content: [toolUse(call, id)], usage: anthropicUsage },
              toolResult(call, id),
            ]),
          ],
        },
        response: { type: "message", role: "assistant", stop_reason: "end_turn", content: text(episode.answer) },
      }),
  },
  "tau-bench": {
    lacks: ["usage"],
    // Its call ids repeat.
    write: (episode) =>
      document([{ task_id: 0, reward: 1, traj: chatMessages(episode) }]).replace(/"call-\d+"/g, '"call"'),
  },
  "tau2-bench": {
    write(episode) {
      const messages = chatMessages(episode, (call, id) => ({ id, name: call.name, arguments: call.arguments }), {
        usage: openAiUsage,
      });
      // The simulated user has tools of its own.
      messages.splice(
        1,
        0,
        { role: "user", content: null, tool_calls: [{ id: "u", name: "reboot", arguments: {} }], usage: openAiUsage },
        { role: "tool", id: "u", requestor: "user", content: "Rebooted." },
      );
      return document({
        info: {},
        simulations: [{ termination_reason: "user_stop", reward_info: { reward: 1 }, messages }],
      });
    },
  },
  agentdojo: {
    lacks: ["usage"],
    write: (episode) =>
      document({
        suite_name: "shop",
        utility: true,
        messages: chatMessages(episode, (call, id) => ({ id, function: call.name, args: call.arguments })),
      }),
  },
  "swe-agent": {
    lacks: ["cache", "score"],
    write: (episode) =>
      document({
        trajectory: [],
        history: [{ role: "user", content: "A demonstration.", is_demo: true }, ...chatMessages(episode)],
        info: { model_stats: { tokens_sent: 100 * episode.calls.length, tokens_received: 10 * episode.calls.length } },
      }),
  },
  "mini-swe-agent": {
    lacks: ["score"],
    write: (episode) =>
      document({
        trajectory_format: "mini-swe-agent-1.1",
        messages: [
          ...chatMessages(episode, openAiCall, { extra: { response: { usage: openAiUsage } } }),
          { role: "exit", content: "A patch." },
        ],
      }),
  },
  inspect: {
    write(episode) {
      const [, ...rest] = chatMessages(episode, namedCall);
      const { length } = episode.calls;
      const sample = {
        id: 1,
        epoch: 1,
        messages: [{ role: "user", content: "attachment://a1" }, ...rest],
        attachments: { a1: episode.request },
        scores: { match: { value: "C" } },
        model_usage: {
          m: { input_tokens: 60 * length, input_tokens_cache_read: 40 * length, output_tokens: 10 * length },
        },
      };
      return document({ eval: { task: "refunds", model: "m" }, samples: [sample] });
    },
  },
  "claude-code": {
    lacks: ["score"],
    write: (episode) =>
      lines([
        { type: "file-history-snapshot" },
        { type: "user", message: { role: "user", content: episode.request } },
        ...each(episode, (call, id) => [
          // One reply spans two lines, and each states its usage.
          {
            type: "assistant",
            message: { id, content: [{ type: "thinking", thinking: "Hm." }], usage: anthropicUsage },
          },
          { type: "assistant", message: { id, content: [toolUse(call, id)], usage: anthropicUsage } },
          { type: "user", message: toolResult(call, id) },
        ]),
        { type: "assistant", message: { id: "last", content: text(episode.answer) } },
      ]),
  },
  codex: {
    lacks: ["score"],
    write: (episode) =>
      lines([
        { type: "session_meta", payload: { id: "s" } },
        ...[
          { type: "message", role: "user", content: [{ type: "input_text", text: "<environment_context>" }] },
          { type: "message", role: "user", content: [{ type: "input_text", text: episode.request }] },
          ...responseItems(episode),
        ].map((payload) => ({ type: "response_item", payload })),
        // Counts are cumulative.
        ...episode.calls.map((_, index) => {
          const replies = index + 1;
          const total = { input_tokens: 100 * replies, cached_input_tokens: 40 * replies, output_tokens: 10 * replies };
          return { type: "event_msg", payload: { type: "token_count", info: { total_token_usage: total } } };
        }),
      ]),
  },
  "openhands-sdk": { lacks: ["score"], write: (episode) => lines(sdkEvents(episode)) },
  "openhands-classic": {
    write: (episode) =>
      lines([
        {
          report: { resolved: true },
          metrics: handsUsage(episode.calls.length),
          history: [
            { source: "user", action: "message", args: { content: episode.request } },
            ...each(episode, (call, id) => {
              const choices = [{ message: { tool_calls: [openAiCall(call, id)] } }];
              const metadata = { function_name: call.name, tool_call_id: id, model_response: { id, choices } };
              return [
                { source: "agent", action: "run", args: {}, tool_call_metadata: metadata },
                { observation: "run", content: call.result, extras: {}, tool_call_metadata: metadata },
              ];
            }),
            { source: "agent", action: "message", args: { content: episode.answer } },
          ],
        },
      ]),
  },
  otel: {
    lacks: ["score"],
    write: (episode) =>
      document({ resourceSpans: [{ resource: {}, scopeSpans: [{ spans: spans(episode).reverse() }] }] }),
  },
  langfuse: {
    write(episode) {
      const asked = { type: "GENERATION", input: [{ role: "user", content: episode.request }] };
      const observations = [
        ...each(episode, (call) => [
          { ...asked, usageDetails: { input: 60, input_cached_tokens: 40, output: 10, total: 110 } },
          { type: "TOOL", name: call.name, input: call.arguments, output: call.result },
        ]),
        { ...asked, output: { role: "assistant", content: episode.answer } },
      ].map((observation, index) => ({ id: `o${index}`, traceId: "t", startTime: time(index), ...observation }));
      return document({ id: "t", scores: [{ name: "success", value: 1 }], observations: observations.reverse() });
    },
  },
  "harness-lab": {
    write: (episode) =>
      lines([
        {
          harnessLab: 1,
          id: "e1",
          score: 1,
          steps: [
            { role: "user", text: episode.request, calls: [] },
            ...each(episode, (call, id) => ({ role: "agent", text: "", calls: [{ id, ...call }], usage: perReply })),
            { role: "agent", text: episode.answer, calls: [] },
          ],
        },
      ]),
  },
};
