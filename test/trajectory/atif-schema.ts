// The rules of ATIF 1.8 (github.com/harbor-framework/atif, spec/v1.8/SPEC.md) for the fields that we write.

import { z } from "zod";

const free = z.record(z.string(), z.unknown());
const [text, extra, count] = [z.string().optional(), free.optional(), z.number().refine(Number.isInteger).optional()];
const cost = z.number().optional();

const call = z.strictObject({ tool_call_id: z.string(), function_name: z.string(), arguments: free, extra });
const result = z.strictObject({
  source_call_id: text,
  content: text,
  subagent_trajectory_ref: z.array(z.strictObject({ trajectory_id: z.string() })).optional(),
  extra,
});
const said = z.strictObject({ step_id: z.int(), source: z.enum(["system", "user"]), message: z.string(), extra });
const acted = said.extend({
  source: z.literal("agent"),
  model_name: text,
  reasoning_content: text,
  tool_calls: z.array(call).optional(),
  observation: z.strictObject({ results: z.array(result) }).optional(),
  metrics: z
    .strictObject({ prompt_tokens: count, completion_tokens: count, cached_tokens: count, cost_usd: cost, extra })
    .optional(),
});

function isJoined(step, subagents = []) {
  return (step.observation?.results ?? []).every(
    ({ source_call_id, subagent_trajectory_ref = [] }) =>
      step.tool_calls.filter((call) => call.tool_call_id === source_call_id).length === 1 &&
      subagent_trajectory_ref.every((ref) => subagents.some((inner) => inner.trajectory_id === ref.trajectory_id)),
  );
}

export const atifSchema = z
  .strictObject({
    schema_version: z.literal("ATIF-v1.8"),
    session_id: text,
    trajectory_id: text,
    agent: z.strictObject({
      name: z.string(),
      version: z.string(),
      model_name: text,
      tool_definitions: z.array(free).optional(),
    }),
    steps: z.array(z.union([said, acted])).min(1),
    final_metrics: z.strictObject({
      total_prompt_tokens: count,
      total_completion_tokens: count,
      total_cached_tokens: count,
      total_cost_usd: cost,
      total_steps: count,
      extra,
    }),
    extra,
    subagent_trajectories: z.array(z.lazy(() => atifSchema)).optional(),
  })
  .refine(({ steps, subagent_trajectories }) =>
    steps.every((step, index) => step.step_id === index + 1 && isJoined(step, subagent_trajectories)),
  );
