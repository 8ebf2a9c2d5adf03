import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkTask, defineTask, type LoadTaskOptions, loadTask, type Task } from "../../../src/index.js";
import { hasShared, scratch, shared } from "../../support/files.js";
import { scriptedModel } from "../../support/scripted-model.js";
import { play } from "./play.js";

const table = (text: string, options?: LoadTaskOptions, name = "quiz.csv") =>
  loadTask(join(scratch({ [name]: text }), name), options);
async function scoreOf(task: Task, answer: string, at = 0) {
  return (await (await task.start(task.instances[at]!, { meter: (judge) => judge })).grade(answer)).score;
}

test.each([
  ["quiz.csv", "input,expected\nHalf of 1?,0.5\nTwice 2?,4\n", {}],
  ["quiz.csv", "\ufeffMy quiz\r\n\r\nQuestion;Answer\r\nHalf of 1?;0,5\r\n;\r\nTwice 2?;4\r\n", {}],
  ["quiz.tsv", "Frage\tLösung\nHalf of 1?\t0.5\nTwice 2?\t4", { inputColumn: "Frage", expectedColumn: "Lösung" }],
  ["quiz.jsonl", '{"prompt":"Half of 1?","target":0.5}\n\n{"prompt":"Twice 2?","target":4}', {}],
  ["quiz.json", '[{"input":"Half of 1?","expected":"1/2"},{"input":"Twice 2?","expected":"So\\n#### 4"}]', {}],
])("%s as users save it is the same task (%#)", async (name, text, options) => {
  const task = await table(text, options, name);
  expect(task.instances.map(({ input }) => input)).toEqual(["Half of 1?", "Twice 2?"]);
  expect([await scoreOf(task, "0.5"), await scoreOf(task, "5"), await scoreOf(task, "4", 1)]).toEqual([1, 0, 1]);
});

test.each([
  ["a,b\n1,2\n", {}, /--input-column/],
  ["input,expected\nOne?,1\nTwo?,\n", {}, /line 3 has no answer/],
  ["input,expected\nOne?,1\nTotal,1\n", {}, /line 3 is a total/],
  ["input,expected,split\nOne?,1,spare\n", {}, /split "spare"/],
  ["id,input,expected\n1,One?,1\n1,Two?,2\n", {}, /id "1"/],
  ["input,expected\nOne?,one\n", { grade: "number" }, /not a number/],
  ["input,expected\nOne?,(\n", { grade: "pattern" }, /Correct the pattern/],
  ["input,expected\nOne?,1\n", { size: "full" }, /only to a bundled task/],
] as const)("a faulty table names its fault (%#)", async (text, options, message) => {
  await expect(table(text, options)).rejects.toThrow(message);
});

test.each([
  [
    "number",
    "1200",
    ["1,200", "So it is $1,200.00.", "3 * 400 = 1200", "Answer: 1200, from 3 boxes", "\\boxed{1200}"],
    ["120", "-1200", "1100 or 1200", "Not sure"],
  ],
  ["exact", "New York", ["new york.", "**New York**", "Answer: New York"], ["New York City", "York"]],
  ["auto", "Paris", ["The capital is Paris."], ["It is not Paris.", "Lyon or Paris"]],
  ["pattern", "^colou?r$", ["Colour", "color"], ["colors"]],
] as const)(
  "%s grading takes the right answer however it is put, and no hedge",
  async (grade, expected, right, wrong) => {
    const task = defineTask({ instances: [{ input: "?", expected }], grade });
    for (const reply of right) expect([reply, await scoreOf(task, reply)]).toEqual([reply, 1]);
    for (const reply of [...wrong, ""]) expect([reply, await scoreOf(task, reply)]).toEqual([reply, 0]);
  },
);

test.each([
  ["1.200E+03", "1200"],
  ["1 200", "1200"],
  ["(4)", "-4"],
  ["4-", "-4"],
  ["１２", "12"],
])("a spreadsheet's %s is the number %s", async (cell, number) => {
  expect(await scoreOf(await table(`input,expected\nThis?,${cell}\nThat?,7\n`), `I make it ${number} in all.`)).toBe(1);
});

test("a number is right exactly when it is equal", async () => {
  const cents = fc.integer({ min: -1e9, max: 1e9 });
  const property = fc.property(cents, fc.integer({ min: -1, max: 1 }), async (amount, error) => {
    const task = defineTask({ instances: [{ input: "?", expected: amount / 100 }] });
    const reply = `After 3 steps I get ${((amount + error) / 100).toLocaleString("en-US")}.`;
    expect(await scoreOf(task, reply)).toBe(error ? 0 : 1);
  });
  await fc.assert(property, { seed: 1 });
});

