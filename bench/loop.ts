// Time per step against an instant scripted model, beside the Vercel AI SDK and Inspect AI, and memory with 200
// episodes at once. Ours and Inspect's include grading and writing the log. The Vercel AI SDK does neither.

import assert from "node:assert";
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, jsonSchema, stepCountIs, tool } from "ai";
import { evaluate, model } from "../dist/index.js";
import { child, instructions, page, pagesTask, promptFor, startModel } from "./loopback/setup.js";
import { python, temporaryFolder } from "./support.js";

interface Time {
  seconds: number;
  cpuSeconds: number;
}

async function ours(baseUrl: string, episodes: number, steps: number, concurrency = 1): Promise<void> {
  const scripted = model("scripted", { baseUrl, price: { input: 0, output: 0 } });
  const result = await evaluate({
    task: pagesTask(episodes, steps),
    model: scripted,
    dir: temporaryFolder(),
    concurrency,
  });
  assert.deepEqual([result.score, result.modelCalls], [1, episodes * steps]);
}

async function vercel(baseURL: string, episodes: number, steps: number): Promise<void> {
  const scripted = createOpenAICompatible({ name: "loopback", baseURL })("scripted");
  const inputSchema = jsonSchema({ type: "object", properties: { page: { type: "integer" } }, required: ["page"] });
  const tools = { lookup: tool({ description: "Read a page.", inputSchema, execute: async () => page }) };
  for (let episode = 0; episode < episodes; episode++) {
    const prompt = promptFor(episode, steps);
    const result = await generateText({
      model: scripted,
      system: instructions,
      prompt,
      tools,
      stopWhen: stepCountIs(steps),
    });
    assert.deepEqual([result.text, result.steps.length], ["done", steps]);
  }
}

async function timed(work: () => Promise<void>): Promise<Time> {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  return { seconds: (performance.now() - start) / 1000, cpuSeconds: (user + system) / 1e6 };
}

/** The difference between a batch of one episode and a larger one, which leaves out Inspect's start-up. */
function inspect(baseUrl: string, episodes: number, steps: number): Time {
  const batches = [1, 1, episodes + 1].map((length) => Array.from({ length }, (_, n) => promptFor(n, steps)));
  const input = JSON.stringify({ baseUrl, instructions, page, batches, dir: temporaryFolder() });
  const script = join(import.meta.dirname, "loopback/inspect_peer.py");
  const [, one, many]: Time[] = JSON.parse(execFileSync(python, [script], { input, encoding: "utf8" }));
  return { seconds: many!.seconds - one!.seconds, cpuSeconds: many!.cpuSeconds - one!.cpuSeconds };
}

async function compare(baseUrl: string, steps: number, hasInspect: boolean): Promise<void> {
  const [episodes, inspectEpisodes] = [1000 / steps, Math.ceil(100 / steps)];
  const best = { ours: { seconds: Infinity, cpuSeconds: 0 }, vercel: { seconds: Infinity, cpuSeconds: 0 } };
  for (let round = 0; round < (steps === 10 ? 10 : 3); round++) {
    for (const [name, run] of [
      ["ours", ours],
      ["vercel", vercel],
    ] as const) {
      const time = await timed(() => run(baseUrl, episodes, steps));
      if (time.seconds < best[name].seconds) best[name] = time;
    }
  }
  const perStep = ({ seconds, cpuSeconds }: Time, count: number): number[] =>
    [seconds, cpuSeconds].map((amount) => (1000 * amount) / (count * steps));
  const rows = {
    "harness-lab": perStep(best.ours, episodes),
    "Vercel AI SDK": perStep(best.vercel, episodes),
    ...(hasInspect && { "Inspect AI": perStep(inspect(baseUrl, inspectEpisodes, steps), inspectEpisodes) }),
  };
  console.log(`\nEpisodes of ${steps} steps, one at a time. Milliseconds a step, and ours as a share of that:`);
  for (const [name, times] of Object.entries(rows)) {
    const [wall, cpu] = times.map((time, at) => `${time.toFixed(2)} (${(rows["harness-lab"][at]! / time).toFixed(2)})`);
    console.log(`  ${name.padEnd(14)} elapsed ${wall}, own CPU ${cpu}`);
  }
}

const [givenUrl, givenEpisodes] = process.argv.slice(2);
if (givenUrl) {
  let held = 0;
  const sampling = setInterval(() => {
    gc!();
    held = Math.max(held, process.memoryUsage().heapUsed);
  }, 500);
  await ours(givenUrl, Number(givenEpisodes), 10, 200);
  clearInterval(sampling);
  process.send!(
    `${(held / 1e6).toFixed(0)} MB live heap, ${(process.resourceUsage().maxRSS / 1e3).toFixed(0)} MB resident`,
  );
} else {
  const baseUrl = await startModel(0);
  const hasInspect = spawnSync(python, ["-c", "import inspect_ai, openai"]).status === 0;
  if (!hasInspect) console.log(`Inspect AI skipped: ${python} lacks the packages in bench/requirements.txt`);
  for (const steps of [10, 100]) await compare(baseUrl, steps, hasInspect);
  console.log("\nPeak memory with 200 episodes of 10 steps at once:");
  for (const episodes of [400, 4000]) {
    console.log(`  ${episodes} episodes: ${(await child(import.meta.filename, [baseUrl, episodes]))[0]}`);
  }
  process.exit();
}
