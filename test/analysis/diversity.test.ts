import * as fc from "fast-check";
import { distance } from "fastest-levenshtein";
import { describe, expect, test } from "vitest";
import { distanceSums } from "../../src/analysis/all-pairs.js";
import {
  align,
  diversity,
  medoid,
  sequenceDistance,
  sequenceDiversity,
  stepSequence,
  workflows,
} from "../../src/analysis/index.js";
import { seeded } from "../../src/base/random.js";
import { logged } from "./logged.js";

fc.configureGlobal({ seed: 1 });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function expectOracleSums(texts) {
  const expected = texts.map(() => 0);
  for (const [i, a] of texts.entries()) {
    for (const [j, b] of texts.slice(0, i).entries()) {
      const share = distance(a, b) / (Math.max(a.length, b.length) || 1);
      expected[i] += share;
      expected[j] += share;
    }
  }
  const sums = distanceSums(texts.map((text) => [...text].map((letter) => `tool ${letter}`)));
  expect(sums).toEqual(expected.map((sum) => expect.closeTo(sum, 9)));
}

describe("the all-pairs kernel agrees with fastest-levenshtein", () => {
  test("on any short sequences, copies and empty ones included", async () => {
    const text = fc.string({ unit: fc.constantFrom(..."abc"), maxLength: 14, size: "max" });
    await fc.assert(fc.property(fc.array(text, { minLength: 9, maxLength: 40 }), expectOracleSums));
  });

  test.each([
    [129, 5, 9, 4],
    [300, 0, 40, 3],
    [140, 0, 200, 20],
    [40, 120, 135, 2],
    [30, 250, 260, 400],
    [12, 900, 1400, 5],
  ])("on %i sequences of %i to %i calls, from %i tools", (count, least, most, tools) => {
    const random = seeded(count);
    const letter = () => String.fromCharCode(random.integer(1, tools));
    expectOracleSums(times(count, () => times(random.integer(least, most), letter).join("")));
  });

  test("where the best alignment runs along the corners that it leaves out", async () => {
    const window = (start, length) => String.fromCharCode(...times(length, (place) => 1 + start + place));
    await fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 330 }),
        fc.array(fc.nat(2), { minLength: 9, maxLength: 9 }),
        (length, extras) => {
          const shifts = [0, 0, ...times(7, (place) => Math.max(0, (length >> 1) + place - 4))];
          expectOracleSums(shifts.map((shift, place) => window(shift, length + extras[place])));
        },
      ),
    );
  });
});

test("an alignment spells out the distance", async () => {
  const sequence = fc.array(fc.constantFrom("read", "write", "re", "ad"));
  await fc.assert(
    fc.property(sequence, sequence, (a, b) => {
      const steps = align(a, b);
      expect(steps.flatMap((step) => step.a ?? [])).toEqual([...a.keys()]);
      expect(steps.flatMap((step) => step.b ?? [])).toEqual([...b.keys()]);
      const edits = steps.filter((step) => a[step.a] !== b[step.b]).length;
      expect(edits / (Math.max(a.length, b.length) || 1)).toBe(sequenceDistance(a, b));
    }),
  );
});

describe("diversity", () => {
  const logs = [
    logged("a b", { instance: "1", model: "x" }),
    logged("a b", { instance: "1", model: "y" }),
    logged("a c", { instance: "2", model: "x" }),
    logged("d", { instance: "3", model: "y" }),
  ];

  test("counts trials of one instance as pairs, unless told not to", () => {
    expect(diversity(logs)).toMatchObject({ diversity: 4 / 6, trajectories: 4, instances: 3, samplingError: 0 });
    expect(diversity(logs, { acrossInstances: true }).diversity).toBe(4 / 5);
  });

  test("groups by any field, and refuses a misspelt one", () => {
    expect(diversity(logs, { by: "model" }).groups).toMatchObject([
      { group: { model: "x" }, diversity: 0.5 },
      { group: { model: "y" }, diversity: 1 },
    ]);
    expect(() => diversity(logs, { by: "modle" })).toThrow('Nothing has a "modle"');
  });

  test("is unknown without a pair, and an outage is no short trajectory", () => {
    expect(diversity([])).toMatchObject({ diversity: null, low: null });
    expect(diversity([logs[0], logs[1], logged("a", { missing: "503" })])).toMatchObject({ diversity: 0, leftOut: 1 });
  });

  const shell = (...commands) => logged(commands.map((command) => ({ name: "bash", arguments: { command } })));

  test("a shell-only agent does not look uniform", () => {
    const runs = [shell("ls", "cat a"), shell("git log", "pytest")];
    expect(diversity(runs)).toMatchObject({ diversity: 1, step: "program", alternative: { diversity: 0 } });
    expect(diversity(runs, { step: "tool" }).diversity).toBe(0);
    expect(diversity(runs, { step: () => "same" })).toMatchObject({ diversity: 0, step: "custom" });
  });

  test("a command's program is found past its preamble", () => {
    const run = shell(
      "cd /app && A='x y' timeout 5 /usr/bin/python t.py",
      "# look\nls|wc",
      'bash -lc "rg x"',
      "cd ..",
      "",
    );
    expect(stepSequence(run, "program")).toEqual(["python", "ls", "rg", "cd", "bash"]);
  });

  test("a sampled estimate is seeded, and within its stated error", () => {
    const random = seeded("sampled");
    const sequences = times(2600, () => times(random.integer(1, 9), () => random.pick(["a", "b", "c"])));
    const sampled = diversity(
      sequences.map((names) => logged(names.join(" "))),
      { exact: false },
    );
    expect(sampled.diversity).toBeCloseTo(sequenceDiversity(sequences, { exact: false }), 12);
    expect(sampled.diversity).not.toBeCloseTo(sequenceDiversity(sequences, { exact: false, seed: 1 }), 9);
    expect(Math.abs(sampled.diversity - sequenceDiversity(sequences))).toBeLessThan(sampled.samplingError);
    expect(sampled.samplingError).toBeLessThan(0.002);
  });
});

test("workflows finds planted ones, each with its medoid and share", () => {
  const planted = (steps, count, score) =>
    times(count, (index) => logged(index % 3 ? steps : `${steps} slip${index}`, { id: `${steps} ${index}`, score }));
  const logs = [...planted("p q r s t", 10, 0), ...planted("a b c d e", 30, 1)];
  expect(workflows(logs).workflows).toMatchObject([
    { steps: [..."abcde"], share: 0.75, meanScore: 1 },
    { steps: [..."pqrst"], share: 0.25, meanScore: 0 },
  ]);
  expect(workflows([...logs, logged("x y z")]).workflows).toHaveLength(2);
  expect(workflows([...logs, logged("x y z")], { count: 3 }).workflows).toHaveLength(3);
  expect(medoid(logs).id).toBe("a b c d e 1");
  expect(workflows([]).workflows).toEqual([]);
});