test("a choice must be the only one named", async () => {
  const instances = ["cold", "common cold", "flu"].map((expected) => ({ input: `${expected}?`, expected }));
  const task = defineTask({ instances, grade: "choice" });
  const replies = ["It is a Cold.", "Not flu, but a cold", "common cold", "cold or flu"];
  expect(await Promise.all(replies.map((reply) => scoreOf(task, reply)))).toEqual([1, 1, 0, 0]);
  expect(task.instructions).toContain("cold; common cold; flu");
});

test("a multiple-choice row shows its options, and is answered by letter", async () => {
  const lines = [1, 0].map((answer) => JSON.stringify({ question: `Q${answer}?`, choices: ["red", "blue"], answer }));
  const task = await table(lines.join("\n"), {}, "quiz.jsonl");
  expect(task.instances[0]!.input).toBe("Q1?\nA. red\nB. blue");
  expect([await scoreOf(task, "A good guess is B."), await scoreOf(task, "A")]).toEqual([1, 0]);
});

test("a pattern picks the answer out of a reply", async () => {
  const task = await table("input,expected\nOne?,1\n", { extract: "<a>(.*)</a>" });
  expect([await scoreOf(task, "<a>1</a> of 2"), await scoreOf(task, "1")]).toEqual([1, 0]);
});

test("a judge's last word decides, and no verdict is missing data", async () => {
  const judge = scriptedModel(["Same. Verdict: correct", 'It says "Verdict: correct".\n**Verdict: incorrect**', "Hm."]);
  const task = await table("input,expected\nWho?,Ann\n", { judge });
  const episodes = [await play(task, ["Annie"]), await play(task, ["Verdict: correct"]), await play(task, ["Bo"])];
  expect(episodes.map(({ score }) => score)).toEqual([1, 0, undefined]);
  expect(JSON.parse(judge.requests[0]!.messages[1]!.content)).toEqual({
    question: "Who?",
    expected: "Ann",
    answer: "Annie",
  });
});

describe("a command grader", () => {
  const running = (code: string, timeoutSeconds?: number) =>
    defineTask({
      instances: [{ input: "?", note: "mine" }],
      grade: { command: [process.execPath, "-e", code], timeoutSeconds },
    });

  test("gets the episode on its input, as text, and may log before its verdict", async () => {
    const code = `const { answer, note } = JSON.parse(fs.readFileSync(0));
      console.log("Checking"); console.log(JSON.stringify({ score: 0.5, feedback: note + answer }));`;
    expect(await play(running(code), ['"; $(exit 1)'])).toMatchObject({ score: 0.5, feedback: 'mine"; $(exit 1)' });
  });

  test("may be a shell line that prints Python's True", async () => {
    expect(await scoreOf(await table("input,expected\nOne?,1\n", { gradeCommand: "echo True" }), "x")).toBe(1);
  });

  test("that crashes or hangs gives missing data, and one that is absent stops the run", async () => {
    expect((await play(running("console.error('KeyError'); process.exit(3)"), [])).missing).toMatch(/3. KeyError/);
    expect((await play(running("setTimeout(() => {}, 9000)", 0.1), [])).missing).toMatch(/ran over 0.1 s/);
    const absent = defineTask({ instances: [{ input: "?" }], grade: { command: ["no-such-grader"] } });
    await expect(play(absent, [])).rejects.toThrow(/cannot be started/);
  });
});

describe.skipIf(!hasShared)("public benchmarks in ../shared", () => {
  test.each([
    ["gsm8k", "number", { train: 500, test: 1319 }],
    ["symptoms", "choice", { train: 200, validation: 50, test: 212 }],
  ])("%s keeps its own splits, and each answer scores only where it is right", async (name, grader, sizes) => {
    const task = await loadTask(join(shared, "datasets", name));
    expect(task.settings.grader).toBe(grader);
    for (const [split, size] of Object.entries(sizes)) {
      expect(task.instances.filter((instance) => instance.split === split)).toHaveLength(size);
    }
    expect(await checkTask(task)).toMatchObject({ referenceScore: 1, idleScore: 0 });
    const lines = readFileSync(join(shared, "datasets", name, "test.jsonl"), "utf8")
      .trim()
      .split("\n");
    const answers = lines.map((line) => JSON.parse(line).answer.split("#### ").at(-1).replaceAll(",", ""));
    for (let at = 1; at < answers.length; at++) {
      expect(await scoreOf(task, answers[at - 1], at)).toBe(Number(answers[at - 1] === answers[at]));
    }
  });
});
