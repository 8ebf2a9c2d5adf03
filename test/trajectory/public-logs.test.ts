import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { meanOfKnown } from "../../src/base/lists.js";
import { totalUsage } from "../../src/base/terms.js";
import { callsOf, loadTrajectories } from "../../src/trajectory/index.js";
import { hasShared, shared } from "../support/files.js";

const traces = join(shared, "traces");
const expected = hasShared ? JSON.parse(readFileSync(join(traces, "expected.json"), "utf8")) : { none: {} };

// Where the reference count leaves out calls that the agent made.
const corrections = {
  // These traces have no tool spans. The calls are in the model's replies.
  "langfuse/langfuse__langfuse/langgraph-python-2025-08-22.trace.json": { toolCalls: 1, firstSequence: ["NAME"] },
  "otel/evilmartians__agent-prism/smol_deep_research_agent.json": {
    toolCalls: 2,
    firstSequence: ["web_search", "final_answer"],
  },
  // The episode's earlier calls are in the request. The simulation stored under `result` has the same 20.
  "openai-responses/NVIDIA-NeMo__Gym/tau2.example_rollouts.jsonl": {
    toolCalls: 20,
    firstSequence: ["find_user_id_by_name_zip", "get_user_details", "get_order_details", "transfer_to_human_agents"],
    diversity: 0,
  },
};

describe.skipIf(!hasShared)("public logs (skipped without ../shared)", () => {
  test.each(Object.keys(expected))("%s", async (name) => {
    const right = { ...expected[name], ...corrections[name] };
    const logs = await loadTrajectories(join(traces, name), { onSkip() {} });
    const usage = totalUsage(logs.map((log) => log.usage));
    const near = (value) => (value === undefined ? undefined : expect.closeTo(value, 8));
    expect({
      formats: logs.map((log) => log.source.format),
      toolCalls: logs.flatMap(callsOf).length,
      firstSequence: logs
        .slice(0, 1)
        .flatMap(callsOf)
        .map((call) => call.name),
      inputTokens: usage.inputTokens,
      outputTokens: usage.outputTokens,
      meanReward: meanOfKnown(logs.map((log) => log.score)) ?? undefined,
      costUsd: right.costUsd === undefined ? undefined : usage.costUsd,
    }).toEqual({
      formats: Array(right.trajectories).fill(right.format),
      toolCalls: right.toolCalls,
      firstSequence: right.firstSequence,
      inputTokens: right.inputTokens,
      outputTokens: right.outputTokens,
      meanReward: near(right.meanReward),
      costUsd: near(right.costUsd),
    });
  });
});
