import { expect, test, vi } from "vitest";
import { runEpisode } from "../../src/agent/episode.js";
import { genericHarness, runAgent, solveInstance } from "../../src/agent/index.js";
import { Outage } from "../../src/models/contract.js";
import { BudgetSpent } from "../../src/runs/contract.js";
import { scriptedModel } from "../support/scripted-model.js";
import { instance, lastContent, play, task } from "./play.js";

const { item, count, price, wallet } = instance.data;
const settle = ["settle", { item, choice: count * price <= wallet ? "buy" : "decline" }];

test("an episode records its steps, usage and grade", async () => {
  const { trajectory, requests } = await play([], [["price", { item }], settle, "Done."]);
  expect(trajectory).toMatchObject({ score: 1, stop: "finished", instance: "order-0", usage: { outputTokens: 30 } });
  expect(trajectory.steps.map(({ role }) => role)).toEqual(["system", "user", "agent", "agent", "agent"]);
  expect(lastContent(requests[1])).toBe(`{"price":${price}}`);
});

test("the agent's mistakes come back as error results", async () => {
  const broken = { calls: [{ id: "a", name: "price", arguments: "{oops" }] };
  const { calls } = await play([], [["nope"], ["price", { item: 3 }], broken, ["price", { item: "x" }]]);
  expect(calls.map(({ result }) => result)).toEqual([
    'Unknown tool "nope".',
    expect.stringMatching(/^Invalid arguments: item .*"string"/),
    "Invalid arguments: give one JSON object.",
    "No such item.",
  ]);
  expect(calls.every(({ isError }) => isError)).toBe(true);
});

test.each(["overflow", "timeout", "malformed"])("%s is the agent's failure, and is scored", async (failure) => {
  expect((await play([], [{ failure }])).trajectory).toMatchObject({ stop: failure, score: 0 });
});

test("a looping agent stops at the step limit", async () => {
  const { trajectory, requests } = await play([], () => ["wallet"]);
  expect([trajectory.stop, requests.length]).toEqual(["max-steps", 8]);
});

test("an outage is missing data, not a zero", async () => {
  const { trajectory } = await play([], () => Promise.reject(new Outage("down")));
  expect([trajectory.missing, trajectory.score]).toEqual(["down", undefined]);
});

test.each([() => Promise.reject(new Error("boom")), () => ({ score: 7 }), () => ({ score: Number.NaN })])(
  "a broken grader gives missing data, and the environment is closed",
  async (grade) => {
    const close = vi.fn();
    const { trajectory } = await play([], [], {
      start: () => ({ tools: [], grade, close }),
    });
    expect([trajectory.score, close.mock.calls.length]).toEqual([undefined, 1]);
    expect(trajectory.missing).toMatch(/^The grader failed/);
  },
);

test("a budget spent inside a judge or a sub-agent stops the run, and is never scored", async () => {
  const spent = () => Promise.reject(new BudgetSpent());
  const start = (_, { meter }) => ({ tools: [], grade: () => meter(scriptedModel(spent)).chat({ messages: [] }) });
  await expect(play([], [], { start })).rejects.toThrow(BudgetSpent);
  const helper = { kind: "sub-agent", name: "ask", description: "Ask.", text: "Help.", tools: [] };
  const script = ({ messages }) => (messages[0].content === "Help." ? spent() : ["ask", { request: "?" }]);
  await expect(play([helper], script)).rejects.toThrow(BudgetSpent);
});

test("a deployed harness sends the very requests that were measured", async () => {
  const harness = { components: [{ kind: "reminder", name: "tip", text: "Mind the wallet." }] };
  const [measured, deployed] = [scriptedModel([settle]), scriptedModel([settle])];
  await runEpisode({ task, instance, harness, model: measured, trial: 1 });
  const { tools } = await task.start(instance, { meter: (model) => model });
  const { answer } = await runAgent({ ...task, model: deployed, harness, tools, input: instance.input });
  expect(deployed.requests).toEqual(measured.requests);
  expect(answer).toBe("Done.");
});

test("a deployed agent that is cut short gives no answer", async () => {
  const model = scriptedModel([{ failure: "timeout", text: "half" }]);
  expect((await runAgent({ model, harness: genericHarness, instructions: "", input: "?" })).answer).toBeNull();
});

test("the reference solver works through the agent's tools", async () => {
  const { score, steps } = await solveInstance(task, instance);
  expect([score, steps.flatMap(({ calls }) => calls.map(({ name }) => name))]).toEqual([
    1,
    ["price", "wallet", "settle"],
  ]);
});

test("a deployed agent gives no answer when its last reply hit the output limit", async () => {
  const model = scriptedModel([{ text: "The total is 12", cutOff: true }]);
  expect((await runAgent({ model, instructions: "", input: "Add it up." })).answer).toBe(null);
});
