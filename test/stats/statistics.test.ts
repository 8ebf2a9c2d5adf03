import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { passRates } from "../../src/analysis/pass-rates.js";
import {
  benjaminiHochberg,
  holm,
  hypervolume,
  instancesNeeded,
  knee,
  mcnemar,
  meanInterval,
  nonInferiority,
  pairedGain,
  paretoFront,
  spearman,
  welch,
} from "../../src/stats/index.js";
import answers from "./fixtures/scipy_answers.json" with { type: "json" };

fc.configureGlobal({ seed: 1, numRuns: 100 });
const repeat = (value, count) => Array(count).fill(value);
const trials = (byInstance) => byInstance.flatMap((scores, instance) => scores.map((score) => ({ instance, score })));
/** Relative, so that a tiny p is checked too. */
const expectNear = (actual, expected, share = 1e-8) =>
  expect(Math.abs(actual - expected)).toBeLessThanOrEqual(share * Math.abs(expected) + 1e-300);

describe("against SciPy and statsmodels", () => {
  test.each(answers.spearman)("spearman, case %#", ({ x, y, rho, p }) => {
    const result = spearman(x, y);
    expect(result.rho).toBeCloseTo(rho, 12);
    expectNear(result.p, p);
    expect(result.exact).toBe(x.length <= 9);
  });

  test.each(answers.welch)("welch, case %#", ({ a, b, ...expected }) => {
    for (const [key, value] of Object.entries(expected)) expectNear(welch(a, b)[key], value);
  });

  test.each(answers.mcnemar)("$lost lost and $won won", ({ lost, won, p, midP }) => {
    const before = [...repeat(1, lost), ...repeat(0, won), ...repeat(1, 100)];
    const after = [...repeat(0, lost), ...repeat(1, won), ...repeat(1, 100)];
    expectNear(mcnemar(lost, won).p, p);
    expect(mcnemar(before, after)).toEqual(mcnemar(lost, won));
    expectNear(pairedGain(before, after).p, midP, 0.03);
  });

  test.each(answers.proportion)("$passed passed of $n", ({ passed, n, low, high }) => {
    const result = meanInterval([...repeat(true, passed), ...repeat(false, n - passed)]);
    expect(result.low).toBeCloseTo(low, 3);
    expect(result.high).toBeCloseTo(high, 3);
  });

  test("with many instances, a paired gain is that of a regression with clustered errors", () => {
    const { before, after, estimate, low, high } = answers.clustered;
    const gain = pairedGain(trials(before), trials(after).reverse());
    expectNear(gain.estimate, estimate);
    expect(Math.abs(gain.low - low)).toBeLessThan(0.1 * (high - low));
    expect(Math.abs(gain.high - high)).toBeLessThan(0.1 * (high - low));
  });

  test.each(answers.corrections)("corrections, case %#", ({ ps, ...expected }) => {
    expect(holm(ps)).toEqual(expected.holm.map((p) => expect.closeTo(p, 12)));
    expect(benjaminiHochberg(ps)).toEqual(expected.fdr_bh.map((p) => expect.closeTo(p, 12)));
  });

  test.each(answers.power)(
    "instances for $difference at sd $sd and power $power",
    ({ difference, sd, power, instances }) => {
      expect(Math.abs(instancesNeeded(difference, { sd, power }).instances - instances)).toBeLessThanOrEqual(1);
    },
  );

  test.each(answers.passRates)("pass rates for $k of $n trials, $passed passed", ({ passed, n, k, any, all }) => {
    const rates = passRates(trials([[...repeat(1, passed), ...repeat(0.9, n - passed)]]), k);
    expect([rates.passAtK.estimate, rates.passHatK.estimate]).toEqual([
      expect.closeTo(any, 10),
      expect.closeTo(all, 10),
    ]);
  });
});

describe("constant, empty and missing data", () => {
  test("an undefined correlation says why", () => {
    expect(spearman([1, 1, 1], [1, 2, 3])).toMatchObject({
      rho: null,
      p: null,
      note: expect.stringMatching("constant"),
    });
    expect(spearman([], [])).toMatchObject({ rho: null, note: expect.stringMatching("two complete pairs") });
    expect(spearman([1, null, 3, 4], [2, 5, Number.NaN, 9])).toMatchObject({ rho: 1, p: 1, n: 2, missing: 2 });
    const line = [...Array(12).keys()];
    expect(spearman(line, line)).toMatchObject({ rho: 1, p: 0, high: 1 });
  });

  test("equal scores still leave doubt", () => {
    expect(meanInterval(repeat(1, 20))).toMatchObject({ low: expect.closeTo(0.025 ** (1 / 20), 9), high: 1 });
    expect(pairedGain(repeat(1, 20), repeat(1, 20))).toMatchObject({ p: 1, low: expect.closeTo(-0.168, 3) });
    expect(welch([0.1, 0.1, 0.1], [0.1, 0.1])).toMatchObject({ t: null, p: 1 });
  });

  test("an outage is left out, and is no zero", () => {
    expect(meanInterval([1, null, undefined, Number.NaN, { score: null }])).toMatchObject({ estimate: 1, missing: 4 });
    expect(pairedGain([0, 1, 0], [1, null, 1])).toMatchObject({ estimate: 1, n: 2, missing: 1, unpaired: 1 });
  });

  test.each([
    [() => meanInterval([]), "No trial has a score"],
    [() => meanInterval([85]), "from 0 to 1"],
    [() => meanInterval(["", "1"]), "from 0 to 1"],
    [() => meanInterval(["n/a", 1]), "from 0 to 1"],
    [() => pairedGain([1, 0], [1]), "Cannot pair"],
    [() => pairedGain([{ instance: "a", score: 1 }], [{ instance: "b", score: 1 }]), "same instances"],
    [() => spearman([1, "2"], [1, 2]), "finite numbers"],
    [() => welch([1], [1, 2]), "two values"],
    [() => holm([0.1, Number.NaN]), "from 0 to 1"],
    [() => mcnemar(1.5, 2), "whole counts"],
    [() => instancesNeeded(5), "0.05 is 5 points"],
    [() => nonInferiority([1], [1], 5), "0.05 for 5 points"],
    [() => passRates([1, 0], 2), "lower k"],
  ])("bad input %# names its cause", (call, cause) => expect(call).toThrow(cause));
});

