// Simulated worlds whose true value is known, for bench/coverage.ts and a shorter run in the tests.
import { times } from "../src/base/lists.js";
import type { Random } from "../src/base/random.js";
import type { Trajectory } from "../src/trajectory/record.js";

type Library = typeof import("../src/stats/index.js") & typeof import("../src/analysis/index.js");
type Bounds = { low: number | null; high: number | null };

export interface World {
  statistic: string;
  name: string;
  truth: number | ((instances: number) => number);
  draw(instances: number, random: Random): Bounds;
}

const coin = (random: Random, chance: number): number => Number(random.next() < chance);
const normal = (random: Random): number =>
  Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
const lognormal = (random: Random, mean: number, sigma: number): number =>
  mean * Math.exp(sigma * normal(random) - sigma ** 2 / 2);

/** An instance of difficulty `u`, uniform on [0, 1], is passed with this chance, which averages `mean`. */
const chanceAt = (u: number, mean: number): number =>
  mean < 0.5 ? u ** (1 / mean - 1) : 1 - (1 - u) ** (1 / (1 - mean) - 1);

/** A trial's score is the share of `checks` that it passes. */
function trials(random: Random, difficulties: number[], mean: number, checks: number, repeats: number) {
  return difficulties.flatMap((u, instance) =>
    times(repeats, () => {
      const passed = times(checks, () => coin(random, chanceAt(u, mean))).filter(Boolean).length;
      return { instance: String(instance), score: passed / checks };
    }),
  );
}

const gradings = [
  { label: "pass or fail", checks: 1, repeats: 1 },
  { label: "pass or fail, 3 trials", checks: 1, repeats: 3 },
  { label: "partial credit", checks: 7, repeats: 1 },
];

function scoreWorlds(lab: Library): World[] {
  const graded = gradings.flatMap(({ label, checks, repeats }): World[] => [
    ...[0.02, 0.1, 0.5, 0.8, 0.95].map((truth) => ({
      statistic: "meanInterval",
      name: `${label}, ${truth}`,
      truth,
      draw: (n: number, random: Random) =>
        lab.meanInterval(trials(random, times(n, random.next), truth, checks, repeats)),
    })),
    ...[
      [0.05, 0.05],
      [0.5, 0.5],
      [0.8, 0.8],
      [0.02, 0.95],
      [0.5, 0.7],
      [0.85, 0.97],
    ].map(([before, after]) => ({
      statistic: "pairedGain",
      name: `${label}, ${before} to ${after}`,
      truth: after! - before!,
      draw(n: number, random: Random) {
        const difficulties = times(n, random.next);
        const side = (mean: number) => trials(random, difficulties, mean, checks, repeats);
        return lab.pairedGain(side(before!), side(after!));
      },
    })),
  ]);
  const crashing = (n: number, random: Random) => times(n, () => coin(random, 0.9) * (0.8 + 0.2 * random.next()));
  return [
    ...graded,
    {
      statistic: "meanInterval",
      name: "near 0.9, a tenth crash",
      truth: 0.81,
      draw: (n, random) => lab.meanInterval(crashing(n, random)),
    },
    {
      statistic: "pairedGain",
      name: "small wins that crashes cancel",
      truth: 0,
      draw: (n, random) => lab.pairedGain(Array(n).fill(0.81), crashing(n, random)),
    },
  ];
}

function sampleWorlds(lab: Library): World[] {
  return [
    ...[0, 0.5, 0.9].map((r) => ({
      statistic: "spearman",
      name: `normal, r = ${r}`,
      truth: (6 / Math.PI) * Math.asin(r / 2),
      draw(n: number, random: Random) {
        const x = times(n, () => normal(random));
        const y = x.map((value) => r * value + Math.sqrt(1 - r * r) * normal(random));
        return lab.spearman(x, y);
      },
    })),
    {
      statistic: "welch",
      name: "normal, unequal spread",
      truth: 1,
      draw: (n, random) =>
        lab.welch(
          times(n, () => 1 + normal(random)),
          times(n / 2, () => 3 * normal(random)),
        ),
    },
    ...(["passAtK", "passHatK"] as const).map((rate) => ({
      statistic: "passRates",
      name: `${rate}, k = 2 of 4`,
      truth: rate === "passAtK" ? 2 / 3 : 1 / 3,
      draw: (n: number, random: Random) => lab.passRates(trials(random, times(n, random.next), 0.5, 1, 4), 2)[rate],
    })),
  ];
}

