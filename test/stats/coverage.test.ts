import { expect, test } from "vitest";
import { coverageOf, worldsOf } from "../../bench/coverage-worlds.js";
import * as analysis from "../../src/analysis/index.js";
import { seeded } from "../../src/base/random.js";
import * as stats from "../../src/stats/index.js";

const families = Map.groupBy(worldsOf({ ...stats, ...analysis }), ({ statistic }) => statistic);

// A short form of bench/coverage.ts, with room for the noise of fewer repeats.
test.each([...families])("%s holds the truth at 20 instances", (_, worlds) => {
  const repeats = Math.max(60, Math.ceil(400 / worlds.length));
  const shares = worlds.map((world) => coverageOf(world, 20, repeats, seeded(world.name, 20)).covered);
  expect(Math.min(...shares)).toBeGreaterThan(0.85);
  expect(shares.reduce((a, b) => a + b) / shares.length).toBeGreaterThan(0.925);
});
