import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Resvg } from "@resvg/resvg-js";
import * as fc from "fast-check";
import { convertIndexedToRgb, decode } from "fast-png";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { fontFile } from "../../src/figures/fonts.js";
import { figures } from "../../src/figures/index.js";
import { scratch } from "../support/files.js";
import { gallery } from "./gallery.js";
import { awkwardNames } from "./names.js";
import { textsOf } from "./svg.js";

test("a PDF is vector, as wide as a column, and carries its fonts", async () => {
  const path = join(scratch(), "new folder", "figure.PDF");
  await gallery.scores!({ title: "Bold" }).save(path);
  const pdf = readFileSync(path, "latin1");
  expect(pdf.match(/(?<=\/FontName \/\w{6}\+)\S+/g)!.sort()).toEqual(["Arimo-Bold", "Arimo-Regular"]);
  expect(pdf.match(/\/FontFile2/g)).toHaveLength(2);
  expect(pdf).not.toMatch(/\/Subtype \/Image|Helvetica/);
  expect(Number(/\/MediaBox \[0 0 (\S+)/.exec(pdf)![1])).toBeCloseTo(239, -0.5);
});

test("a PNG's palette changes no visible pixel", async () => {
  const [path, figure] = [join(scratch(), "figure.png"), gallery["scores-of-tasks"]!({ width: "single" })];
  await figure.save(path);
  const png = decode(readFileSync(path));
  const font = { fontFiles: [fontFile(false), fontFile(true)], loadSystemFonts: false };
  const { pixels } = new Resvg(await figure.svg(), { font, fitTo: { mode: "zoom", value: 300 / 108 } }).render();
  const errors = convertIndexedToRgb(png).map((value, at) => Math.abs(value - pixels[at + Math.floor(at / 3)]!));
  expect(png.width).toBeGreaterThan(980);
  expect(errors.reduce((worst, error) => Math.max(worst, error))).toBeLessThan(16);
});

test("a changed spec is what gets saved, and changes no other figure", async () => {
  const figure = gallery.gains!();
  figure.spec.config!.background = "ivory";
  expect(await figure.svg()).toContain("ivory");
  expect(await gallery.gains!().svg()).not.toContain("ivory");
});

test("a save that cannot be done names its cause and writes nothing", async () => {
  const dir = scratch();
  await expect(gallery.gains!().save(join(dir, "a.svg"), join(dir, "a.jpg"))).rejects.toThrow(/a\.jpg.*\.pdf/);
  await expect(gallery.gains!({ title: "模型" }).save(join(dir, "a.svg"), join(dir, "a.pdf"))).rejects.toThrow(/模/);
  expect(readdirSync(dir)).toEqual([]);
});

test("names stay text in an SVG's rows, legend, labels and panel titles", async () => {
  const wide = { width: 700 };
  const drawn = [
    figures.attribution(
      awkwardNames.map((name) => ({ name, worth: 0.1 })),
      wide,
    ),
    figures.prevalence(
      awkwardNames.map((group) => ({ mode: "m", group, share: 0.1 })),
      wide,
    ),
    figures.pareto(
      awkwardNames.map((name, index) => ({ name, tokens: index + 1, score: index / 10 })),
      wide,
    ),
    figures.ablationGrid(
      awkwardNames.map((panel) => ({ panel, row: "r", column: "c", score: 0.1 })),
      { width: 1400 },
    ),
  ];
  for (const figure of drawn) {
    const svg = await figure.svg();
    expect(textsOf(svg).map(({ text }) => text)).toEqual(expect.arrayContaining(awkwardNames));
    expect(svg).not.toContain("<script");
    expect(() => new Resvg(svg, { font: { loadSystemFonts: false } })).not.toThrow();
  }
});

const anyText = fc.string({ unit: fc.constantFrom(..."ab1 ,;\"'\n\t=+-@|\\`*_[]<>&%$#{}~^"), minLength: 1 });

test("any text comes back from a CSV file, and none of it is a formula", async () => {
  await fc.assert(
    fc.property(anyText, fc.double({ noNaN: true, min: -1e9, max: -1e-9 }), (name, amount) => {
      const [, [cell, number]] = Papa.parse(figures.tableText([{ name, amount }], "csv"), { delimiter: "," })
        .data as string[][];
      expect([name, `'${name}`]).toContain(cell);
      expect(cell).not.toMatch(/^\s*[=+\-@]/);
      expect(Number(number)).toBe(amount);
    }),
    { seed: 1 },
  );
});

test("any text stays in its own cell of a Markdown or LaTeX table", async () => {
  await fc.assert(
    fc.property(anyText, (name) => {
      const rows = [{ name, last: "end" }];
      const markdown = figures.tableText(rows, "md").split("\n")[2]!;
      expect(markdown.replace(/\\./g, "")).toMatch(/^\| [^|`*_[\]<>&$~\\]* \| end \|$/);
      expect(markdown.replace(/\\(.)/g, "$1")).toBe(`| ${name.replace(/\s+/g, " ")} | end |`);
      const latex = figures.tableText(rows, "tex").split("\n")[4]!;
      expect(latex.replace(/\$\\\$\$|\\text\w+\{(\\char34)?\}|\\[&%$#_{}]|\{[[\]*]?\}/g, "")).toMatch(
        /^[^&%$#_{}~^\\]* & end \\\\$/,
      );
    }),
    { seed: 1 },
  );
});
