import { breakEven } from "../../src/analysis/break-even.js";
import type { Arm, CandidateRow, Report } from "../../src/search/report-types.js";
import type { Trajectory } from "../../src/trajectory/record.js";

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
    templates: null,
    diversity: null,
    breakEven: null,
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
  return madeUpReport({
    model: "mid-8b",
    arms,
    spentUsd: 14,
    breakEven: breakEven({ searchUsd: 14, frontier: 0.21, small: 0.007 }),
    gain: around(0.55),
  });
}

/** A study's worth of runs with gaps in it: the largest model ran two tasks, and one task ran at three template counts. */
export function manyReports(): Report[] {
  const run = (task: string, model: string, score: number, templates = 1) => {
    const arms = [
      arm("generic", score / 8, 1500 + 900 * score, model),
      arm("one example", score * 0.7, 3000 + 500 * task.length, model),
      arm("adapted", score, 900 + 250 * task.length + 100 * templates, model),
    ];
    return madeUpReport({
      task,
      model,
      arms,
      gain: around(score * 0.875),
      templates,
      diversity: task.length / 40 + templates / 50,
    });
  };
  const tasks = ["invoice-matching", "refunds", "ticket-triage", "shift-planning"];
  return [
    ...tasks.map((task, index) => run(task, "local:135m", 0.6 - index / 10)),
    ...tasks.map((task, index) => run(task, "local", 0.9 - index / 10)),
    ...tasks.slice(0, 2).map((task, index) => run(task, "local:1.7b", 0.96 - index / 10)),
    ...[3, 8].map((templates) => run(tasks[0]!, "local", 0.9 - templates / 20, templates)),
  ];
}

export function called(names: string[], score?: number): Trajectory {
  const calls = names.map((name, index) => ({ id: String(index), name, arguments: {} }));
  return { id: names.join(), steps: [{ role: "agent", text: "", calls }], usage: {}, score };
}

export function madeUpLogs() {
  const times = (count: number, names: string, score: number) =>
    Array(count).fill(called(names.split(" ").filter(Boolean), score));
  return {
    generic: [...times(9, "", 0), ...times(4, "read read read pay", 0), ...times(1, "find pay", 0.5)],
    adapted: [...times(12, "find read check pay", 1), ...times(2, "find read check check refuse", 0.5)],
  };
}
