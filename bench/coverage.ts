// How often each 95% interval holds the truth, in seeded simulations. Usage: coverage.ts [repeats] [statistic]
import { extent } from "simple-statistics";
import * as analysis from "../dist/analysis/index.js";
import { seeded } from "../dist/base/random.js";
import * as stats from "../dist/stats/index.js";
import { coverageOf, worldsOf } from "./coverage-worlds.js";

const [repeats = "2000", only] = process.argv.slice(2);
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`.padStart(7);

console.log(`${`Simulated, ${repeats} times each`.padEnd(56)}  20 instances    60 instances`);
console.log(`${"".padEnd(56)}${" covers  above  ".repeat(2)}`);
const worlds = worldsOf({ ...stats, ...analysis }).filter(({ statistic }) => !only || statistic === only);
const results = worlds.map((world) => {
  const sizes = [20, 60].map((instances) =>
    coverageOf(world, instances, Number(repeats), seeded(world.name, instances)),
  );
  const cells = sizes.map(({ covered, tooHigh }) => percent(covered) + percent(tooHigh));
  console.log(`${world.statistic.padEnd(14)}${world.name.padEnd(42)}${cells.join("  ")}`);
  return { statistic: world.statistic, covered: sizes.map(({ covered }) => covered) };
});

console.log(`\n${"Least and most coverage".padEnd(56)}  20 instances    60 instances`);
for (const [statistic, own] of Map.groupBy(results, (result) => result.statistic)) {
  const ranges = [0, 1].map((size) =>
    extent(own.map(({ covered }) => covered[size]!))
      .map(percent)
      .join(""),
  );
  console.log(`${`${statistic}, ${own.length} worlds`.padEnd(56)}${ranges.join("  ")}`);
}
