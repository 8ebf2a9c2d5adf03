// Throughput from 1 to 4 workers through a real Redis, against a scripted model that takes 250 ms a reply.

import assert from "node:assert";
import { setTimeout } from "node:timers/promises";
import { evaluate, model, runWorker } from "../dist/index.js";
import { startRedis } from "../test/runs/redis.js";
import { child, pagesTask, startModel } from "./loopback/setup.js";
import { temporaryFolder } from "./support.js";

const [episodes, steps, slots, delayMs] = [96, 4, 8, 250];
const task = pagesTask(episodes, steps);

const [, , givenQueue] = process.argv;
if (givenQueue) {
  process.send!("starting");
  await runWorker({ queue: givenQueue, tasks: [task], concurrency: slots });
} else {
  const redis = await startRedis().catch((error) => {
    console.log(`skipped: it needs redis-server (${error.message})`);
    process.exit();
  });
  process.on("exit", redis.stop);
  const scripted = model("scripted", { baseUrl: await startModel(delayMs), price: { input: 1, output: 1 } });
  const options = { task, model: scripted, queue: redis.url };
  let single = 0;
  for (let workers = 1; workers <= 4; workers++) {
    await child(import.meta.filename, [redis.url]);
    await setTimeout(1000);
    // The new worker loads its client.
    await evaluate({ ...options, limit: slots * workers });
    const start = performance.now();
    const result = await evaluate({ ...options, dir: temporaryFolder() });
    const rate = (1000 * episodes) / (performance.now() - start);
    assert.deepEqual([result.score, result.modelCalls], [1, episodes * steps]);
    single ||= rate;
    const [linear, ideal] = [single * workers, (1000 * slots * workers) / (steps * delayMs)];
    const share = (whole: number): string => `${((100 * rate) / whole).toFixed(0)}%`;
    console.log(
      `${workers} workers: ${rate.toFixed(1)} episodes a second, ${share(linear)} of linear, ${share(ideal)} of the model's limit`,
    );
  }
  process.exit();
}
