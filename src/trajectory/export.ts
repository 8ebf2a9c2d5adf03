import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../base/errors.js";
import { contentHash, type JsonObject } from "../base/json.js";
import { countText } from "../base/render.js";
import type { Usage } from "../base/terms.js";
import { present } from "../base/view.js";
import type { Step, ToolCall, Trajectory } from "./record.js";

const version = "ATIF-v1.8";

/** ATIF has no place for these fields but `extra`, which is left out when there are none. */
function extra(fields: JsonObject): JsonObject | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}

const whole = (count: number | undefined): number | undefined => count && Math.round(count);

function metricsOf(usage: Usage): JsonObject {
  return {
    prompt_tokens: whole(usage.inputTokens),
    completion_tokens: whole(usage.outputTokens),
    cached_tokens: whole(usage.cachedInputTokens),
    cost_usd: usage.costUsd,
    extra: extra({ cache_write_tokens: usage.cacheWriteTokens, reasoning_tokens: usage.reasoningTokens }),
  };
}

function documentOf(trajectory: Trajectory): JsonObject {
  const { id, task, instance, trial, split, score, feedback, missing, stop, seconds, meta, usage } = trajectory;
  const subagents: JsonObject[] = [];
  const usedIds = new Set<string>();

  const resultOf = ({ result, isError, inner }: ToolCall, callId: string): JsonObject[] => {
    const entry: JsonObject = { source_call_id: callId, content: result, extra: extra({ is_error: isError }) };
    if (!inner?.length) return result === undefined ? [] : [entry];
    const innerId = `${id}/${callId}`;
    subagents.push(documentOf({ id: innerId, steps: [{ role: "agent", text: "", calls: inner }], usage: {} }));
    return [{ ...entry, subagent_trajectory_ref: [{ trajectory_id: innerId }] }];
  };

  const stepOf = (step: Step, index: number): JsonObject => {
    const entry = {
      step_id: index + 1,
      source: step.role,
      message: step.text,
      extra: extra({ seconds: step.seconds, cut_off: step.cutOff }),
    };
    if (step.role !== "agent") return entry;
    // Logs repeat call ids or have none, and ATIF joins results to calls by them.
    const ids = step.calls.map((call, position) => {
      const callId = call.id && !usedIds.has(call.id) ? call.id : `${call.id || "call"}-${index + 1}-${position + 1}`;
      usedIds.add(callId);
      return callId;
    });
    const calls = step.calls.map(({ name, arguments: input }, position) => ({
      tool_call_id: ids[position],
      function_name: name,
      ...(typeof input === "string" ? { arguments: {}, extra: { raw_arguments: input } } : { arguments: input }),
    }));
    const results = step.calls.flatMap((call, position) => resultOf(call, ids[position]!));
    return {
      ...entry,
      model_name: step.model,
      reasoning_content: step.reasoning,
      tool_calls: calls.length ? calls : undefined,
      observation: results.length ? { results } : undefined,
      metrics: step.usage && metricsOf(step.usage),
    };
  };

  // ATIF wants at least one step, and a crashed run has none.
  const steps = trajectory.steps.length
    ? trajectory.steps.map(stepOf)
    : [{ step_id: 1, source: "system", message: "" }];
  return {
    schema_version: version,
    session_id: id,
    trajectory_id: id,
    agent: {
      name: trajectory.harness ?? "unknown",
      version: "unknown",
      model_name: trajectory.model,
      tool_definitions: trajectory.tools?.map((tool) => ({ type: "function", function: { ...tool } })),
    },
    steps,
    final_metrics: {
      total_prompt_tokens: whole(usage.inputTokens),
      total_completion_tokens: whole(usage.outputTokens),
      total_cached_tokens: whole(usage.cachedInputTokens),
      total_cost_usd: usage.costUsd,
      total_steps: steps.length,
      extra: extra({
        total_cache_creation_input_tokens: usage.cacheWriteTokens,
        reasoning_output_tokens: usage.reasoningTokens,
      }),
    },
    extra: extra({ task, instance, trial, split, score, feedback, missing, stop, seconds, meta }),
    subagent_trajectories: subagents.length ? subagents : undefined,
  };
}

/** One trajectory as an ATIF 1.8 document. The score, instance and other fields that ATIF lacks go in `extra`. */
export function toAtif(trajectory: Trajectory): JsonObject {
  return JSON.parse(JSON.stringify(documentOf(trajectory)));
}

export interface Exported {
  dir: string;
  files: number;
}

/** Writes one ATIF file for each trajectory into `dir`. A file that holds something else is never overwritten. */
export async function exportAtif(
  trajectories: Iterable<Trajectory> | AsyncIterable<Trajectory>,
  dir: string,
): Promise<Exported> {
  let files = 0;
  for await (const trajectory of trajectories) {
    if (!files) await mkdir(dir, { recursive: true });
    // The hash keeps apart ids that differ only in case, or in characters that a file's name cannot hold.
    const path = join(
      dir,
      `${trajectory.id.replace(/[^\w-]+/g, "_").slice(-100)}.${contentHash(trajectory.id).slice(0, 8)}.json`,
    );
    const text = `${JSON.stringify(documentOf(trajectory), null, 2)}\n`;
    await writeFile(path, text, { flag: "wx" }).catch(async (error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST") throw error;
      if ((await readFile(path, "utf8")) !== text)
        throw new UserError(`${path} exists and differs. Export to an empty folder.`);
    });
    files++;
  }
  return present({ dir, files }, () => [{ text: `Wrote ${countText(files, `${version} file`)} to ${dir}.` }]);
}
