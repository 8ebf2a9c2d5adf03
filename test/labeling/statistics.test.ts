import { mean } from "simple-statistics";
import { expect, test } from "vitest";
import { seeded } from "../../src/base/random.js";
import { toText } from "../../src/base/render.js";
import { failureModes } from "../../src/base/terms.js";
import { viewOf } from "../../src/base/view.js";
import { itemsOf } from "../../src/labeling/items.js";
import { prevalenceOf } from "../../src/labeling/prevalence.js";
import { queueOf } from "../../src/labeling/queue.js";
import type { Store } from "../../src/labeling/store.js";
import answers from "../stats/fixtures/agreement.json" with { type: "json" };
import { episode, goodSteps, lookUp } from "./episodes.js";
import { everything, failedRuns, fresh, give } from "./support.js";

const codes = [...failureModes, "other"];

test("κ of stored labels is scikit-learn's, with its confusion matrix", async () => {
  const { first, second, estimate } = answers.kappas[2]!;
  const runs = failedRuns(first.length);
  const workbench = await fresh(runs);
  give(workbench, "ann", runs, (_, at) => [codes[first[at]!]!]);
  give(workbench, "bob", runs, (_, at) => [codes[second[at]!]!]);
  give(workbench, "judge", runs, () => ["planning"], { by: "model" });
  const { pairs } = workbench.agreement();
  expect(pairs).toHaveLength(1);
  expect(pairs[0]!.kappa!.estimate).toBeCloseTo(estimate, 10);
  const { codes: listed, counts } = pairs[0]!.confusion;
  expect(counts[listed.indexOf(codes[0]!)]![listed.indexOf(codes[1]!)]).toBe(
    first.filter((code, at) => code === 0 && second[at] === 1).length,
  );
});

test("α of four raters who each skipped some items is the krippendorff package's", async () => {
  const { units, alpha } = answers.alphas[2]!;
  const runs = failedRuns(units.length);
  const workbench = await fresh(runs);
  for (const rater of units[0]!.keys()) {
    give(workbench, `rater ${rater}`, runs, (_, at) =>
      units[at]![rater] === null ? undefined : [codes[units[at]![rater]!]!],
    );
  }
  expect(workbench.agreement().alpha).toBeCloseTo(alpha, 10);
});

test("before and after are shares of all runs, in which a pass shows no failure", async () => {
  const runs = ["before", "after"].flatMap((harness, side) =>
    Array.from({ length: 10 }, (_, at) =>
      episode(`${harness}-${at}`, goodSteps, { harness, instance: `${at}`, score: Number(at >= (side ? 2 : 8)) }),
    ),
  );
  const workbench = await fresh(runs);
  give(workbench, "ann", runs, (run, at) => (run.score ? undefined : [at % 2 ? "planning" : "knowledge"]));
  const planning = (among: "all" | "failures") =>
    workbench
      .prevalence({ among, groups: ["before", "after"] })
      .rows.flatMap(({ mode, share }) => (mode === "planning" ? share.estimate : []));
  expect(planning("all")).toEqual([0.4, 0.1]);
  expect(planning("failures")).toEqual([0.5, 0.5]);
});

/** Labels the first 30 of a queue over 120 failures. A fifth of them loop, and those are mostly faults of planning. */
function survey(seed: number, order: "random" | "stratified" | "cluster") {
  const random = seeded("survey", seed);
  const runs = Array.from({ length: 120 }, (_, at) => episode(`${seed}-${at}`, at % 5 ? [] : [lookUp, lookUp]));
  const isPlanning = new Map(runs.map(({ id }, at) => [id, random.integer(1, 10) <= (at % 5 ? 1 : 9)]));
  const items = itemsOf(runs, [], () => "all");
  const storeOf = (labels: object[]) => ({ dir: "absent", labels: () => labels }) as Store;
  const queue = queueOf({ items, store: storeOf([]), groups: ["all"] }, { ...everything, order }, "ann", false);
  const labels = queue.slice(0, 30).map(({ key, name }) => {
    const modes = [isPlanning.get(name) ? "planning" : "knowledge"];
    return { item: key, rater: "ann", by: "person", modes, strategies: [] };
  });
  const result = prevalenceOf({ items, store: storeOf(labels), groups: ["all"] });
  const { share } = result.rows.find(({ mode }) => mode === "planning")!;
  return { result, ...share, truth: mean([...isPlanning.values()].map(Number)) };
}

test.each(["random", "stratified"] as const)("the %s queue gives unbiased shares, and intervals that hold", (order) => {
  const surveys = Array.from({ length: 120 }, (_, seed) => survey(seed, order));
  // Unweighted, the stratified queue would be 0.24 too high.
  expect(Math.abs(mean(surveys.map(({ estimate, truth }) => estimate - truth)))).toBeLessThan(0.02);
  expect(mean(surveys.map(({ low, high, truth }) => Number(low <= truth && truth <= high)))).toBeGreaterThan(0.93);
  expect(surveys.every(({ result }) => result.unbiased)).toBe(true);
});

test("labels from the head of the cluster queue are said to be biased, in the rows that go to a figure too", () => {
  const { result } = survey(1, "cluster");
  expect(result.unbiased).toBe(false);
  expect(toText(viewOf(result)!)).toContain("MAY BE BIASED");
  expect(result.rows[0]!.group).toBe("all (may be biased)");
});
