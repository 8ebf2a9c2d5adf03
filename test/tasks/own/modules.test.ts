import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { checkTask, defineTask, defineTool, loadTask, type Task } from "../../../src/index.js";
import { cli } from "../../support/cli.js";
import { scratch } from "../../support/files.js";
import { scriptedModel } from "../../support/scripted-model.js";
import { play, resultsOf } from "./play.js";

const rows = (count: number) => Array.from({ length: count }, (_, at) => ({ input: `Say ${at}.`, expected: `${at}` }));

test("init writes a task that passes its check where nothing is installed, and overwrites nothing", async () => {
  const cwd = scratch();
  expect((await cli(["init"], { cwd })).code).toBe(0);
  const [checked, again] = await Promise.all([
    cli(["tasks", "--check", "task.ts", "--json"], { cwd }),
    cli(["init"], { cwd }),
  ]);
  expect(JSON.parse(checked.stdout)).toMatchObject([{ instances: 100, referenceScore: 1, idleScore: 0, warnings: [] }]);
  expect(again).toMatchObject({ code: 1, stderr: "error: task.ts already exists. Give another name.\n" });
});

test("tasks --check takes a bundled task at both sizes, and fails when a solver does", async () => {
  const cwd = scratch({
    "bad.js": 'export default { instances: [{ input: "Hi.", expected: "a" }], solve: () => "b" };',
  });
  const { code, stdout } = await cli(["tasks", "--check", "budget-approval", "bad.js", "--instances", "2", "--json"], {
    cwd,
  });
  const passed = { name: "budget-approval", instances: 2, referenceScore: 1, idleScore: 0 };
  const failed = { name: "bad", referenceScore: 0, sound: false };
  expect(JSON.parse(stdout)).toMatchObject([{ ...passed, size: "small" }, { ...passed, size: "full" }, failed]);
  expect(code).toBe(1);
});

test("a check warns of free points, small splits, a crashing grader and the lack of a solver", async () => {
  const warnings = async (task: Task) => (await checkTask(task)).warnings.join("\n");
  expect(await warnings(defineTask({ instances: rows(100) }))).toBe("");
  expect(await warnings(defineTask({ instances: rows(100), grade: () => 1 }))).toMatch(
    /^An idle agent scores above zero on 100/,
  );
  expect(await warnings(defineTask({ instances: rows(10) }))).toMatch(/test split has 6 of the 42.*\n.*only 2 /);
  const crashing = await checkTask(defineTask({ instances: [{ input: "Hi." }], grade: () => JSON.parse("{") }));
  expect(crashing).toMatchObject({ referenceScore: null, idleScore: null, sound: false });
  expect(crashing.warnings.join()).toMatch(/crashed.*no reference solver/);
});

test("a check has no budget, so it asks a judge about few instances", async () => {
  const judge = scriptedModel(() => "Verdict: correct");
  expect((await checkTask(defineTask({ instances: rows(200), grade: { judge } }))).instances).toBe(10);
  expect(judge.requests).toHaveLength(20);
});

test("each episode has its own state and folder, which is gone afterwards, and typed arguments", async () => {
  const folders: string[] = [];
  const task = defineTask({
    instances: rows(1),
    files: () => ({ "notes/a.txt": "kept" }),
    setup: () => ({ total: 0 }),
    tools: ({ state }) => [
      defineTool({
        name: "add",
        description: "Add.",
        parameters: z.object({ amount: z.number().default(5) }),
        run: ({ amount }) => (state.total += amount),
      }),
    ],
    grade: (_, { state, dir }) => state.total === 7 && readFileSync(join(dir, "notes/a.txt"), "utf8") === "kept",
    close: ({ dir }) => folders.push(dir),
  });
  for (const _ of [0, 1]) {
    const episode = await play(task, [["add"], ["add", { amount: 2 }], ["add", { amount: "many" }]]);
    expect([...resultsOf(episode), episode.score]).toEqual(["5", "7", expect.stringContaining("amount"), 1]);
  }
  expect([new Set(folders).size, folders.some(existsSync)]).toEqual([2, false]);
});

test.each([
  ["throws", () => JSON.parse("{")],
  ["forgets to return", () => undefined],
  ["gives a percentage", () => 85],
])("a grader that %s gives missing data, not a zero", async (_, grade) => {
  const { score, missing } = await play(defineTask({ instances: rows(1), grade: grade as never }), ["0"]);
  expect([score, missing]).toEqual([undefined, expect.stringContaining("The grader failed")]);
});

test("an edited module is read again, and is another task to a run folder", async () => {
  const source = (word: string) =>
    `module.exports = { instances: [{ input: "Hi." }], grade: (said) => said === "${word}" };`;
  const path = join(scratch({ "mine.cjs": source("a") }), "mine.cjs");
  const before = await loadTask(path);
  writeFileSync(path, source("b"));
  const edited = await loadTask(path);
  expect([(await play(before, ["b"])).score, (await play(edited, ["b"])).score]).toEqual([0, 1]);
  expect(edited.settings).not.toEqual(before.settings);
});

test.each([
  ["export default {", /does not load/],
  ["export const x = 1;", /exports no task/],
  ["export default { instances: [] };", /no instances/],
  ['export default { instances: [{ question: "Hi." }] };', /Instance 1 has no input/],
  ['export default { instances: [{ input: "Hi." }] };', /no expected answer/],
  ['export default { instances: [{ input: "Hi.", expected: "a", split: "spare" }] };', /Use train, validation or test/],
])("the module `%s` is refused in one line", async (source, message) => {
  const error = await loadTask(join(scratch({ "mine.ts": source }), "mine.ts")).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "UserError", message: expect.stringMatching(message) });
  expect(error.message).not.toContain("\n");
});

test("an unknown task lists the known ones", async () => {
  await expect(loadTask("budget")).rejects.toThrow(/no task or file "budget".*budget-approval/);
});
