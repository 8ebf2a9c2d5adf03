import { execFile } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { readAblation } from "../../src/runs/grid/ablate.js";
import { readRun } from "../../src/runs/read.js";
import { cli, cliPath } from "../support/cli.js";
import { root, scratch } from "../support/files.js";
import { loopbackModel } from "../support/loopback-model.js";
import { linesOf } from "./support.js";

const table = ["input,expected", ...Array.from({ length: 20 }, (_, n) => `Double ${n},${2 * n}`)].join("\n");
const never = new Promise<never>(() => {});

/** A model that is wrong from 15 up. `before` is told each request's number, and may wait. */
async function doubling(before: (count: number) => unknown = () => {}) {
  const cwd = scratch({ "double.csv": table });
  const { baseUrl, requests } = await loopbackModel(async ({ messages }) => {
    await before(requests.length);
    return String(Math.min(14, Number(messages.at(-1)!.content!.split(" ")[1])) * 2);
  });
  const flags = `--task double.csv --model m --base-url ${baseUrl} --price 1,2 --out run --concurrency 2 --json`;
  const args = ["evaluate", ...flags.split(" ")];
  return { cwd, args, requests, dir: join(cwd, "run"), start: () => cli(args, { cwd }) };
}

test.each([
  ["SIGINT", /^error: Interrupted.*same command again.*\n$/],
  ["SIGKILL", /^$/],
] as const)("after %s and a torn line, the same command repeats only the calls in flight", async (signal, said) => {
  const { start, requests, dir } = await doubling((count) => {
    if (count === 10) first.child.kill(signal);
    if (count === 9 || count === 10) return never;
  });
  const first = start();
  expect((await first).stderr).toMatch(said);
  expect(linesOf(dir, "replies")).toHaveLength(8);
  for (const name of ["replies", "trajectories", "index"]) appendFileSync(join(dir, `${name}.jsonl`), '{"key":"to');
  const result = JSON.parse((await start()).stdout);
  expect(result).toMatchObject({ score: 0.75, episodes: 20, missing: 0, spentUsd: expect.any(Number) });
  expect(requests).toHaveLength(22);
});

test("a second process is refused while the first goes on", async () => {
  let second: ReturnType<typeof cli> | undefined;
  const { start, requests } = await doubling((count) => {
    if (count === 6) second = start();
    return second;
  });
  expect(JSON.parse((await start()).stdout)).toMatchObject({ score: 0.75, episodes: 20 });
  expect(await second).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: Another run is writing.*\n$/) });
  expect(requests).toHaveLength(20);
});

test.skipIf(process.platform === "win32")(
  "a disk that fills in mid-line stops the spending and loses nothing",
  async () => {
    const { cwd, args, start, requests, dir } = await doubling();
    const limited = ["-c", 'ulimit -f 4 && exec "$@"', "sh", process.execPath, cliPath, ...args];
    const { stderr } = await promisify(execFile)("sh", limited, { cwd }).catch((error) => error);
    expect(stderr).toMatch(/^error: Cannot write .*Free some space.*\n$/);
    const [asked, kept] = [requests.length, linesOf(dir, "replies").length];
    expect(kept).toBeGreaterThan(0);
    expect(asked - kept).toBeLessThanOrEqual(2);
    expect(JSON.parse((await start()).stdout)).toMatchObject({ score: 0.75, episodes: 20 });
    expect(requests).toHaveLength(asked + 20 - kept);
  },
);

test("a grid of a bundled task says its cost, and once packed is verified from its folder alone", async () => {
  const { baseUrl } = await loopbackModel(() => "Done.");
  const dir = scratch();
  const task = "--task budget-approval --instances 120 --templates 2 --task-seed 4 --max-steps 3 --limit 5".split(" ");
  const dials = ["--dials", "context.strategy=T0,T1 context.window=8000, 4000", "--dials", "planning=off,on"];
  const grid = await cli(["ablate", ...task, "--model", "m", "--base-url", baseUrl, ...dials, "--out", dir, "--json"]);
  expect(grid.stderr).toMatch(/^6 settings, 30 episodes: about \d+ model calls/);
  expect(JSON.parse(grid.stdout).effects).toMatchObject([{ to: "T1" }, { to: 4000 }, { to: "on" }]);

  const path = join(dir, "trajectories.jsonl");
  writeFileSync(path, readFileSync(path, "utf8").replace('"score":0', '"score":1'));
  expect((await cli(["pack", dir])).code).toBe(0);
  const { code, stdout } = await cli(["verify", dir, "--json"]);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ confirmed: 29, mismatches: [{ recorded: 1, replayed: 0 }] });
  expect((await readRun(dir)).episodes).toHaveLength(30);
});

test("the recorded grid still follows from its replies, and shared over half its calls", async () => {
  const dir = join(root, "data/runs/context-grid");
  const { stdout } = await cli(["verify", dir, "--task", join(root, "examples/wordy-tools/task.ts"), "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ verified: true, confirmed: 72 });
  const { calls } = await readAblation(dir);
  expect(calls.made).toBeLessThan(calls.alone / 2);
});
