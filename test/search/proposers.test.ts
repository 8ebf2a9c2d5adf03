import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Brief, optimize, type Proposal, workspace } from "../../src/index.js";
import { cli } from "../support/cli.js";
import { scratch } from "../support/files.js";
import { loopbackModel } from "../support/loopback-model.js";
import { citing, guesser, quiz, saying } from "./doubles.js";

const table = Array.from({ length: 50 }, (_, index) =>
  JSON.stringify({ input: `Double ${index + 1}`, expected: 2 * index + 2 }),
).join("\n");

test("the meta-agent reads a failure over HTTP, is refused for an invented citation, and repairs its proposal", async () => {
  const agent = await loopbackModel(({ messages }) =>
    messages[0]!.content!.includes("times two")
      ? String(2 * Number(/\d+/.exec(messages.at(-1)!.content!)![0]))
      : "No idea.",
  );
  const writer = await loopbackModel(({ messages }) => {
    const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content!);
    const trajectory = /id: (\S+)/.exec(results[0] ?? "")?.[1];
    const submit = (quote: string): [string, object] => [
      "submit",
      { reason: "It lacks the rule.", citations: [{ trajectory, step: 3, quote }] },
    ];
    const steps: [string, object][] = [
      ["read", { path: "failed/1.txt" }],
      ["set_component", { component: { kind: "instructions", name: "rule" } }],
      [
        "set_component",
        { component: { kind: "instructions", name: "rule", text: "Reply with the number times two." } },
      ],
      submit("I never said this"),
      submit("No idea"),
    ];
    return steps[results.length] ?? "Done.";
  });
  const cwd = scratch({ "double.jsonl": table });
  const args = [
    "optimize",
    "--task",
    "double.jsonl",
    "--model",
    "small",
    "--base-url",
    agent.baseUrl,
    "--price",
    "1,2",
    "--out",
    "run",
    "--json",
  ];
  args.push(
    "--proposer",
    "large",
    "--proposer-base-url",
    writer.baseUrl,
    "--proposer-price",
    "10,20",
    "--budget-usd",
    "5",
    "--html",
    "page.html",
  );
  const { stdout, stderr } = await cli(args, { cwd });
  expect(stderr).toMatch(/^The budget buys a test on 30 of 30.*\n$/);
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({
    task: "double",
    model: "small",
    testInstances: 30,
    baselineScore: 0,
    exampleScore: 0,
    adaptedScore: 1,
  });
  expect(result.proposers).toEqual(["diagnosis", "meta-agent on large"]);
  const told = writer.requests
    .at(-1)!
    .messages.filter(({ role }) => role === "tool")
    .map(({ content }) => content);
  expect(told.slice(1)).toEqual([
    expect.stringContaining("text"),
    "Set.",
    expect.stringContaining("A citation does not hold"),
    expect.stringContaining("Accepted"),
  ]);
  expect(readFileSync(join(cwd, "run/harness/rule.md"), "utf8")).toBe("Reply with the number times two.\n");
  expect(existsSync(join(cwd, "page.html"))).toBe(true);

  const paid = agent.requests.length + writer.requests.length;
  expect(result.spent.calls).toBe(paid);
  expect((await cli(args, { cwd })).stdout).toBe(stdout);
  expect((await cli(["report", "run", "--json"], { cwd })).stdout).toBe(stdout);
  expect(agent.requests.length + writer.requests.length).toBe(paid);
});

test("a search that is killed and run again repeats no finished call", async () => {
  let running: ReturnType<typeof cli>;
  const { baseUrl, requests } = await loopbackModel(({ messages }) => {
    if (requests.length === 25) running.child.kill("SIGKILL");
    return messages.length > 4 ? String(2 * Number(/\d+/.exec(messages.at(-1)!.content!)![0])) : "No idea.";
  });
  const cwd = scratch({ "double.jsonl": table });
  const args = [
    "optimize",
    "--task",
    "double.jsonl",
    "--model",
    "small",
    "--base-url",
    baseUrl,
    "--concurrency",
    "1",
    "--out",
    "run",
    "--json",
  ];
  running = cli(args, { cwd });
  expect((await running).code).toBe(null);
  expect(JSON.parse((await cli(args, { cwd })).stdout).adaptedScore).toBe(1);
  const sent = requests.map((request) => JSON.stringify(request));
  expect(sent.filter((request, index) => sent.indexOf(request) < index)).toEqual([sent[24]]);
});

