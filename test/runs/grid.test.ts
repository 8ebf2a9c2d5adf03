import { inspect } from "node:util";
import { expect, test } from "vitest";
import type { Task } from "../../src/agent/task.js";
import { evaluate } from "../../src/runs/evaluate.js";
import { ablate, planAblation, readAblation } from "../../src/runs/grid/ablate.js";
import { scratch } from "../support/files.js";
import { scriptedModel } from "../support/scripted-model.js";
import { looker, lookupTask } from "./support.js";

/** Ten long pages to read, which overflow a small window unless old ones are dropped. */
const reading: Task = {
  ...lookupTask(8),
  name: "reading",
  start: () => ({
    tools: [{ name: "read", description: "Reads.", parameters: { type: "object" }, run: () => "word ".repeat(100) }],
    grade: (answer) => ({ score: Number(answer === "Done."), feedback: "" }),
  }),
};
const reader = () =>
  scriptedModel(({ messages }) => (messages.filter(({ role }) => role === "tool").length < 10 ? ["read"] : "Done."));
const dials = { "context.strategy": ["T0", "T1"], "context.window": [8000, 1200] };

test("a planted effect is found where it is, with the exact p and its correction", async () => {
  const grid = await ablate({ task: reading, model: reader(), dials });
  expect(grid.settings.map(({ score, overflow }) => [score!.estimate, overflow])).toEqual([
    [1, 0],
    [0, 1],
    [1, 0],
    [1, 0],
  ]);
  const contrast = (window: number) => grid.contrasts.find(({ given }) => given["context.window"] === window)!;
  // Eight instances of eight won, and two of the four contrasts have that p.
  expect(contrast(1200)).toMatchObject({ from: "T0", to: "T1", instances: 8, overflow: { estimate: -1 } });
  expect(contrast(1200).score.p).toBeCloseTo(2 / 2 ** 8, 12);
  expect(contrast(1200).score.q).toBeCloseTo((2 / 2 ** 8) * (4 / 2), 12);
  expect(contrast(1200).costUsd!.estimate).toBeCloseTo(grid.settings[3]!.costUsd! - grid.settings[1]!.costUsd!, 12);
  expect(contrast(8000).score).toMatchObject({ estimate: 0, p: 1 });
  expect(grid.effects.map(({ score, instances }) => [score.estimate, instances])).toEqual([
    [0.5, 8],
    [-0.5, 8],
  ]);
  expect(inspect(grid)).toContain("T0 → T1");
});

test("sharing changes no result, and the count for each setting alone is the true one", async () => {
  const [model, alone] = [reader(), reader()];
  const grid = await ablate({ task: reading, model, dials, concurrency: 16 });
  for (const { dials: levels, score, costUsd } of grid.settings) {
    const context = {
      kind: "context",
      name: "context",
      strategy: levels["context.strategy"],
      window: levels["context.window"],
    };
    const own = await evaluate({ task: reading, model: alone, harness: { components: [context] } });
    expect(own.score).toBe(score!.estimate);
    expect(own.production.costUsd).toBeCloseTo(costUsd!, 12);
  }
  expect(grid.calls).toEqual({ made: model.requests.length, alone: alone.requests.length });
  expect(grid.calls.made).toBeLessThan(grid.calls.alone / 2);
});

test("it says its cost before any call, stops at the cap, resumes, and reads back from its folder", async () => {
  const options = { task: reading, model: reader(), dials, dir: scratch() };
  const heard: number[][] = [];
  const onPlan = ({ episodes, recorded }: { episodes: number; recorded: number }) =>
    heard.push([options.model.requests.length, episodes, recorded]);
  const part = await ablate({ ...options, onPlan, budget: { calls: 50 } });
  const whole = await ablate({ ...options, onPlan });
  expect(heard).toEqual([
    [0, 32, 0],
    [50, 32, 32 - part.unfinished],
  ]);
  const undisturbed = await ablate({ task: reading, model: reader(), dials });
  // The tools' own time is measured afresh.
  expect(whole.settings).toEqual(undisturbed.settings.map((one) => ({ ...one, seconds: expect.any(Number) })));
  expect((await readAblation(options.dir)).contrasts).toMatchObject(whole.contrasts);
});

test("the second study's design has 176 settings", async () => {
  const plan = await planAblation({
    task: [reading, lookupTask(8)],
    model: ["a", "b", "c", "d"].map((name) => looker(undefined, { name })),
    harness: {
      components: [
        { kind: "context", name: "context", strategy: "T4", window: 128_000 },
        { kind: "planning", name: "planning" },
        { kind: "action-space", name: "action-space", space: "tools" },
      ],
    },
    dials: [
      { "context.strategy": ["T0", "T1", "T2", "T3", "T4"], "context.window": [32_000, 64_000, 96_000, 128_000] },
      { planning: ["off"] },
      { "action-space.space": ["shell"] },
    ],
  });
  expect(plan).toMatchObject({ settings: 176, episodes: 176 * 8 });
  expect(plan.usd).toBeGreaterThan(0);
});

test.each([
  [{ "context.strategy": ["T0", "T9"], "context.window": [100] }, "T9"],
  [{ "context.windw": [1, 2] }, "context.windw"],
  [{ planing: ["on", "off"] }, "planing"],
  [{ planning: ["off"] }, "would change nothing"],
  [{ planning: ["maybe"] }, "on or off"],
  [{ planning: [] }, "dials"],
  [{}, "would change nothing"],
])("the dials %j are refused", async (wrong, cause) => {
  await expect(ablate({ task: reading, model: reader(), dials: wrong })).rejects.toThrow(cause);
});
