import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Instance } from "../../src/agent/task.js";
import { splitInstances } from "../../src/runs/split.js";
import { lookupTask } from "./support.js";

const { instances } = lookupTask(100);
const sizes = (given: Instance[]) => Object.values(splitInstances(given, 0)).map((part) => part.length);

test("the split is 20/20/60, set by the seed and not by the order", () => {
  expect(sizes(instances)).toEqual([20, 20, 60]);
  expect(sizes(instances.slice(0, 3))).toEqual([1, 1, 1]);
  expect(splitInstances(instances.toReversed(), 0)).toEqual(splitInstances(instances, 0));
  expect(splitInstances(instances, 1)).not.toEqual(splitInstances(instances, 0));
});

test("own splits stay, the rest fill the shares, and a missing validation part comes out of training", () => {
  const some = instances.map((one, n): Instance => (n < 80 ? { ...one, split: "test" } : one));
  expect(sizes(some)).toEqual([10, 10, 80]);
  const two = instances.map((one, n): Instance => ({ ...one, split: n < 30 ? "test" : "train" }));
  expect(sizes(two)).toEqual([35, 35, 30]);
  expect(new Set(splitInstances(two, 0).test)).toEqual(new Set(two.slice(0, 30)));
});

test("duplicates never straddle a split, and no held-out instance moves", async () => {
  const row = fc.tuple(fc.nat(25), fc.constantFrom(undefined, undefined, "train", "validation", "test"));
  await fc.assert(
    fc.property(fc.array(row, { maxLength: 40 }), fc.nat(), (rows, seed) => {
      const given = rows.map(([n, split], id): Instance => ({ id: String(id), input: `q${n}`, data: n, split }));
      const splits = splitInstances(given, seed);
      const inputs = Object.values(splits).flatMap((part) => [...new Set(part.map(({ input }) => input))]);
      expect(inputs.sort()).toEqual([...new Set(given.map(({ input }) => input))].sort());
      expect(splits.test).toEqual(expect.arrayContaining(given.filter(({ split }) => split === "test")));
      expect(Object.values(splits).flat()).toEqual(expect.arrayContaining(given.filter(({ split }) => !split)));
    }),
    { seed: 1 },
  );
});
