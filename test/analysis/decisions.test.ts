import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assess, breakEven, compare } from "../../src/analysis/index.js";
import { loadStudy } from "../../src/paper/study.js";
import { holm, pairedGain } from "../../src/stats/index.js";
import { logged } from "./logged.js";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe("breakEven", () => {
  test("gives the study's 13 runs for one search, and 37 for all three", () => {
    const costs = { frontier: 1.758, small: 0.1 };
    expect(breakEven({ ...costs, searchUsd: 20 })).toMatchObject({ runs: 13, low: null, high: null });
    expect(breakEven({ ...costs, searchUsd: [20, 20, 20] }).runs).toBe(37);
  });

  test("is the first run at which the savings cover the search", async () => {
    const cents = fc.integer({ min: 1, max: 5000 });
    await fc.assert(
      fc.property(cents, cents, cents, (search, frontier, small) => {
        const { runs } = breakEven({ searchUsd: search / 100, frontier: frontier / 100, small: small / 100 });
        expect(runs).toBe(frontier > small ? Math.ceil(search / (frontier - small)) : "never");
      }),
      { seed: 1 },
    );
  });

  test("an unknown price is unknown, and not free", () => {
    const small = [{ model: "our-own-model", usage: { inputTokens: 1000, outputTokens: 10 } }];
    expect(breakEven({ searchUsd: 20, frontier: 1, small })).toMatchObject({ runs: null, small: { usdPerRun: null } });
    expect(breakEven({ searchUsd: null, frontier: 1, small: 0.1 }).runs).toBeNull();
  });

  test("prices cached tokens, reasoning once, and a hosted machine by the hour", () => {
    const usage = { inputTokens: 1e6, cachedInputTokens: 8e5, outputTokens: 1e5, reasoningTokens: 9e4, costUsd: 99 };
    const result = breakEven({
      searchUsd: 20,
      frontier: [{ usage }],
      frontierPrice: { input: 2, cachedInput: 0.5, output: 10 },
      small: [{ seconds: 900 }, { seconds: 1, missing: "503" }],
      smallPrice: { perHour: 2 },
    });
    expect(result).toMatchObject({ runs: 16, frontier: { usdPerRun: 1.8 }, small: { usdPerRun: 0.5, missing: 1 } });
  });

  test("a cheap model that fails is no saving", () => {
    const options = { searchUsd: 20, frontier: { costUsd: 1, score: 0.9 }, small: { costUsd: 0.1, score: 0.5 } };
    expect(breakEven(options)).toMatchObject({ runs: 23, small: { usdPerSolved: 0.2 } });
    expect(breakEven(options).verdict).toContain("scores 0.5 against 0.9");
    expect(breakEven({ ...options, failureUsd: 1 }).runs).toBe(40);
    expect(breakEven({ ...options, failureUsd: 5 }).runs).toBe("never");
    expect(breakEven({ ...options, small: { costUsd: 0, score: 0 } }).runs).toBe("never");
  });

  test("compares costs on shared instances, and its interval can reach never", () => {
    const side = (count, usd) => times(count, (instance) => ({ instance, costUsd: usd(instance) }));
    const frontier = side(21, (n) => (n < 20 ? 1 : 500));
    const result = breakEven({ searchUsd: 10, frontier, small: side(20, (n) => (n % 2) * 1.8) });
    expect(result).toMatchObject({ pairedInstances: 20, runs: 100, high: "never" });
    expect(result.low).toBeLessThan(100);
  });
});

describe("compare", () => {
  const arm = (model, passes, fields = {}) =>
    times(60, (n) => ({ model, instance: n % 30, score: Number(n % 30 < passes), costUsd: 0.5, ...fields }));

  test("pairs by instance whatever the order, and corrects for several arms", () => {
    const [big, weak, close] = [arm("big", 27), arm("weak", 12).reverse(), arm("close", 26)];
    const { baseline, k, arms, gains } = compare([...big, ...weak, ...close]);
    expect([baseline, k, arms[1].usdPerSolved]).toEqual(["big", 2, 1.25]);
    expect(gains).toMatchObject([
      { name: "weak", ...pairedGain(big, weak), verdict: "worse", mcnemarP: expect.closeTo(2 ** -14, 12) },
      { name: "close", verdict: "unclear" },
    ]);
    expect(gains.map((gain) => gain.adjustedP)).toEqual(holm(gains.map((gain) => gain.p)));
  });

  test("never pairs runs by their place in a log", () => {
    const unnamed = { instance: undefined };
    expect(compare({ a: arm("a", 5, unnamed), b: arm("b", 9, unnamed) })).toMatchObject({ gains: [], unpaired: ["b"] });
  });

  test("a name in another letter case is the same arm", () => {
    const runs = [...arm("big", 27), ...arm("small", 12)];
    for (const model of ["BIG", "big.", "ｂｉｇ "])
      expect(compare(runs.with(0, { ...runs[0], model }))).toEqual(compare(runs));
  });

  test("names the arms when the baseline is not one", () => {
    expect(() => compare(arm("big", 5), { baseline: "bog" })).toThrow("Choose from");
  });
});

describe("assess", async () => {
  const study = await loadStudy();
  const usage = { inputTokens: 50_000, outputTokens: 1000, costUsd: 1 };
  const job = (steps, fields = {}) => times(60, (n) => logged(steps(n), { instance: String(n), usage, ...fields }));
  const routine = (n) => (n % 10 ? "find check send" : "find check ask send");
  const varied = (n) => `a${n} b${n % 7}`;

  test.each([
    ["routine and costly", job(routine), {}, "go"],
    ["too few runs to come", job(routine), { runs: 10 }, "no-go"],
    ["already cheaper than a small model", job(routine), { costUsd: 0.0001 }, "no-go"],
    ["never the same twice", job(varied), {}, "no-go"],
    ["three runs are no evidence", job(routine).slice(0, 3), {}, "unclear"],
    ["of unknown cost", job(routine, { usage: {} }), {}, "unclear"],
    ["without tools", job(() => []), {}, "unclear"],
    ["two jobs", [...job(routine, { task: "a" }), ...job(varied, { task: "b" })], {}, "mixed"],
  ])("%s", (_, logs, options, verdict) => expect(assess(logs, study, options).verdict).toBe(verdict));

  test("says what it assumed of the small model, and ignores no price", () => {
    const bare = job(routine, { usage: { costUsd: 1 } });
    expect(assess(bare, study).jobs[0].reasons.at(-1)).toContain("For want of token counts");
    expect(() => assess(bare, study, { smallPrice: { input: 1, output: 1 } })).toThrow("no token counts");
  });
});
