// How quickly a search of 100,000 episodes opens for its report, and how its folder grows with the steps. The model is scripted.

import assert from "node:assert";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { evaluate, type Model, optimize, type Proposer, readRun, report } from "../dist/index.js";
import { child, pagesTask } from "./loopback/setup.js";
import { temporaryFolder } from "./support.js";

const hint = "End with the word done.";

const proposer: Proposer = {
  name: "scripted",
  async propose({ parent, trajectories }) {
    const { id, steps } = trajectories.find(({ score }) => score === 0)!;
    const harness = { components: [{ kind: "instructions", name: "hint", text: hint }] };
    const citations = [{ trajectory: id, step: steps.length, quote: "lost" }];
    return parent.components.length ? [] : [{ harness, reason: "It ends with another word.", citations }];
  },
};

function scripted(steps: number): Model {
  return {
    name: "scripted",
    settings: {},
    price: { input: 0, output: 0 },
    async chat({ messages }) {
      const step = messages.length / 2;
      const calls = step < steps ? [{ id: `call${step}`, name: "lookup", arguments: { page: step } }] : [];
      const usage = { inputTokens: 140 * step, outputTokens: 10, costUsd: 0 };
      const told = messages[0]!.content.includes(hint);
      const right = Number(messages[1]!.content.match(/\d+/)) % 10 < (told ? 9 : 3);
      return { text: calls.length ? "" : right ? "done" : "lost", calls, usage, seconds: 0.5 };
    },
  };
}

function bytesIn(dir: string): number {
  return readdirSync(dir).reduce((total, name) => total + statSync(join(dir, name)).size, 0);
}

const [episodes, steps] = [100_000, 10];
const [action, folder] = process.argv.slice(2);
if (folder) {
  const start = performance.now();
  // Two harnesses are tested on 50,000 instances each.
  const search = { model: scripted(steps), proposer, shares: { train: 50, validation: 50, test: 50_000 }, dir: folder };
  const result = await (action === "report" ? report(folder) : optimize({ ...search, task: pagesTask(50_100, steps) }));
  assert.match(inspect(result), /Adapting helped/);
  const seconds = (performance.now() - start) / 1000;
  process.send!(`${seconds.toFixed(1)} s, ${(process.resourceUsage().maxRSS / 1e3).toFixed(0)} MB`);
} else {
  for (const length of [10, 100, 1000]) {
    const dir = temporaryFolder();
    const start = performance.now();
    await evaluate({ task: pagesTask(20_000 / length, length), model: scripted(length), dir });
    const each = `${(bytesIn(dir) / 20_000).toFixed(0)} bytes and ${((performance.now() - start) / 20).toFixed(0)} µs`;
    console.log(`Episodes of ${length} steps: ${each} a step`);
  }
  const dir = temporaryFolder();
  for (const name of ["write", "report", "resume"]) {
    console.log(
      `${name} ${episodes} episodes of ${steps} steps: ${(await child(import.meta.filename, [name, dir]))[0]}`,
    );
  }
  console.log(
    `The folder holds ${(await readRun(dir)).episodes.length} episodes in ${(bytesIn(dir) / 1e6).toFixed(0)} MB.`,
  );
  process.exit();
}
