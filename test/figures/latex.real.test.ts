import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { figures } from "../../src/figures/index.js";
import { saveFigures } from "../../src/paper/index.js";
import { scratch } from "../support/files.js";
import { awkwardResults } from "./names.js";

/** Gives pdflatex's log, for a page with the 504 pt line of a two-column paper. */
function compile(dir: string, body: string) {
  const preamble = String.raw`\documentclass{article}\usepackage{booktabs,graphicx}\textwidth=504bp\oddsidemargin=-18bp\parindent=0pt`;
  writeFileSync(join(dir, "paper.tex"), `${preamble}\\begin{document}${body}\\end{document}`);
  return execFileSync("pdflatex", ["-halt-on-error", "-interaction=nonstopmode", "paper.tex"], { cwd: dir }).toString();
}

test("a table of awkward names compiles, and prints them", async () => {
  const dir = scratch();
  await figures.saveTable(figures.resultsTable(awkwardResults), join(dir, "table.tex"));
  compile(dir, String.raw`\input{table}`);
  const text = execFileSync("pdftotext", ["paper.pdf", "-"], { cwd: dir }).toString();
  for (const name of ["100% R&D #1 $5", "\\input{secret}", "[first] *star*", "b%c&d", "</text>"])
    expect(text).toContain(name);
});

test("the study's tables and figures fit a paper, whose fonts are all embedded", async () => {
  const dir = scratch();
  await saveFigures({ out: dir, study: true });
  const log = compile(
    dir,
    String.raw`\footnotesize\input{study/results}\par\input{study/claims}\par\includegraphics{study/diversity.pdf}\par\includegraphics{study/scores.pdf}`,
  );
  expect(log).not.toMatch(/Overfull \\hbox/);
  const fonts = execFileSync("pdffonts", ["paper.pdf"], { cwd: dir }).toString().trim().split("\n").slice(2);
  expect(fonts.join()).toContain("Arimo");
  expect(fonts.join()).not.toContain("Type 3");
  for (const font of fonts) expect(font).toMatch(/ yes +(yes|no) +(yes|no) /);
});
