import { genericHarness, type Harness } from "../../src/agent/harness.js";
import type { Task } from "../../src/agent/task.js";
import { currentHost } from "../../src/base/host.js";
import type { Model } from "../../src/models/contract.js";
import { openRun } from "../../src/runs/open.js";
import { cellsOf } from "../../src/search/candidate.js";
import { choose } from "../../src/search/choose.js";
import type { Proposer } from "../../src/search/contract.js";
import { Lab } from "../../src/search/lab.js";
import { Pool } from "../../src/search/pool.js";
import { cite, failuresIn } from "../../src/search/proposers/diagnosis.js";
import { instances, type Prices, World } from "./worlds.js";

/** A stand-in for a model, which charges a flat price. */
function flatRate(name: string, costUsd: number, answer: (texts: string[]) => string): Model {
  return {
    name,
    settings: { name },
    price: { input: 0, output: costUsd * 1e6 },
    chat: async ({ messages }) => ({
      text: answer(messages.map(({ content }) => content)),
      calls: [],
      usage: { inputTokens: 1, outputTokens: 1, costUsd },
      seconds: 1,
    }),
  };
}

const numbersIn = (text: string): number[] => (text.match(/\d+/g) ?? []).map(Number);
const editsOf = ({ components }: Harness): number[] => numbersIn(components.map(({ text }) => text).join());

/**
 * The product's own search, journal and budget on a world, without the final test, which GEPA does not pay for either.
 * With `rewrites` every edit replaces the one prompt, so that edits cannot be taken apart or put together.
 */
export async function ourSearch(
  seed: number,
  prices: Prices,
  usd: number,
  rewrites = false,
): Promise<{ score: number; spent: number }> {
  const world = new World(seed);
  const all = Array.from({ length: instances.train + instances.validation }, (_, data) => ({
    id: `${data}`,
    input: `${data}`,
    data,
  }));
  const task: Task = {
    name: "world",
    settings: {},
    instructions: "Solve it.",
    maxOutputTokens: 1,
    instances: all,
    start: () => ({ tools: [], grade: (answer) => ({ score: Number(answer === "true"), feedback: answer }) }),
  };
  const agent = flatRate(
    "agent",
    prices.episode,
    ([system, input]) => `${world.play(numbersIn(system!), Number(input))}`,
  );
  const writer = flatRate("writer", prices.proposal, ([failed]) => `edit-${world.propose(numbersIn(failed!))}`);
  const proposer: Proposer = {
    name: "simulated",
    async propose(brief) {
      const failed = failuresIn(brief);
      const content = failed.map(({ instance }) => instance).join();
      const { text } = await brief.meter(writer).chat({ messages: [{ role: "user", content }], maxOutputTokens: 1 });
      const whole = { kind: "instructions", name: "prompt", text: [...editsOf(brief.parent), text].join(" ") };
      const components = rewrites ? [whole] : [...brief.parent.components, { kind: "instructions", name: text, text }];
      return [{ harness: { components }, reason: "", citations: [cite(failed[0]!)] }];
    },
  };

  const run = await openRun({ kind: "bench", settings: {}, budget: { usd } });
  const lab = new Lab(run, task, agent, currentHost());
  const start = lab.add(genericHarness, { parents: [], proposer: "", reason: "" });
  const pool = new Pool(lab, `seed${seed}`, start, all.slice(0, instances.train), all.slice(instances.train));
  const sources = { proposers: [proposer], tools: [], teacher: [], labels: () => [] };
  await lab.play([start], cellsOf(pool.train.slice(0, 3)), "train");
  await choose(pool, sources, { method: "race", restarts: 1, mixture: 1 });
  await run.close();
  return { score: world.trueScore(editsOf(pool.leader.harness)), spent: run.spent().usd };
}
