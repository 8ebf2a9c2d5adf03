import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import type { Task } from "../../src/agent/task.js";
import { Outage } from "../../src/models/contract.js";
import { evaluate } from "../../src/runs/evaluate.js";
import { verify } from "../../src/runs/verify.js";
import { scratch } from "../support/files.js";
import { looker, lookupTask } from "./support.js";

const task = lookupTask(10);

test("an outage is left out of the score and shown, and trials do not count as instances", async () => {
  const model = looker((input) => input === "Number 2?" && Promise.reject(new Outage("503 from the server")));
  const result = await evaluate({ task, model, trials: 3 });
  expect(result).toMatchObject({ score: 1, episodes: 30, missing: 3, instances: 9, modelCalls: 54 });
  expect(result.interval).toEqual((await evaluate({ task: lookupTask(9), model: looker() })).interval);
  expect(result.production.costUsd).toBeCloseTo(result.spentUsd! / 27, 12);
  expect(inspect(result)).toContain("503 from the server");
  expect((await result.trajectories()).map(({ instance }) => instance)).toEqual(
    result.results.map((one) => one.instance),
  );
  expect(JSON.parse(JSON.stringify(result))).not.toHaveProperty("results");
});

test("at the cap it gives the part that was paid for, and a higher cap finishes it", async () => {
  const options = { task, model: looker(), dir: scratch(), concurrency: 1 };
  const part = await evaluate({ ...options, budget: { calls: 9 } });
  expect(part).toMatchObject({ episodes: 4, unfinished: 6, stopped: expect.stringContaining("--budget-calls") });
  expect(await evaluate(options)).toMatchObject({ episodes: 10, unfinished: 0, modelCalls: 20 });
});

test("a split and a limit choose the instances", async () => {
  expect((await evaluate({ task, model: looker(), split: "test" })).results.map(({ split }) => split)).toEqual(
    Array(6).fill("test"),
  );
  expect((await evaluate({ task, model: looker(), limit: 3 })).episodes).toBe(3);
});

test("bad input and a run with no score at all get one line", async () => {
  const down = looker(() => Promise.reject(new Outage("No answer.")));
  await expect(evaluate({ task: lookupTask(2), model: down })).rejects.toThrow("No episode got a score: No answer.");
  await expect(evaluate({ task, model: down, trials: 0 })).rejects.toThrow("trials");
  await expect(evaluate({ task: lookupTask(0), model: down })).rejects.toThrow("no instances");
  const dir = join(scratch(), "run");
  await expect(evaluate({ task, model: { ...down, price: undefined }, budget: { usd: 1 }, dir })).rejects.toThrow(
    "price",
  );
  expect(existsSync(dir)).toBe(false);
});

test("a folder refuses a task whose answers have changed", async () => {
  const dir = scratch();
  await evaluate({ task, model: looker(), dir });
  const instances = task.instances.map((one) => ({ ...one, data: one.data + 1 }));
  await expect(evaluate({ task: { ...task, instances }, model: looker(), dir })).rejects.toThrow("task.instances");
});

test("verify confirms true scores, and catches an edited score, grader, tool or instance", async () => {
  const dir = scratch();
  await evaluate({ task, model: looker(), dir, harness: { components: [{ kind: "planning", name: "plan" }] } });
  const check = (changed: Partial<Task<number>> = {}) => verify(dir, { tasks: [{ ...task, ...changed }] });
  expect(await check()).toMatchObject({ verified: true, confirmed: 10 });

  const harsh = await check({
    start: async (...given) => ({ ...(await task.start(...given)), grade: () => ({ score: 0, feedback: "" }) }),
  });
  expect(harsh.mismatches).toHaveLength(10);
  const drifted = await check({ start: (one, context) => task.start({ ...one, data: one.data || 1 }, context) });
  expect(drifted.mismatches).toMatchObject([{ instance: "n0", cause: expect.stringContaining("no recorded reply") }]);
  expect((await check({ instances: task.instances.slice(1) })).mismatches).toMatchObject([{ instance: "n0" }]);
  await expect(check({ instructions: "Other." })).rejects.toThrow("instructions was");

  for (const [name, forged] of [
    ["index.jsonl", '"score":0'],
    ["trajectories.jsonl", '"score":0'],
    ["trajectories.jsonl", '"score":0.25'],
  ] as const) {
    const text = readFileSync(join(dir, name), "utf8");
    writeFileSync(join(dir, name), text.replace('"score":1', forged));
    expect(await check()).toMatchObject({ verified: false, confirmed: 9 });
    writeFileSync(join(dir, name), text);
  }
});
