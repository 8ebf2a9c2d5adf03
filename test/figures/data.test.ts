import * as fc from "fast-check";
import { expect, test } from "vitest";
import { alignmentOf } from "../../src/figures/alignment.js";
import { type Figure, figures, type Spec } from "../../src/figures/index.js";
import { around, called, madeUpLogs, madeUpReport, manyReports, pricedReport } from "./rows.js";

/** The rows behind a figure's marks of one type. */
function marks({ spec }: Figure, type: string) {
  const within = ({ mark, data, layer = [], hconcat = [], vconcat = [] }: Spec): Record<string, number | string>[] =>
    mark?.type === type ? (data as { values: [] }).values : [...layer, ...hconcat, ...vconcat].flatMap(within);
  return within(spec);
}

const near = (value: number) => expect.closeTo(value, 6);

test("a report's scores are its three arms, with intervals cut at 0 and 100", () => {
  expect(marks(figures.scores(madeUpReport()), "bar")).toMatchObject([
    { row: "generic", x: 5, low: 0, high: near(13) },
    { row: "one example", x: 60, low: near(52), high: near(68) },
    { row: "adapted", x: 95, low: near(87), high: 100 },
  ]);
});

test("no run hides another of the same task and model", () => {
  const rows = marks(figures.gains([...manyReports(), manyReports()[1]!]), "point").map(({ row }) => row);
  expect(rows).toHaveLength(13);
  expect(rows.slice(-3)).toEqual(["invoice-matching, 3 templates", "invoice-matching, 8 templates", "refunds (2)"]);
});

test("models are compared by size only on the tasks that all of them ran", () => {
  const figure = figures.capabilityVsScore(manyReports());
  expect(marks(figure, "point").filter(({ series }) => series === "adapted")).toMatchObject([
    { x: 135e6, y: near(55) },
    { x: 360e6, y: near(85) },
    { x: 1.7e9, y: near(91) },
  ]);
  expect(JSON.stringify(figure.spec.title)).toMatch(/invoice-matching.*refunds/);
});

test("templates are compared only within one task and model", () => {
  expect(marks(figures.templatesVsScore(manyReports()), "point")).toMatchObject([
    { x: 1, y: near(90) },
    { x: 3, y: near(75) },
    { x: 8, y: near(50) },
  ]);
});

test("a table's mean is left empty where a model lacks a task", () => {
  const rows = figures.resultsTable(manyReports().slice(0, 10));
  const adapted = rows.filter(({ measure, harness }) => measure === "score" && harness === "adapted");
  expect(adapted.map(({ mean }) => mean)).toEqual([near(45), near(75), null]);
});

test("a census counts a harness once, however many of its components answer a mode", () => {
  const bars = marks(figures.census([madeUpReport(), madeUpReport({ components: [] })]), "bar");
  expect(bars.filter(({ x }) => x).map(({ row, text }) => `${row} ${text}`)).toEqual(["tool-use 1/2", "hooks 1/2"]);
});

test("the cost lines cross where the savings equal the search", () => {
  const figure = figures.cumulativeCost(pricedReport());
  expect(marks(figure, "point")).toMatchObject([{ x: near(14 / (0.21 - 0.007)) }]);
  expect(figure.description).toContain("69 instances");
});

test("a lucky candidate that was dropped sets neither the best so far nor the frontier", () => {
  const report = madeUpReport();
  Object.assign(report.candidates[2]!, { score: 1, tokens: 1 });
  expect(Math.max(...marks(figures.searchProgress(report), "line").map(({ y }) => Number(y)))).toBe(92);
  const front = marks(figures.pareto(report), "point").filter(({ series }) => series === "Pareto frontier");
  expect(front.map(({ label }) => label)).toEqual(["#0 start", "#4", "#6 chosen"]);
});

test("an unknown cost is never drawn as zero", () => {
  const report = pricedReport();
  report.arms[0]!.costUsd = null;
  expect(figures.costVsScore(report).description).toMatch(/^Tokens/);
  expect(() => figures.costVsScore(report, { cost: "costUsd" })).toThrow(/null/);
  expect(() => figures.cumulativeCost(madeUpReport())).toThrow(/frontierUsd/);
});

test("equal sequences share a row, and equal steps a column", () => {
  expect(
    alignmentOf(madeUpLogs(), {}, 50).rows.map(({ runs, cells }) => [runs, cells.map(({ column }) => column)]),
  ).toEqual([
    [9, []],
    [4, [0, 1, 3, 4]],
    [1, [0, 4]],
    [12, [0, 1, 3, 4]],
    [2, [0, 1, 2, 3, 4]],
  ]);
});

test("a run that goes in circles does not push the others off the page", () => {
  const figure = figures.sequences([called(["a", "b", "z"], 1), called(["a", ...Array(500).fill("b"), "z"], 0)]);
  expect(
    marks(figure, "text")
      .map(({ letter }) => letter ?? "")
      .join(""),
  ).toMatch(/^ABCAB{7}C\+493/);
});

test("an alignment draws or counts every step, in order", async () => {
  const sequence = fc.array(fc.constantFrom(..."abcd"), { maxLength: 30, size: "max" });
  await fc.assert(
    fc.property(fc.array(sequence, { minLength: 1 }), fc.nat(60), (all, room) => {
      for (const { steps, cells } of alignmentOf(
        all.map((names) => called(names)),
        {},
        room,
      ).rows) {
        expect(steps.join("")).toMatch(
          new RegExp(`^${cells.map(({ name, folded }) => name ?? `.{${folded}}`).join("")}$`),
        );
        expect(cells.every(({ column }, at) => column > (cells[at - 1]?.column ?? -1))).toBe(true);
      }
    }),
    { seed: 1 },
  );
});

const row = { task: "t", model: "m", harness: "adapted", score: around(0.5) };

test.each([
  [() => figures.scores([]), /nothing to draw/],
  [() => figures.scores([{ ...row, score: 80 }]), /not a percentage/],
  [() => figures.scores([{ ...row, score: Number.NaN }]), /NaN/],
  [() => figures.scores([row, row]), /Two rows/],
  [() => figures.scores([row], { width: 20 }), /cannot be 20 wide/],
  [() => figures.capabilityVsScore([row]), /capability option/],
  [() => figures.diversityVsScore([row]), /diversity option/],
  [() => figures.templatesVsScore(madeUpReport()), /several numbers of templates/],
  [() => figures.sequences([{ ...called(["a"]), missing: "outage" }]), /nothing to draw/],
])("bad rows get a message that names the cause (%#)", (draw, message) => {
  expect(draw).toThrow(message);
});

test("a promise that was not awaited is refused in words by every figure", () => {
  const { table, tableText, saveTable, sideBySide, headline, ...drawers } = figures;
  for (const draw of Object.values(drawers)) {
    expect(() => draw(Promise.resolve() as never)).toThrow(expect.objectContaining({ name: "UserError" }));
  }
});
