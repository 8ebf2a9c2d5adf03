import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { summary } from "../../src/analysis/summary.js";
import { callsOf, loadTrajectories } from "../../src/trajectory/index.js";
import { hasShared, shared } from "../support/files.js";

const traces = join(shared, "traces");
const expected = hasShared ? JSON.parse(readFileSync(join(traces, "expected.json"), "utf8")) : { none: {} };

// Where the reference count leaves out calls that the agent made.
const corrections = {
  // These traces have no tool spans. The calls are in the model's replies.
  "langfuse/langfuse__langfuse/langgraph-python-2025-08-22.trace.json": { toolCalls: 1, firstSequence: ["Web-Search"] },
  "otel/evilmartians__agent-prism/smol_deep_research_agent.json": {
    toolCalls: 2,
    firstSequence: ["web_search", "final_answer"],
  },
  // The episode's earlier calls are in the request. The simulation stored under `result` has the same 20.
  "openai-responses/NVIDIA-NeMo__Gym/tau2.example_rollouts.jsonl": {
    toolCalls: 20,
    firstSequence: ["find_user_id_by_name_zip", "get_user_details", "get_order_details", "transfer_to_human_agents"],
    diversity: 0.645,
  },
};

describe.skipIf(!hasShared)("public logs (skipped without ../shared)", () => {
  test.each(Object.keys(expected))("%s", async (name) => {
    const right = { ...expected[name], ...corrections[name] };
    const logs = await loadTrajectories(join(traces, name), { onSkip() {} });
    const near = (value) => (value === undefined ? null : expect.closeTo(value, 8));
    const result = summary(logs);
    expect(result).toMatchObject({
      trajectories: right.trajectories,
      formats: right.trajectories ? { [right.format]: right.trajectories } : {},
      toolCalls: right.toolCalls,
      inputTokens: right.inputTokens ?? null,
      outputTokens: right.outputTokens ?? null,
      meanScore: near(right.meanReward),
      diversity: near(right.diversity),
    });
    expect(
      logs
        .slice(0, 1)
        .flatMap(callsOf)
        .map((call) => call.name),
    ).toEqual(right.firstSequence);
    if (right.costUsd !== undefined) expect(result.costUsd).toEqual(near(right.costUsd));
    const byModel = Map.groupBy(logs, (log) => log.model);
    for (const [model, value] of Object.entries(right.diversityByModel ?? {})) {
      expect(summary(byModel.get(model)).diversity).toEqual(near(value));
    }
  });
});
