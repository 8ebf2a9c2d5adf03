// Our search beside the GEPA package on simulated worlds. Usage: tsx bench/search.ts [worlds] [first seed]
import { spawnSync } from "node:child_process";
import { mean, sampleStandardDeviation } from "simple-statistics";
import { maxBy } from "../src/base/lists.js";
import { gepaSearches } from "./search/gepa.js";
import { ourSearch } from "./search/ours.js";
import type { Prices } from "./search/worlds.js";
import { python } from "./support.js";

const regimes: Record<string, Prices> = {
  "dear episodes": { episode: 0.15, proposal: 0.1 },
  "the study's episodes": { episode: 0.07, proposal: 0.5 },
  "dear proposals": { episode: 0.02, proposal: 1 },
};
const gepaBudget = 20;
const budgets = [2.5, 5, 7.5, 10, 12.5, 15, 20, 30];
const gepaSettings = [1, 2, 3, 5, 10, 20].flatMap((size) =>
  [true, false].map((cache) => ({ reflection_minibatch_size: size, cache_evaluation: cache })),
);
const seeds = Array.from(
  { length: Number(process.argv[2] ?? 240) },
  (_, index) => Number(process.argv[3] ?? 0) + index,
);

async function gepaAtItsBest(prices: Prices) {
  const jobs = gepaSettings.flatMap((settings) => seeds.map((seed) => ({ seed, prices, usd: gepaBudget, settings })));
  const results = await gepaSearches(python, jobs);
  const bySetting = gepaSettings.map((settings, index) => {
    const own = results.slice(index * seeds.length, (index + 1) * seeds.length);
    return { settings, scores: own.map(({ score }) => score), spent: mean(own.map(({ spent }) => spent)) };
  });
  return maxBy(bySetting, ({ scores }) => mean(scores))!;
}

/** Raises our budget until the mean true score passes GEPA's, and reads the spend off between the last two. */
async function ourSpendFor(target: number[], prices: Prices, rewrites: boolean) {
  let [last, needed, atHalf] = [{ spent: 0, score: 0 }, Number.NaN, ""];
  for (const usd of budgets) {
    if (needed && atHalf) break;
    const results = [];
    for (const seed of seeds) results.push(await ourSearch(seed, prices, usd, rewrites));
    const now = { spent: mean(results.map(({ spent }) => spent)), score: mean(results.map(({ score }) => score)) };
    if (usd === gepaBudget / 2) {
      const leads = results.map(({ score }, index) => score - target[index]!);
      const margin = (1.96 * sampleStandardDeviation(leads)) / Math.sqrt(leads.length);
      atHalf = `${now.score.toFixed(3)} at $${usd} (${mean(leads).toFixed(3)} ± ${margin.toFixed(3)} on GEPA)`;
    }
    const share = last.spent ? (mean(target) - last.score) / (now.score - last.score) : 1;
    if (!needed && now.score >= mean(target)) needed = last.spent + share * (now.spent - last.spent);
    last = now;
  }
  return { needed, atHalf };
}

if (spawnSync(python, ["-c", "import gepa"]).status !== 0) {
  console.log("search: skipped, since Python has no gepa. Run: pip install -r bench/requirements.txt");
} else {
  console.log(
    `Simulated: the mean true score over ${seeds.length} worlds. Ratio is GEPA's spend over ours for its score.`,
  );
  for (const [name, prices] of Object.entries(regimes)) {
    const { settings, scores, spent } = await gepaAtItsBest(prices);
    console.log(
      `${name}: GEPA ${mean(scores).toFixed(3)} for $${spent.toFixed(1)}, best with ${JSON.stringify(settings)}`,
    );
    for (const rewrites of [false, true]) {
      const { needed, atHalf } = await ourSpendFor(scores, prices, rewrites);
      const reach = needed
        ? `reaches it for $${needed.toFixed(1)}, ratio ${(spent / needed).toFixed(2)}`
        : "does not reach it";
      console.log(`  ours, edits as ${rewrites ? "rewrites  " : "components"}: ${atHalf}; ${reach}`);
    }
  }
}
