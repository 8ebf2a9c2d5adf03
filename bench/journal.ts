// How quickly a run of 100,000 episodes opens, and how its folder grows with the steps. The model is scripted.
import assert from "node:assert";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { evaluate, type Model, meanInterval, readRun } from "../dist/index.js";
import { child, pagesTask, temporaryFolder } from "./loopback/setup.js";

function scripted(steps: number): Model {
  return {
    name: "scripted",
    settings: {},
    price: { input: 0, output: 0 },
    async chat({ messages }) {
      const step = messages.length / 2;
      const calls = step < steps ? [{ id: `call${step}`, name: "lookup", arguments: { page: step } }] : [];
      const usage = { inputTokens: 140 * step, outputTokens: 10, costUsd: 0 };
      return { text: calls.length ? "" : "done", calls, usage, seconds: 0.5 };
    },
  };
}

async function play(dir: string, episodes: number, steps: number): Promise<void> {
  const { score } = await evaluate({ task: pagesTask(episodes, steps), model: scripted(steps), dir });
  assert.equal(score, 1);
}

function bytesIn(dir: string): number {
  return readdirSync(dir).reduce((total, name) => total + statSync(join(dir, name)).size, 0);
}

const [episodes, steps] = [100_000, 10];
const [action, folder] = process.argv.slice(2);
if (folder) {
  const start = performance.now();
  if (action === "read") assert.equal(meanInterval((await readRun(folder)).episodes).n, episodes);
  else await play(folder, episodes, steps);
  const seconds = (performance.now() - start) / 1000;
  process.send!(`${seconds.toFixed(1)} s, ${(process.resourceUsage().maxRSS / 1e3).toFixed(0)} MB`);
} else {
  for (const length of [10, 100, 1000]) {
    const dir = temporaryFolder();
    const start = performance.now();
    await play(dir, 20_000 / length, length);
    const each = `${(bytesIn(dir) / 20_000).toFixed(0)} bytes and ${((performance.now() - start) / 20).toFixed(0)} µs`;
    console.log(`Episodes of ${length} steps: ${each} a step`);
  }
  const dir = temporaryFolder();
  for (const name of ["write", "read", "resume"]) {
    console.log(
      `${name} ${episodes} episodes of ${steps} steps: ${(await child(import.meta.filename, [name, dir]))[0]}`,
    );
  }
  console.log(`The folder holds ${(bytesIn(dir) / 1e6).toFixed(0)} MB.`);
  process.exit();
}
