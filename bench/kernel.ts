// From starting a kernel to a first toolkit result, and a warm cell, against stock tslab on the same cells.

import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { median } from "simple-statistics";
import { ourKernel, startKernel, textOf } from "../test/kernel/client.js";
import { loadText, temporaryFolder } from "./support.js";

const rounds = Number(process.argv[2] ?? 3);
const stockKernel = [createRequire(import.meta.url).resolve("tslab/bin/tslab"), "kernel", "--config-path"];

/** Each cell prints "true" when its result is right. */
const firstCells: Record<string, string> = {
  statistics: `import { spearman } from "harness-lab"; spearman([1, 2, 3, 4], [4, 3, 2, 1]).rho === -1`,
  logs: `import { diversity, loadTrajectories } from "harness-lab";
    const logs = await loadTrajectories("log.jsonl"); diversity(logs).diversity === 1`,
  "search imports": `import { evaluate, figures, model, optimize, tasks } from "harness-lab";
    const task = await tasks.budgetApproval(); task.instances.length > 0`,
};

// A project that has installed only the toolkit, so that stock tslab has no stray @types packages to read.
const project = temporaryFolder();
mkdirSync(join(project, "node_modules"));
symlinkSync(resolve(import.meta.dirname, ".."), join(project, "node_modules/harness-lab"));
const episode = (name: string): string =>
  JSON.stringify({
    messages: [
      { role: "user", content: "Go." },
      { role: "assistant", tool_calls: [{ id: "1", type: "function", function: { name, arguments: "{}" } }] },
    ],
  });
writeFileSync(join(project, "log.jsonl"), ["read", "write"].map(episode).join("\n"));
const cache = join(project, "cache");

interface Timing {
  first: number;
  warm: number;
}

async function time(script: string[], firstCell: string): Promise<Timing> {
  const started = performance.now();
  const kernel = await startKernel(script, project, { HARNESS_LAB_CACHE: cache });
  const run = async (code: string): Promise<number> => {
    const before = performance.now();
    const text = textOf((await kernel.execute(code)).outputs);
    if (!text.includes("true")) throw new Error(`${script[0]} gave a wrong result: ${text}`);
    return performance.now() - before;
  };
  try {
    await run(firstCell);
    const first = performance.now() - started;
    const warm: number[] = [];
    for (let n = 1; n <= 5; n++) warm.push(await run(`const xs${n} = [${n}, 2].map((x) => x * 2); xs${n}[0] > 0`));
    return { first, warm: median(warm) };
  } finally {
    await kernel.stop();
  }
}

const cold = await time(ourKernel, firstCells.statistics!);
console.log(`The very first start, which also builds the compiler's snapshot: ${cold.first.toFixed(0)} ms`);
// A folder stands beside the snapshot until its build has ended.
while (!readdirSync(join(cache, "compiler")).every((name) => name.endsWith(".blob"))) await setTimeout(100);
for (const [name, cell] of Object.entries(firstCells)) {
  const ours: Timing[] = [];
  const stock: Timing[] = [];
  for (let round = 0; round < rounds; round++) {
    ours.push(await time(ourKernel, cell));
    stock.push(await time(stockKernel, cell));
  }
  const ms = (timings: Timing[], key: keyof Timing): number => Math.round(median(timings.map((one) => one[key])));
  const [first, stockFirst] = [ms(ours, "first"), ms(stock, "first")];
  console.log(
    `${name}: first result ${first} ms, stock ${stockFirst} ms, share ${(first / stockFirst).toFixed(2)}; ` +
      `warm cell ${ms(ours, "warm")} ms, stock ${ms(stock, "warm")} ms`,
  );
}
console.log(`Medians of ${rounds}, at a ${loadText()}.`);