function costWorlds(lab: Library): World[] {
  const settings = [
    { name: "paired, even costs", sigma: 0.3, paired: true, failureUsd: 0 },
    { name: "paired, long-tailed costs", sigma: 1, paired: true, failureUsd: 0 },
    { name: "unpaired, long-tailed costs", sigma: 1, paired: false, failureUsd: 0 },
    { name: "paired, failures at $5", sigma: 0.5, paired: true, failureUsd: 5 },
    { name: "unpaired, failures at $5", sigma: 0.5, paired: false, failureUsd: 5 },
  ];
  return settings.map(({ name, sigma, paired, failureUsd }) => ({
    statistic: "breakEven",
    name,
    truth: 2 - 0.3 - failureUsd * (0.95 - 0.85),
    draw(n, random) {
      const side = (usd: number, passRate: number) =>
        times(n, (instance) => ({
          instance: paired ? String(instance) : undefined,
          costUsd: lognormal(random, usd, sigma),
          score: coin(random, passRate),
        }));
      return lab.breakEven({ searchUsd: 60, frontier: side(2, 0.95), small: side(0.3, 0.85), failureUsd }).savingUsd!;
    },
  }));
}

function diversityWorlds(lab: Library): World[] {
  const settings = [
    { name: "one workflow, rare slips", shares: [1], slip: 0.02 },
    { name: "one workflow, a rare other", shares: [0.93, 0.07], slip: 0.05 },
    { name: "three workflows", shares: [0.6, 0.3, 0.1], slip: 0.2 },
    { name: "twenty workflows", shares: Array<number>(20).fill(0.05), slip: 0.2 },
  ];
  const length = 8;
  const variants = settings.flatMap((setting) =>
    [false, true].map((acrossInstances) => ({ ...setting, acrossInstances })),
  );
  return variants.map(({ name, shares, slip, acrossInstances }) => {
    // A slip is a step that no other trajectory takes, so a distance is the share of places that differ.
    const sameWorkflow = shares.reduce((total, share) => total + share ** 2, 0);
    const hundred = shares.flatMap((share, workflow) => times(Math.round(100 * share), () => workflow));
    return {
      statistic: "diversity",
      name: `${name}, ${acrossInstances ? "across" : "all pairs"}`,
      truth(n) {
        const sameInstance = acrossInstances ? 0 : 2 / (3 * n - 1);
        return 1 - (sameInstance + (1 - sameInstance) * sameWorkflow) * (1 - slip) ** 2;
      },
      draw(n, random) {
        const runs = times(n, (instance): Trajectory[] => {
          const workflow = random.pick(hundred);
          return times(3, (trial) => {
            const calls = times(length, (place) => {
              const owner = coin(random, slip) ? `${instance}.${trial}` : workflow;
              return { id: "", name: `${owner}:${place}`, arguments: {} };
            });
            return { id: "", instance: String(instance), steps: [{ role: "agent", text: "", calls }], usage: {} };
          });
        });
        return lab.diversity(runs.flat(), { acrossInstances });
      },
    };
  });
}

export function worldsOf(lab: Library): World[] {
  return [scoreWorlds, sampleWorlds, costWorlds, diversityWorlds].flatMap((make) => make(lab));
}

/** The shares of intervals that hold the truth, and that lie wholly above it. With a truth of 0, those are false gains. */
export function coverageOf(world: World, instances: number, repeats: number, random: Random) {
  const truth = typeof world.truth === "number" ? world.truth : world.truth(instances);
  const intervals = times(repeats, () => world.draw(instances, random));
  const share = (test: (bounds: Bounds) => boolean): number => intervals.filter(test).length / repeats;
  return {
    covered: share(({ low, high }) => low! <= truth && truth <= high!),
    tooHigh: share(({ low }) => low! > truth),
  };
}
