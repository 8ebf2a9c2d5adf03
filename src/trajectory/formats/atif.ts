// The Agent Trajectory Interchange Format: github.com/harbor-framework/atif.

import { UserError } from "../../base/errors.js";
import { isObject, type JsonObject } from "../../base/json.js";
import type { Usage } from "../../base/terms.js";
import { amount, type Field, joined, label, object, objects, secondsOver, textOf, toolsOf } from "../fields.js";
import type { Step } from "../record.js";
import { isCutOff, roleOf, Transcript } from "../transcript.js";
import { usageOf } from "../usage.js";
import { described } from "./described.js";
import { type Draft, type EventFormat, type RecordFormat, stopOf } from "./format.js";

function refuseVersion(version: Field): never {
  throw new UserError(
    `${textOf(version)} cannot be read in this layout. Save it as ATIF 1.x, or as 2.x consolidated trajectories.`,
  );
}

function totalsOf(metrics: JsonObject): Usage {
  const extra = object(metrics.extra);
  return {
    inputTokens: amount(metrics.total_prompt_tokens ?? metrics.total_input_tokens),
    cachedInputTokens: amount(metrics.total_cached_tokens ?? metrics.total_cache_read_tokens),
    cacheWriteTokens: amount(metrics.total_cache_write_tokens ?? extra.total_cache_creation_input_tokens),
    outputTokens: amount(metrics.total_completion_tokens ?? metrics.total_output_tokens),
    reasoningTokens: amount(metrics.total_reasoning_tokens ?? extra.reasoning_output_tokens),
    costUsd: amount(metrics.total_cost_usd),
  };
}

function sourceOf(step: JsonObject): Step["role"] {
  const role = roleOf({ role: step.source });
  return role === "agent" || role === "system" ? role : "user";
}

function stepsOfDocument(document: JsonObject): Step[] {
  const transcript = new Transcript();
  const subagents = new Map(objects(document.subagent_trajectories).map((inner) => [inner.trajectory_id, inner]));
  for (const entry of objects(document.steps)) {
    const step = transcript.say(sourceOf(entry), textOf(entry.message));
    const extra = object(entry.extra);
    step.reasoning = label(entry.reasoning_content);
    step.model = label(entry.model_name);
    step.seconds = amount(extra.seconds);
    step.cutOff = extra.cut_off === true || undefined;
    if (isObject(entry.metrics)) step.usage = usageOf({ ...object(entry.metrics.extra), ...entry.metrics });
    for (const call of objects(entry.tool_calls)) {
      transcript.call(step, call.tool_call_id, call.function_name, object(call.extra).raw_arguments ?? call.arguments);
    }
    const byId = Map.groupBy(step.calls, (call) => call.id);
    for (const result of objects(object(entry.observation).results)) {
      const text = textOf(result.content);
      // A call may have several results, and a result without a call id may cover the whole step.
      const calls = byId.get(label(result.source_call_id) ?? "") ?? step.calls;
      const call = calls.find(({ result }) => result === undefined) ?? calls.at(-1);
      if (!call) {
        if (text) transcript.say("user", text);
        continue;
      }
      call.result = joined(call.result, text);
      const failed = object(result.extra).is_error ?? object(result.extra).tool_result_is_error;
      if (typeof failed === "boolean") call.isError = failed;
      for (const { trajectory_id } of objects(result.subagent_trajectory_ref)) {
        const inner = subagents.get(trajectory_id);
        if (inner && subagents.delete(trajectory_id)) call.inner = stepsOfDocument(inner).flatMap(({ calls }) => calls);
      }
    }
  }
  return transcript.steps;
}

export const atif: RecordFormat = {
  name: "atif",
  matches: ({ schema_version: version }) => typeof version === "string" && version.startsWith("ATIF"),
  read(document) {
    if (!/^ATIF-v1\b/.test(textOf(document.schema_version))) refuseVersion(document.schema_version);
    if (!Array.isArray(document.steps))
      throw new UserError("This ATIF document has no list of steps. Export it again.");
    const agent = object(document.agent);
    const { meta, stop, missing, ...extra } = object(document.extra);
    const draft = described(extra, stepsOfDocument(document));
    return {
      ...draft,
      model: label(agent.model_name),
      harness: draft.harness ?? (agent.name === "unknown" ? undefined : label(agent.name)),
      tools: toolsOf(agent.tool_definitions),
      usage: totalsOf(object(document.final_metrics)),
      seconds: draft.seconds ?? secondsOver(objects(document.steps)),
      stop: stopOf(label(stop)),
      missing: label(missing),
      meta: { session: label(document.session_id), ...draft.meta, ...object(meta) },
    };
  },
};

function readLines(rows: JsonObject[]): Draft {
  const header = object(rows.find((row) => row.type === "trajectory")?.trajectory);
  const agent = object(header.agent);
  const transcript = new Transcript();
  for (const entry of objects(rows.map((row) => row.step ?? null))) {
    const content = objects(entry.content).filter((part) => part.type !== "action");
    const step = transcript.add({ role: sourceOf(entry), content })!;
    // Steps copied from another trajectory were paid for there.
    if (!entry.original_trajectory_id) step.usage = usageOf(entry.metrics);
    step.cutOff = isCutOff(entry.stop_reason);
    for (const action of objects(entry.actions).filter(({ type }) => type !== "internal")) {
      const call = transcript.call(step, action.action_id, action.name, action.arguments);
      if (action.output || action.errored) transcript.answer(call.id, textOf(action.output), action.errored);
    }
  }
  return {
    steps: transcript.steps,
    model: label(object(agent.model).name),
    harness: label(agent.name),
    tools: toolsOf(agent.tools),
    usage: totalsOf(object(header.final_metrics)),
    seconds: secondsOver([{ timestamp: header.start_time }, { timestamp: header.end_time }]),
    stop: header.status === "completed" ? "finished" : undefined,
    meta: { session: label(rows[0]?.session_id), parent: label(header.parent_trajectory_id) },
  };
}

/** Version 2, a working draft, is JSON lines. */
export const atifLines: EventFormat = {
  name: "atif",
  matches: (row) => row.type === "meta" && /^ATIF/.test(label(object(row.meta).schema_version) ?? ""),
  readEvents(rows) {
    const { schema_version: version, document_type: type } = object(rows.find(atifLines.matches)?.meta);
    if (!/^ATIF-v2\b/.test(textOf(version)) || type !== "trajectories") refuseVersion(version);
    const parts = rows.filter((row) => row.type === "trajectory" || row.type === "step");
    return [...Map.groupBy(parts, (row) => row.trajectory_id).values()].map(readLines);
  },
};
