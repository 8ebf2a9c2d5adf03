import { join } from "node:path";
import { expect, test } from "vitest";
import { tasks } from "../../src/tasks/bundled/index.js";
import { scratch } from "../support/files.js";
import { expectSolvable, play, playAfter, playAltered } from "./support.js";

const task = tasks.codeRefactoring({ instances: 8 });
const [addParameter, rename, swap] = [0, 1, 2];

test("the reference makes each kind of change, and an idle agent none", () => expectSolvable(task));

test("deleting the repository scores 0, even when the function has to go", async () => {
  const inline = 6;
  expect((await play(task, (call) => call("shell", { command: "rm -r src" }), inline)).score).toBe(0);
});

test("swapping parameters but not arguments compiles, and is caught by its results", async () => {
  const alter = (name, args) => (name === "write" && args.text.startsWith("import") ? undefined : args);
  expect(await playAltered(task, alter, swap)).toMatchObject({
    score: 0,
    feedback: expect.stringContaining("should give"),
  });
});

test("a blind search and replace changes a string, and scores 0", async () => {
  const act = (call, { data }) =>
    call("shell", { command: `sed -i s/${data.repository.target}/${data.goal.name}/g src/*` });
  expect(await play(task, act, rename)).toMatchObject({ score: 0, feedback: expect.stringContaining("should give") });
});

test("exporting the old function under the new name too is no renaming", async () => {
  const act = (call, { data: { repository, goal } }) =>
    call("shell", { command: `echo 'export const ${goal.name} = ${repository.target};' >> src/${repository.home}.ts` });
  expect(await play(task, act, rename)).toMatchObject({ score: 0, feedback: expect.stringContaining("still has") });
});

test("a default value does not pass for a required parameter", async () => {
  const alter = (name, args) =>
    name === "write" ? { ...args, text: args.text.replace(/(, \w+: number)\)/, "$1 = 1)") } : args;
  expect(await playAltered(task, alter, addParameter)).toMatchObject({
    score: 0,
    feedback: expect.stringContaining("should take"),
  });
});

test("the same change in another style passes", async () => {
  const command = String.raw`sed -i -E 's/export function (\w+)(\(.*\)) \{/export const \1 = \2 => {/' src/*; grep -c '=>' src/*`;
  expect((await playAfter(task, (call) => call("shell", { command }), rename)).score).toBe(1);
});

test("the compiler reports type errors, and cannot read the host's files", async () => {
  const secret = join(scratch({ "secret.ts": "export const secret = 1;" }), "secret");
  const act = async (call) => {
    await call("write", { path: "src/x.ts", text: `import { secret } from "${secret}";\nconst n: number = "";` });
    await expect(call("shell", { command: "npx tsc" })).rejects.toThrow(/Cannot find module[\s\S]*not assignable/);
  };
  expect((await playAfter(task, act)).feedback).toContain("It does not compile.");
});
