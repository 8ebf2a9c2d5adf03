import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { peopleLabels } from "../../src/analysis/failures/index.js";
import { openLabels, type Workbench } from "../../src/labeling/index.js";
import { cli } from "../support/cli.js";
import { scratch } from "../support/files.js";
import { loopbackModel } from "../support/loopback-model.js";
import { scriptedModel } from "../support/scripted-model.js";
import { failedRuns, fresh, give, logOf } from "./support.js";

const runs = failedRuns(3);
const first = runs[0]!;
const opinions = (workbench: Workbench) => workbench.list().map(({ at, name, ...label }) => label);
const imported = (workbench: Workbench, csv: string, rater?: string) =>
  workbench.importCsv(join(scratch({ "sheet.csv": csv }), "sheet.csv"), { rater });

test("labels follow a trajectory's content, and only people's reach the proposer", async () => {
  const workbench = await fresh(runs);
  give(workbench, "ann", [first], () => ["planning"], { note: "Never checks the total." });
  give(workbench, "judge", runs, () => ["knowledge"], { by: "model" });
  const labelsOf = peopleLabels(workbench.dir);
  expect(labelsOf({ ...first, id: "moved" })).toMatchObject([{ rater: "ann", note: "Never checks the total." }]);
  expect(labelsOf(runs[1]!)).toEqual([]);
  expect(readdirSync(workbench.dir).sort()).toEqual([".gitattributes", "ann.jsonl", "suggestions"]);
});

test("a file only grows, its latest line wins in any order, and a line torn by a crash costs nothing", async () => {
  const workbench = await fresh(runs);
  const path = join(workbench.dir, "ann.jsonl");
  give(workbench, "ann", [first], () => ["planning"]);
  const before = readFileSync(path, "utf8");
  appendFileSync(path, '{"version":1,"item":"ab');
  expect(workbench.list()).toMatchObject([{ modes: ["planning"] }]);
  give(workbench, "ann", [first], () => ["knowledge"]);
  const after = readFileSync(path, "utf8");
  expect(after.startsWith(before)).toBe(true);
  writeFileSync(path, `\ufeff${after.trim().split("\n").reverse().join("\r\n")}`);
  expect(workbench.list()).toMatchObject([{ modes: ["knowledge"] }]);

  writeFileSync(path, `<<<<<<< HEAD\n${after}`);
  await expect(openLabels(runs, { dir: workbench.dir })).rejects.toThrow("ann.jsonl, line 1");
});

test("renaming, merging and splitting codes loses no label and rewrites no file", async () => {
  const workbench = await fresh(runs);
  give(workbench, "ann", runs, (_, at) => [["planning"], ["long-context", "planning"], ["tool-use"]][at]);
  const file = readFileSync(join(workbench.dir, "ann.jsonl"), "utf8");
  workbench.editCodebook({ rename: "planning", to: "strategy" });
  workbench.editCodebook({ merge: "long-context", into: "strategy" });
  workbench.editCodebook({ rename: "strategy", to: "control" });
  workbench.editCodebook({ split: "tool-use", into: ["syntax", "choice"] });
  expect(workbench.list().map(({ modes }) => modes)).toEqual([["control"], ["control"], ["tool-use"]]);
  expect(readFileSync(join(workbench.dir, "ann.jsonl"), "utf8")).toBe(file);
  expect(() => workbench.editCodebook({ add: "Planning", to: "modes" })).toThrow("belong to control");

  give(workbench, "ann", [first], () => ["syntax"]);
  const counts = workbench.prevalence().rows.map(({ mode, share }) => [mode, Math.round(3 * share.estimate)]);
  expect(Object.fromEntries(counts)).toMatchObject({ "tool-use": 2, syntax: 1, choice: 0, control: 1 });
});

