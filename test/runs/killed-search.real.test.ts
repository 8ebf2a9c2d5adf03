import { join } from "node:path";
import { expect, test } from "vitest";
import { seeded } from "../../src/base/random.js";
import type { ChatRequest } from "../../src/models/contract.js";
import { copycatScript } from "../search/doubles.js";
import { cli } from "../support/cli.js";
import { root, scratch } from "../support/files.js";
import { loopbackModel } from "../support/loopback-model.js";
import { outcomeOf } from "./support.js";

test("a search that is sent kill -9 again and again ends with its undisturbed result, which verify confirms", async () => {
  let points: number[] = [];
  const { baseUrl, requests } = await loopbackModel((request) => {
    if (points.includes(requests.length)) running.child.kill("SIGKILL");
    return copycatScript(request as unknown as ChatRequest) as string | [string, object];
  });
  const task = ["--task", join(root, "test/runs/shop-module.ts")];
  const flags = `--model m --base-url ${baseUrl} --price 1,2 --temperature 0 --concurrency 4 --json`.split(" ");
  const start = (dir: string) => cli(["optimize", ...task, ...flags, "--out", dir]);
  let running = start(scratch());
  const whole = JSON.parse((await running).stdout);
  const calls = requests.splice(0).length;

  points = Array.from({ length: 5 }, (_, part) => Math.floor(((part + 0.1 + 0.7 * seeded(part).next()) * calls) / 5));
  const dir = scratch();
  for (const _ of points) {
    running = start(dir);
    expect((await running).code).toBeNull();
  }
  expect(outcomeOf(JSON.parse((await start(dir)).stdout))).toEqual(outcomeOf(whole));
  expect(whole.gain.low).toBeGreaterThan(0);
  expect(requests.length - calls).toBeLessThanOrEqual(4 * points.length);
  expect(JSON.parse((await cli(["verify", dir, ...task, "--json"])).stdout)).toMatchObject({ verified: true });
});
