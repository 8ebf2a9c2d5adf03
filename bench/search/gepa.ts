import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { instances, type Prices, World } from "./worlds.js";

export interface GepaJob {
  seed: number;
  prices: Prices;
  usd: number;
  settings: object;
}

const range = (from: number, length: number): number[] => Array.from({ length }, (_, index) => from + index);
const editsIn = (text: string): number[] => text.split(" ").filter(Boolean).map(Number);

/** Each job's true score and spend. GEPA finishes the round in which it passes the budget. */
export async function gepaSearches(python: string, jobs: GepaJob[]): Promise<{ score: number; spent: number }[]> {
  const peer = spawn(python, [join(import.meta.dirname, "gepa_peer.py")], { stdio: ["pipe", "pipe", "inherit"] });
  const splits = { train: range(0, instances.train), validation: range(instances.train, instances.validation) };
  const results: { score: number; spent: number }[] = [];
  let world = new World(0);
  for await (const line of createInterface(peer.stdout)) {
    const { play, instances: batch, propose, best, spent } = JSON.parse(line);
    let answer: unknown;
    if (batch) answer = batch.map((instance: number) => Number(world.play(editsIn(play), instance)));
    else if (propose) answer = world.propose(propose);
    else {
      if (best !== undefined) results.push({ score: world.trueScore(editsIn(best)), spent });
      const job = jobs[results.length];
      world = new World(job?.seed ?? 0);
      answer = job ? { ...job, ...splits } : null;
    }
    peer.stdin.write(`${JSON.stringify(answer)}\n`);
  }
  if (results.length < jobs.length) throw new Error("GEPA stopped early.");
  return results;
}
