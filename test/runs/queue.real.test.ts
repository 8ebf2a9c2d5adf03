import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { model } from "../../src/models/model.js";
import { evaluate } from "../../src/runs/evaluate.js";
import { ablate } from "../../src/runs/grid/ablate.js";
import { runWorker, type WorkerOptions } from "../../src/runs/queue/worker.js";
import { optimize } from "../../src/search/optimize.js";
import { loadTask } from "../../src/tasks/load.js";
import { copycat } from "../search/doubles.js";
import { cli } from "../support/cli.js";
import { root, scratch } from "../support/files.js";
import { loopbackModel, type WireRequest } from "../support/loopback-model.js";
import { shopTask } from "../support/shop-task.js";
import { startRedis } from "./redis.js";
import { linesOf, looker, lookupTask, outcomeOf } from "./support.js";

async function redis() {
  const server = await startRedis();
  onTestFinished(server.stop);
  return server;
}

function work(options: WorkerOptions) {
  const stop = new AbortController();
  const working = runWorker({ ...options, signal: stop.signal });
  onTestFinished(async () => {
    stop.abort();
    await working.catch(() => {});
  });
  return working;
}

/** Looks up the price and the wallet, then decides by a rule of thumb that is often wrong. */
function shop({ messages }: WireRequest): string | [string, object?] {
  const item = messages[1]!.content!.match(/item-\d+/)![0];
  const [price, wallet, settled] = messages.filter(({ role }) => role === "tool").map(({ content }) => content!);
  if (!price) return ["price", { item }];
  if (!wallet) return ["wallet"];
  const choice = JSON.parse(price).price * 5 <= JSON.parse(wallet).left ? "buy" : "decline";
  return settled ? "Done." : ["settle", { item, choice }];
}

test("with three workers, one killed in mid-episode, the scores are the in-process ones and the cap holds", async () => {
  const { url: queue } = await redis();
  const [dir, path] = [scratch(), join(root, "test/runs/shop-module.ts")];
  const keys = new Set<string | undefined>();
  const server = await loopbackModel(async (request, { authorization }) => {
    keys.add(authorization);
    if (authorization === "Bearer secret-0" && request.messages.length > 4) workers[0]!.child.kill("SIGKILL");
    await setTimeout(20);
    return shop(request);
  });
  const workers = [0, 1, 2].map((n) => {
    const flags = ["--queue", queue, "--task", path, "--concurrency", "2", "--base-url", server.baseUrl];
    const worker = cli(["worker", ...flags, "--api-key-env", "SHOP_KEY"], { env: { SHOP_KEY: `secret-${n}` } });
    onTestFinished(() => void worker.child.kill("SIGKILL"));
    return worker;
  });
  const client = new Redis(queue);
  onTestFinished(() => client.disconnect());
  const monitor = await client.monitor();
  onTestFinished(() => monitor.disconnect());
  let traffic = "";
  monitor.on("monitor", (_time, words) => (traffic += words));
  const listening = async () => (await client.pubsub("NUMSUB", "harness-lab:workers"))[1];
  await expect.poll(listening, { timeout: 60_000 }).toBe(3);

  const price = { input: 1, output: 2 };
  const options = { task: await loadTask(path), model: model("m", { baseUrl: server.baseUrl, price }) };
  const part = await evaluate({ ...options, queue, dir, budget: { usd: 0.02 } });
  // The server's own bill, with the calls that the dead worker took with it.
  const billed = server.requests.reduce(
    (usd, { messages, tools }) => usd + (Math.ceil(JSON.stringify([messages, tools]).length / 4) + 2 * 10) / 1e6,
    0,
  );
  expect(part.unfinished).toBeGreaterThan(0);
  expect(billed).toBeGreaterThan(0.01);
  expect(billed).toBeLessThanOrEqual(part.spentUsd!);
  expect(part.spentUsd).toBeLessThanOrEqual(0.02);

  const whole = await evaluate({ ...options, queue, dir });
  expect(server.requests.length - 30 * 4).toBeOneOf([1, 2]);
  expect(linesOf(dir, "trajectories")).toHaveLength(30);
  expect([...keys].sort()).toEqual([0, 1, 2].map((n) => `Bearer secret-${n}`));
  expect(traffic).toContain("item-29");
  expect(traffic + readdirSync(dir).map((name) => readFileSync(join(dir, name)))).not.toContain("secret-");

  const alone = await evaluate(options);
  expect(alone.score).toBeGreaterThan(0.5);
  expect(alone.score).toBeLessThan(1);
  expect(whole.results).toEqual(alone.results.map((episode) => ({ ...episode, seconds: expect.any(Number) })));

  workers[1]!.child.kill("SIGTERM");
  expect(await workers[1]).toMatchObject({ code: 0 });
});

test("a worker with another task is refused, and the episodes wait for a fit one", async () => {
  const { url: queue } = await redis();
  const [task, models] = [lookupTask(6), [looker()]];
  const evaluating = evaluate({ task, model: looker(), queue });
  await expect(work({ queue, tasks: [lookupTask(7)], models })).rejects.toThrow(/differs from the run: task.instances/);
  expect(models[0]!.requests).toHaveLength(0);
  work({ queue, tasks: [task], models });
  expect(await evaluating).toMatchObject({ score: 1, episodes: 6, modelCalls: 12 });
});

test("a grid's settings share their calls across workers", async () => {
  const { url: queue } = await redis();
  const [task, shared] = [lookupTask(6), looker(() => setTimeout(5))];
  for (const _ of [1, 2]) work({ queue, tasks: [task], models: [shared] });
  const dials = { "context.strategy": ["T0", "T1"], "context.window": [4000, 2000] };
  expect((await ablate({ task, model: looker(), dials, queue })).calls).toEqual({ made: 12, alone: 48 });
  expect(shared.requests).toHaveLength(12);
});

test("a search through the queue gives the in-process result, within its cap", async () => {
  const { url: queue } = await redis();
  const [remote, local] = [copycat(), copycat()];
  const options = { task: shopTask(30), budget: { calls: 600 } };
  for (const _ of [1, 2]) work({ queue, tasks: [options.task], models: [remote] });
  const spread = await optimize({ ...options, model: local, queue, dir: scratch() });
  expect(local.requests).toHaveLength(0);
  expect(remote.requests.length).toBeLessThanOrEqual(600);
  expect(spread.spent.calls).toBe(remote.requests.length);
  expect(spread.gain.low).toBeGreaterThan(0);
  expect(outcomeOf(spread)).toEqual(outcomeOf(await optimize({ ...options, model: local, dir: scratch() })));
});

test("a server that goes away stops the run with its cause, and the run resumes without one", async () => {
  const { url: queue, stop } = await redis();
  const options = { task: lookupTask(40), dir: scratch() };
  const remote = looker(async () => {
    if (remote.requests.length !== 30) return;
    stop();
    // Redis acts on the signal only at its next tick, by when an instant model could have finished the run.
    await setTimeout(1000);
  });
  work({ queue, tasks: [options.task], models: [remote], concurrency: 1 });
  await expect(evaluate({ ...options, model: looker(), queue })).rejects.toThrow("Lost the queue");
  await expect(evaluate({ ...options, model: looker(), queue })).rejects.toThrow("Start Redis or Valkey");
  const local = looker();
  expect(await evaluate({ ...options, model: local })).toMatchObject({ score: 1, episodes: 40 });
  expect(local.requests.length + remote.requests.length).toBeLessThanOrEqual(80 + 1);
});
