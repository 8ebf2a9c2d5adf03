import { setImmediate } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Task } from "../../src/agent/task.js";
import { Outage } from "../../src/models/contract.js";
import { BudgetSpent } from "../../src/runs/contract.js";
import { readRun } from "../../src/runs/read.js";
import { scratch } from "../support/files.js";
import { scriptedModel } from "../support/scripted-model.js";
import { jobsOf, looker, lookupTask, open } from "./support.js";

const task = lookupTask(40);

test("no cap is passed under concurrency and outages, and most of it gets used", async () => {
  const perCall = { usd: 1e-4, tokens: 80, calls: 1, minutes: 0.5 / 60 };
  const cases = fc.record({
    measure: fc.constantFrom("usd", "tokens", "calls", "minutes"),
    calls: fc.integer({ min: 0, max: 40 }),
    concurrency: fc.integer({ min: 1, max: 40 }),
  });
  await fc.assert(
    fc.property(cases, async ({ measure, calls, concurrency }) => {
      const cap = calls * perCall[measure];
      const model = looker((input) => setImmediate().then(() => input.endsWith("5?") && Promise.reject(new Outage())));
      const run = await open({ budget: { [measure]: cap }, concurrency });
      await expect(run.play(jobsOf(task, model))).rejects.toThrow(BudgetSpent);
      expect(run.spent()[measure]).toBeLessThanOrEqual(cap + 1e-12);
      expect(run.spent()[measure]).toBeGreaterThan(cap - 12 * perCall[measure]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("the cap covers earlier openings, and raising it pays for nothing twice", async () => {
  const [dir, model] = [scratch(), looker()];
  for (const calls of [7, 7, 30]) {
    const run = await open({ dir, budget: { calls } });
    await expect(run.play(jobsOf(task, model))).rejects.toThrow("Raise the budget");
    await run.close();
    expect(model.requests).toHaveLength(calls);
  }
  await (await open({ dir, budget: { calls: 80 } })).play(jobsOf(task, model));
  expect(model.requests).toHaveLength(80);
});

test("what is kept back stays for later", async () => {
  const run = await open({ budget: { calls: 80 } });
  run.keepBack({ calls: 30 });
  await expect(run.play(jobsOf(task, looker()))).rejects.toThrow(BudgetSpent);
  expect(run.spent().calls).toBe(50);
  run.keepBack({});
  expect(await run.play(jobsOf(task, looker()))).toHaveLength(40);
});

test("a judge shares the cap, and running out inside a grader is never scored", async () => {
  const judged: Task<number> = {
    ...lookupTask(1),
    start: (_instance, { meter }) => ({
      tools: [],
      grade: () =>
        meter(scriptedModel(["yes"], { name: "judge" }))
          .chat({ messages: [], maxOutputTokens: 1 })
          .then(
            () => ({ score: 1, feedback: "" }),
            () => ({ score: 0, feedback: "swallowed" }),
          ),
    }),
  };
  const run = await open({ budget: { calls: 1 } });
  await expect(run.play(jobsOf(judged, scriptedModel([])))).rejects.toThrow(BudgetSpent);
});

test("an unknown price refuses a dollar cap before any call, and is reported as unknown", async () => {
  const model = scriptedModel(() => ({ usage: { inputTokens: 5, outputTokens: 5 } }), { price: undefined });
  await expect((await open({ budget: { usd: 1 } })).play(jobsOf(task, model))).rejects.toThrow("--price");
  expect(model.requests).toHaveLength(0);
  const dir = scratch();
  await (await open({ dir })).play(jobsOf(task, model));
  expect(await readRun(dir)).toMatchObject({ spentUsd: null, spent: { tokens: 400 } });
});

test("default settings cannot overspend, whether the price or the usage is known or not", async () => {
  const wordy = { ...task, maxOutputTokens: 1_000_000 };
  const usage = { inputTokens: 0, outputTokens: 1_000_000 };
  for (const [reply, price, most] of [
    [{ usage: { ...usage, costUsd: 2 } }, { input: 1, output: 2 }, 10],
    [{ usage: {} }, { input: 1, output: 2 }, 10],
    [{ usage }, undefined, 10],
    [{ usage: { ...usage, costUsd: 2 } }, undefined, 10],
  ] as const) {
    const model = scriptedModel(() => reply, { price });
    await expect((await open()).play(jobsOf(wordy, model))).rejects.toThrow("default cap");
    expect(model.requests.length).toBeLessThanOrEqual(most);
  }
});

test("a reply that timed out is charged at its highest, and leaves the total known", async () => {
  const run = await open();
  await run.play(jobsOf(lookupTask(1), scriptedModel([{ failure: "timeout", usage: {} }])));
  expect(run.spentUsd()).toBeGreaterThan((600 + 2 * 20) / 1e6);
});

test("a misspelt or negative cap is refused", async () => {
  await expect(open({ budget: { dollars: 1 } as never })).rejects.toThrow("dollars");
  await expect(open({ budget: { usd: Number.NaN } })).rejects.toThrow("usd");
  await expect(open({ budget: { usd: -1 } })).rejects.toThrow("usd");
});