test("labels come back from CSV as they went, whatever their notes hold", async () => {
  const pieces = fc.constantFrom("=SUM(A1)", "-1", "'", '"', ",", ";", "\n", "\t", " ", "é", "1.0", "NA", "none");
  const notes = fc.array(pieces, { maxLength: 4 }).map((parts) => parts.join("").trim());
  const many = failedRuns(200);
  const [from, to] = [await fresh(many), await fresh(many)];
  for (const [at, note] of (await fc.sample(notes, { seed: 1, numRuns: many.length })).entries()) {
    const modes = [[], ["planning"], ["planning", "tool-use"]][at % 3];
    give(from, "ann", [many[at]!], () => modes, { note, step: 2, blind: true });
  }
  const csv = await from.toCsv();
  expect(csv).toContain(`"'=SUM(A1)"`);
  expect(await imported(to, csv)).toMatchObject({ added: 200 });
  expect(opinions(to)).toEqual(opinions(from));
  expect(await imported(to, csv)).toMatchObject({ added: 0, unchanged: 200 });
});

test("a sheet as a person saves it is read, and an old export does not undo newer work", async () => {
  const workbench = await fresh(runs);
  const sheet =
    "My labels;;\r\n\r\nTrajectory;Failure Mode;Notes\r\nrun-0;Tool use, PLANNING;a, b\r\nrun-1;None;\r\n;;\r\n";
  await imported(workbench, sheet, "Ann");
  expect(workbench.list()).toMatchObject([
    { rater: "ann", modes: ["tool-use", "planning"], note: "a, b" },
    { noFault: true },
  ]);
  const old = await workbench.toCsv();
  give(workbench, "ann", [first], () => ["knowledge"]);
  expect(await imported(workbench, old)).toEqual({ added: 0, unchanged: 1, outdated: 1 });
});

test("a sheet without notes or steps keeps those already given, however it spells the rater", async () => {
  const workbench = await fresh(runs);
  give(workbench, "ann", [first], () => ["planning"], { note: "Too hasty.", step: 2 });
  await imported(workbench, "name,annotator,mode\nrun-0,ＡＮＮ,knowledge\n");
  expect(workbench.list()).toMatchObject([{ modes: ["knowledge"], note: "Too hasty.", step: 2 }]);
});

test.each([
  ["run-1,ann,plotting,", '"plotting" is not one of'],
  ["run-9,ann,planning,", '"run-9" is not among'],
  ["run-1,ann,planning,40", "has no step 40"],
  ["run-1,,planning,", "No rater"],
  ["run-0,ann,knowledge,", "twice"],
])("the row %s stops the whole import", async (row, cause) => {
  const workbench = await fresh(runs);
  await expect(imported(workbench, `name,rater,modes,step\nrun-0,ann,planning,2\n${row}\n`)).rejects.toThrow(cause);
  expect(existsSync(workbench.dir)).toBe(false);
});

const verdict = { evidence: "It refunds at once.", step: 3, root_cause: "planning", other_modes: [] };

test("a judge's invented code or step is not stored, and its budget holds", async () => {
  const workbench = await fresh(runs);
  const answers = [verdict, { ...verdict, step: 40 }, { ...verdict, root_cause: "laziness" }];
  const model = scriptedModel(answers.map((answer) => ["submit_label", answer]));
  expect(await workbench.judge({ model, budget: { calls: 2 } })).toMatchObject({ suggested: 1, unusable: 1, left: 1 });
  expect(await workbench.judge({ model })).toMatchObject({ suggested: 1, unusable: 2, left: 0 });
  expect(model.requests).toHaveLength(3);
  expect(workbench.list()).toMatchObject([{ by: "model", step: 3 }]);
});

test("the commands import, judge at an endpoint, score the judge and export", async () => {
  const sheet = "name,modes,step\nrun-0,planning,3\nrun-1,knowledge,2\n";
  const cwd = scratch({ "logs.jsonl": logOf(runs), "sheet.csv": sheet });
  const { baseUrl } = await loopbackModel(() => ["submit_label", verdict]);
  const labels = async (command: string, ...flags: string[]) => {
    const { stdout, stderr } = await cli(["labels", command, "logs.jsonl", ...flags], { cwd });
    expect(stderr).toBe("");
    return stdout;
  };
  await labels("import", "--from", "sheet.csv", "--rater", "ann");
  await labels("judge", "--model", "critic", "--base-url", baseUrl, "--price", "1,2");
  expect(JSON.parse(await labels("agreement", "--json")).suggestions[0]).toMatchObject({
    source: "critic (model-labelled)",
    items: 2,
    precision: 0.5,
    sameStep: 0.5,
  });
  expect((await labels("export")).match(/,ann,person,|,critic,model,/g)).toHaveLength(5);
});