test("a workspace command is told what to repair, sees only training instances, and is not run again on resuming", async () => {
  const script = `const fs = require("node:fs");
    fs.appendFileSync("../runs.txt", "x");
    fs.writeFileSync("harness/harness.json", JSON.stringify({ components: [{ kind: "instructions", name: "good" }] }));
    if (fs.existsSync("refused.md")) fs.writeFileSync("harness/good.md", "good");
    const trajectory = /id: (\\S+)/.exec(fs.readFileSync("failed/1.txt", "utf8"))[1];
    fs.writeFileSync("proposal.json", JSON.stringify({ reason: "Why not.", citations: [{ trajectory, step: 3, quote: "wrong" }] }));`;
  const root = scratch({ "edit.cjs": script });
  const proposer = workspace({ command: `"${process.execPath}" ../../edit.cjs`, by: "a script" });
  const options = {
    task: quiz(),
    model: guesser((system) => Number(system.includes("good"))),
    proposer,
    dir: join(root, "run"),
  };
  const result = await optimize({ ...options, budget: { calls: 400 } });
  expect(result).toMatchObject({
    adaptedScore: 1,
    proposers: ["workspace (a script, whose own cost was not metered)"],
  });
  await optimize({ ...options, budget: { calls: 800 } });
  expect(readFileSync(join(root, "run-workspace/runs.txt"), "utf8")).toBe("xx");
  const [round] = readdirSync(join(root, "run-workspace")).filter((name) => name !== "runs.txt");
  expect(readdirSync(join(root, "run-workspace", round!))).toEqual(
    expect.arrayContaining(["README.md", "memory.md", "reference.md", "task.md"]),
  );
});

const hook = (code: string) => [{ kind: "hook", name: "hook", code }];
const lookUp = ({ successes }: Brief) =>
  successes.map(({ steps }) => `For ${steps[1]!.text} say ${steps.at(-1)!.text}.`).join(" ");

test.each<[string, (brief: Brief) => Partial<Proposal>]>([
  ["changes nothing", ({ parent }) => ({ harness: parent })],
  ["cites no failing step", () => ({ citations: [] })],
  ["has no step 9", (brief) => ({ citations: [{ ...citing(brief)[0]!, step: 9 }] })],
  [
    "not one of the parent's failed",
    ({ successes }) => ({ citations: [{ trajectory: successes[0]!.id, step: 3, quote: "key" }] }),
  ],
  [
    "the task does not have",
    () => ({ harness: { components: [{ kind: "tool-filter", name: "few", keep: ["ghost"] }] } }),
  ],
  ["does not load", () => ({ harness: { components: hook("function (") } })],
  ["failed on a training instance", () => ({ harness: { components: hook("function beforeTurn() { null.x }") } })],
  [
    "memorises",
    (brief) => ({ harness: { components: [{ kind: "instructions", name: "sheet", text: lookUp(brief) }] } }),
  ],
])("a proposal is refused: %s", async (cause, spoil) => {
  const task = quiz();
  task.start = ({ id }) => ({
    tools: [],
    grade: (answer) => ({ score: Number(answer === `key-${id}`), feedback: "No." }),
  });
  task.solve = async ({ id }) => `key-${id}`;
  const faults: (string | undefined)[] = [];
  async function propose(brief: Brief) {
    const sound = { harness: { components: [saying("general")] }, reason: "", citations: citing(brief) };
    faults.push(await brief.check(sound), await brief.check({ ...sound, ...spoil(brief) }));
    return [];
  }
  await optimize({ task, model: guesser(() => 0), proposer: { name: "spoiler", propose } });
  expect(faults.slice(0, 2)).toEqual([undefined, expect.stringContaining(cause)]);
});
