import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { figures } from "../../src/figures/index.js";
import { loadStudy, studyFigures } from "../../src/paper/index.js";
import { gallery } from "./gallery.js";
import { around } from "./rows.js";
import { collisions, sizeOf, textsOf } from "./svg.js";

const pixels = { single: 360, double: 756 };

test("the check finds labels that touch", async () => {
  const figure = figures.pareto(
    ["first", "second"].map((name, index) => ({ name, tokens: 9, score: 0.5 + index / 99 })),
  );
  const labels = figure.spec.layer!.find(({ mark }) => mark!.type === "text")!;
  labels.mark = { type: "text" };
  expect(collisions(await figure.svg())).toEqual(["first meets second"]);
});

test.each(Object.keys(gallery))("%s fills either column width, with no labels touching", async (name) => {
  const warnings = vi.spyOn(console, "warn");
  for (const width of ["single", "double"] as const) {
    const svg = await gallery[name]!({ width }).svg();
    expect(collisions(svg)).toEqual([]);
    expect(sizeOf(svg).width).toBeLessThanOrEqual(pixels[width]);
    expect(sizeOf(svg).width).toBeGreaterThan(pixels[width] * 0.95);
    expect(svg).not.toMatch(/NaN|undefined/);
  }
  expect(warnings).not.toHaveBeenCalled();
});

test("the study's figures have room for every label", async () => {
  for (const figure of Object.values(studyFigures(await loadStudy()))) {
    const svg = await figure.svg();
    expect(collisions(svg)).toEqual([]);
    expect(sizeOf(svg).width).toBeLessThanOrEqual(pixels.double);
    expect(svg).not.toMatch(/No room|…/);
  }
});

test("in any crowd of points, a label is either clear of the others or counted as left out", async () => {
  const point = fc.record({ tokens: fc.integer({ min: 1, max: 5000 }), percent: fc.integer({ min: 0, max: 100 }) });
  await fc.assert(
    fc.property(fc.array(point, { minLength: 1, maxLength: 30, size: "max" }), async (points) => {
      const rows = points.map(({ tokens, percent }, index) => ({
        task: "t",
        model: `model-${index}`,
        harness: "adapted",
        tokens,
        score: around(percent / 100),
      }));
      const svg = await figures.costVsScore(rows).svg();
      expect(collisions(svg)).toEqual([]);
      const shown = textsOf(svg).filter(({ text }) => text.startsWith("model-")).length;
      expect(shown + Number(/No room for (\d+)/.exec(svg)?.[1] ?? 0)).toBe(rows.length);
    }),
    { seed: 1, numRuns: 12 },
  );
});

test("very long names neither widen a figure nor merge two rows", async () => {
  const names = ["a", "b"].map((middle) => `${"long-name ".repeat(30)}${middle}${"x".repeat(300)}`);
  const svg = await figures.gains(names.flatMap((task) => names.map((model) => ({ task, model, gain: 0.25 })))).svg();
  expect(collisions(svg)).toEqual([]);
  expect(sizeOf(svg).width).toBeLessThanOrEqual(pixels.single);
  expect(textsOf(svg).filter(({ text }) => text === "+25")).toHaveLength(4);
});

test("titles set side by side stay level when only one panel has a legend", async () => {
  const texts = textsOf(await studyFigures(await loadStudy()).diversity.svg());
  const [a, b] = texts.filter(({ text }) => /^\([ab]\)/.test(text));
  expect(a!.top).toBeCloseTo(b!.top, 0);
});
