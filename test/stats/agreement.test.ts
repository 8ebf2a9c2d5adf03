import * as fc from "fast-check";
import { expect, test } from "vitest";
import { cohenKappa, krippendorffAlpha } from "../../src/stats/agreement.js";
import answers from "./fixtures/agreement.json" with { type: "json" };

test.each(answers.kappas)("κ is scikit-learn's, and its interval that of statsmodels: case %#", (known) => {
  const kappa = cohenKappa(known.first, known.second)!;
  for (const field of ["estimate", "low", "high"] as const) expect(kappa[field]).toBeCloseTo(known[field], 10);
});

test.each(answers.alphas)("α is the krippendorff package's, with ratings missing: case %#", ({ units, alpha }) => {
  expect(krippendorffAlpha(units)).toBeCloseTo(alpha, 10);
});

test("with one category or no shared item, agreement is unknown and not perfect", () => {
  expect(cohenKappa(["a", "a"], ["a", "a"])).toBeNull();
  expect(cohenKappa([], [])).toBeNull();
  expect(krippendorffAlpha([["a", "a"], ["b"]])).toBeNull();
  expect(krippendorffAlpha([["a", null], ["b"]])).toBeNull();
  expect(() => cohenKappa(["a"], [])).toThrow("1 and 0");
});

test("neither depends on which rater is first", async () => {
  const pairs = fc.array(fc.tuple(fc.nat(3), fc.nat(3)), { minLength: 2 });
  const property = fc.property(pairs, (units) => {
    const [first, second] = [units.map(([a]) => a), units.map(([, b]) => b)];
    expect(cohenKappa(first, second)?.low ?? 9).toBeCloseTo(cohenKappa(second, first)?.low ?? 9, 6);
    expect(krippendorffAlpha(units) ?? 9).toBeCloseTo(krippendorffAlpha(units.map(([a, b]) => [b, a])) ?? 9, 9);
  });
  await fc.assert(property, { seed: 1 });
});