test("non-inferiority takes evidence, not a tie", () => {
  expect(nonInferiority(repeat(1, 20), repeat(1, 20)).verdict).toBe("unclear");
  expect(nonInferiority(repeat(1, 72), repeat(1, 72)).verdict).toBe("within");
  expect(nonInferiority(repeat(1, 20), [...repeat(1, 10), ...repeat(0, 10)]).verdict).toBe("worse");
});

test("tasks that number their instances alike are kept apart", () => {
  const runs = (...scores) => scores.map((score, place) => ({ task: "ab"[place >> 1], instance: place % 2, score }));
  expect(meanInterval(runs(1, 1, 0, 0))).toEqual(meanInterval([1, 1, 0, 0]));
  expect(pairedGain(runs(1, 1, 0, 0), runs(1, 0, 1, 1))).toEqual(pairedGain([1, 1, 0, 0], [1, 0, 1, 1]));
  expect(passRates(runs(1, 1, 0, 0)).k).toBe(1);
});

describe("properties", () => {
  const score = fc.oneof(
    fc.constantFrom(0, 1),
    fc.integer({ min: 0, max: 1000 }).map((n) => n / 1000),
  );
  const pairs = fc.array(fc.tuple(score, score), { minLength: 1, maxLength: 30 });
  const sides = (rows) => [rows.map(([a]) => a), rows.map(([, b]) => b)];

  test("a gain's p agrees with its interval, and swapping the sides mirrors both", async () => {
    await fc.assert(
      fc.property(pairs, (rows) => {
        const [a, b] = sides(rows);
        const [gain, mirror] = [pairedGain(a, b), pairedGain(b, a)];
        expect([-1, gain.low, gain.estimate, gain.high, 1]).toSatisfy((all) =>
          all.every((x, i) => !i || all[i - 1] <= x),
        );
        expect(gain.p < 0.05).toBe(gain.low > 0 || gain.high < 0);
        expect([-mirror.high, mirror.p]).toEqual([expect.closeTo(gain.low, 6), expect.closeTo(gain.p, 6)]);
      }),
    );
  });

  test("repeating every trial adds no evidence", async () => {
    await fc.assert(
      fc.property(fc.array(score, { minLength: 1 }), (scores) => {
        expect(meanInterval(trials(scores.map((one) => [one, one])))).toEqual(meanInterval(scores));
      }),
    );
  });

  test("rho depends on ranks alone, and lies in its interval", async () => {
    await fc.assert(
      fc.property(
        pairs.filter(({ length }) => length < 7 || length > 9),
        (rows) => {
          const [x, y] = sides(rows);
          const { rho, low, high, p } = spearman(x, y);
          expect(spearman(y, x.map(Math.exp))).toMatchObject({ rho, p });
          expect(rho === null || (low <= rho && rho <= high && p >= 0 && p <= 1)).toBe(true);
        },
      ),
    );
  });

  test("the front and its volume agree with counting", async () => {
    const level = fc.integer({ min: 0, max: 5 });
    const objectives = { score: "max", cost: "min", speed: "max" };
    const covers = (a, b) => a.score >= b.score && a.cost <= b.cost && a.speed >= b.speed;
    const cells = Array.from({ length: 125 }, (_, n) => ({
      score: 1 + (n % 5),
      cost: Math.floor(n / 5) % 5,
      speed: 1 + Math.floor(n / 25),
    }));
    await fc.assert(
      fc.property(fc.array(fc.record({ score: level, cost: level, speed: level })), (items) => {
        const front = items.filter((item) => !items.some((other) => covers(other, item) && !covers(item, other)));
        expect(paretoFront(items, objectives)).toEqual(front);
        const covered = cells.filter((cell) => items.some((item) => covers(item, cell)));
        expect(hypervolume(items, objectives, { score: 0, cost: 5, speed: 0 })).toBe(covered.length);
      }),
    );
  });
});

test("the knee is the compromise, whatever the units", () => {
  const items = [
    { score: 0.2, tokens: 100 },
    { score: 0.85, tokens: 900 },
    { score: 0.9, tokens: 9000 },
    { score: null, tokens: 200 },
  ];
  expect(knee(items, { score: "max", tokens: "min" })).toBe(items[1]);
  expect(knee([], { score: "max" })).toBeUndefined();
});
