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
const corrections = {};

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
