import type { Arm, CandidateRow, Report } from "../../src/search/report-types.js";

// Everything here is made up.

export const around = (estimate: number, reach = 0.08) => ({ estimate, low: estimate - reach, high: estimate + reach });

function candidate(
  index: number,
  parents: number[],
  outcome: CandidateRow["outcome"],
  score: number | null,
  reason: string,
): CandidateRow {
  return {
    id: `c${index}`,
    index,
    parents: parents.map((parent) => `c${parent}`),
    proposer: "diagnosis",
    reason,
    outcome,
    score,
    instances: outcome === "dropped" ? 4 : 12,
    tokens: 900 + ((index * 700) % 2300),
    costUsd: 0,
    seconds: 3 + index,
    spent: { usd: 0, minutes: 0.5 + index * 0.6, tokens: 12_000 + index * 21_000, calls: 20 + index * 30 },
  };
}

function arm(name: Arm["name"], score: number, tokens: number, model = "tiny-360m", costUsd = 0): Arm {
  return { name, model, harness: "0123abcd", score: around(score), costUsd, tokens, seconds: tokens / 400, missing: 0 };
}

export function madeUpReport(changes: Partial<Report> = {}): Report {
  const component = (name: string, worth: number | null) => ({
    name,
    kind: "hook",
    does: "",
    modes: ["tool-use" as const],
    strategy: "hooks" as const,
    acted: 1,
    worth: worth === null ? null : around(worth),
  });
  return {
    task: "invoices",
    model: "tiny-360m",
    testInstances: 30,
    baselineScore: 0.05,
    exampleScore: 0.6,
    adaptedScore: 0.95,
    gain: around(0.9),
    spentUsd: 0,
    verdict: "",
    arms: [arm("generic", 0.05, 1500), arm("one example", 0.6, 6200), arm("adapted", 0.95, 2900)],
    candidates: [
      candidate(0, [], "start", 0.05, "The unchanged harness"),
      candidate(1, [0], "kept", 0.55, "Show one worked example"),
      candidate(2, [0], "dropped", 0.1, "Offer only the tools that successful runs used"),
      candidate(3, [1], "kept", 0.7, "Offer only the tools that may come next"),
      candidate(4, [1], "kept", 0.65, `Stop repeated calls, ${"and say at length why ".repeat(12)}`),
      candidate(5, [3], "dropped", null, "A proposal that failed its check"),
      candidate(6, [3, 4], "chosen", 0.92, "Merge #3 and #4"),
      candidate(7, [6], "dropped", 0.75, "Trim long results"),
    ],
    components: [
      component("stop-repeats", 0.02),
      component("example", 0.41),
      component("workflow", 0.18),
      component("trim", null),
    ],
    harness: { components: [] },
    ...changes,
  } as Report;
}

export function pricedReport(): Report {
  const arms = [
    arm("generic", 0.3, 1500, "mid-8b", 0.004),
    arm("adapted", 0.85, 2900, "mid-8b", 0.007),
    arm("frontier", 0.9, 4000, "large", 0.21),
  ];
  return madeUpReport({ model: "mid-8b", arms, spentUsd: 14, gain: around(0.55) });
}
