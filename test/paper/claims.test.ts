import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { figures } from "../../src/figures/index.js";
import { claims, loadStudy } from "../../src/paper/index.js";
import { cli } from "../support/cli.js";
import { root, scratch } from "../support/files.js";

const study = await loadStudy();

function changedCopy(file: string, from: RegExp, to: string) {
  const dir = join(root, "data/study");
  const files = Object.fromEntries(readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), "utf8")]));
  expect(files[file]).toMatch(from);
  return scratch({ ...files, [file]: files[file]!.replace(from, to) });
}

/** Published, then recomputed independently with SciPy. */
const expected = {
  "pairs-improved": [16, 16],
  "gap-closed": [7, 7],
  recovery: [0.897, 0.8936],
  "cost-ratio": [0.04, 0.0411],
  "latency-cut": [0.25, 0.2534],
  "diversity-rho": [-0.96, -0.9643],
  "template-drop": [0.211, 0.2109],
  "gain-strongest": [0.488, 0.4874],
  "gain-weakest": [0.155, 0.1547],
  "break-even": [13, 13],
  "census-instruction-following": [0.81, 17 / 21],
  "census-knowledge": [0.81, 17 / 21],
  "census-tool-use": [0.62, 13 / 21],
  "census-long-context": [0.33, 7 / 21],
  "census-context": [0.86, 18 / 21],
};

test("the command gives every claim as SciPy does", async () => {
  const { stdout } = await cli(["claims", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject(
    Object.entries(expected).map(([id, [published, value]]) => ({
      id,
      published,
      recomputed: expect.closeTo(value!, 4),
    })),
  );
});

test.each([
  ["gap-closed", /matches or beats/, 5, 0],
  ["cost-ratio", /^recorded cost/, 0.124, 3],
  ["diversity-rho", /^gemma/, -0.64, 2],
  ["diversity-rho", /^qwen/, 0.11, 2],
  ["diversity-rho", /^ministral/, -0.77, 2],
  ["break-even", /^all three/, 37, 0],
  ["break-even", /^mean of each/, 30, 0],
  ["break-even", /worst/, 110, 0],
])("%s under %s is %d", (id, choice, value, digits) => {
  const { alternatives } = claims(study, id)[0]!;
  expect(alternatives.find((other) => choice.test(other.choice))!.value).toBeCloseTo(value, digits);
});

test("the results table comes out as published", () => {
  const means = (harness: string) =>
    figures
      .tableText(figures.resultsTable(study.results), "md")
      .split("\n")
      .filter((line) => line.startsWith("| gem") && line.includes(`| ${harness} |`))
      .map((line) => line.split("|").at(-2)!.trim());
  expect(means("frontier")).toEqual(["89.7", "1.735", "181"]);
  expect(means("adapted")).toEqual(["80.2", "0.071", "135"]);
});

const trial = (task: string, model: string, skipped: number) =>
  new RegExp(`^(${task},${model}[^,]*,adapted(?:,[^,]*){${skipped}}),[^,]*`, "m");

test.each([
  [
    "trials.csv",
    trial("anomaly-detection", "gemma", 2),
    "$1,0",
    ["pairs-improved", "gap-closed", "recovery", "diversity-rho", "gain-strongest"],
  ],
  ["trials.csv", trial("budget-approval", "ministral", 2), "$1,0.6", ["diversity-rho", "gain-weakest"]],
  ["trials.csv", trial("stock-alert", "gemma", 3), "$1,9000", ["latency-cut"]],
  ["models.csv", /^(gemini.*),[^,]*,[^,]*$/m, "$1,1,1", ["cost-ratio", "break-even"]],
  ["tasks.csv", /^(stock-alert.*),[^,]*$/m, "$1,0.01", ["diversity-rho"]],
  ["searches.csv", /^(budget-approval,20,qwen[^,]*,[^,]*),.*$/m, "$1,1,0.1", ["template-drop"]],
  ["adaptations.csv", /long-context/, "", ["census-long-context"]],
])("changing a row of %s changes the claims that rest on it, and no other", async (file, from, to, ids) => {
  const before = claims(study);
  const after = claims(await loadStudy(changedCopy(file, from, to)));
  const moved = after.filter(({ recomputed }, index) => recomputed !== before[index]!.recomputed);
  expect(moved.map(({ id }) => id)).toEqual(ids);
});

test("a score given in percent, or a row given twice, is refused with its line", async () => {
  await expect(loadStudy(changedCopy("trials.csv", trial("stock-alert", "gemma", 2), "$1,58"))).rejects.toThrow(
    /trials\.csv.*\d+.*score is "58"/,
  );
  await expect(loadStudy(changedCopy("tasks.csv", /^stock-alert.*\n/m, "$&$&"))).rejects.toThrow(/repeats/);
});

test("an unknown claim is refused with the known ones", () => {
  expect(() => claims(study, "rho")).toThrow(/no claim "rho".*diversity-rho/);
});
