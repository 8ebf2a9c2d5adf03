import { expect, test } from "vitest";
import { answerOf } from "../../src/trajectory/record.js";
import { instance, lastContent, play, toolNames } from "./play.js";

const { item, price, wallet } = instance.data;

test("instructions join the system prompt, or replace it", async () => {
  const system = async (replace) =>
    (await play([{ kind: "instructions", text: "Be brief.", replace }], [])).requests[0].messages[0].content;
  expect([await system(false), await system(true)]).toEqual(["You do the shopping.\n\nBe brief.", "Be brief."]);
});

test("examples are real turns, and stay out of the trajectory", async () => {
  const examples = [
    { input: "Get a pen.", calls: [{ name: "wallet", arguments: {}, result: "9" }], answer: "Got it." },
  ];
  const { requests, calls } = await play([{ kind: "examples", examples }], []);
  expect(requests[0].messages.map(({ role }) => role)).toEqual([
    "system",
    "user",
    "assistant",
    "tool",
    "assistant",
    "user",
  ]);
  expect(calls).toEqual([]);
});

test("retrieval shows the nearest example last", async () => {
  const examples = ["Sell a boat", `Get 1 of ${item}`, "Paint walls", "Get a pen"].map((input) => ({
    input,
    answer: ".",
  }));
  const { requests } = await play([{ kind: "examples", examples, retrieve: 2 }], []);
  const asked = requests[0].messages.filter(({ role }) => role === "user").map(({ content }) => content);
  expect(asked).toEqual(["Get a pen", `Get 1 of ${item}`, instance.input]);
});

test("examples by result follow the latest result that did not fail, and before any, the request", async () => {
  const examples = [
    { input: instance.input, calls: [{ name: "weather", arguments: {}, result: "Snow." }], answer: "Take a hat." },
    { input: "Go out.", calls: [{ name: "wallet", arguments: {}, result: "Rain." }], answer: "Stay in." },
    { input: "Go out.", calls: [{ name: "weather", arguments: {}, result: "Rain today." }], answer: "Take a coat." },
  ];
  const script = [["weather"], ["price", { item: "none" }]];
  const { requests } = await play([{ kind: "examples", examples, retrieve: 1, byResult: true }], script);
  expect(requests.map(({ messages }) => messages[4].content)).toEqual(["Take a hat.", "Take a coat.", "Take a coat."]);
});

test("a skill appears at its trigger, and one that never did shows as idle", async () => {
  const skills = [
    { kind: "skill", name: "wet", text: "Take a coat.", triggers: ["RAIN"] },
    { kind: "skill", name: "cold", text: "Take a hat.", triggers: ["snow"] },
  ];
  const { requests, trajectory } = await play(skills, [["weather"]]);
  expect(requests.map((request) => lastContent(request).endsWith("Take a coat."))).toEqual([false, true]);
  expect(trajectory.acted).toEqual({ wet: 1 });
});

test("a reminder does not pile up", async () => {
  const { requests } = await play([{ kind: "reminder", text: "Hurry." }], [["wallet"], ["wallet"]]);
  expect(JSON.stringify(requests[2]).match(/Hurry/g)).toHaveLength(1);
  expect(lastContent(requests[2])).toMatch(/Hurry\.$/);
});

test("a filtered tool is neither offered nor run", async () => {
  const { requests, calls } = await play([{ kind: "tool-filter", keep: ["price"] }], [["wallet"]]);
  expect([toolNames(requests[0]), calls[0].isError]).toEqual([["price"], true]);
});

test("a renamed tool still works", async () => {
  const edit = { kind: "tool-edit", tool: "wallet", rename: "cash", description: "Cash in hand." };
  const { requests, calls } = await play([edit], [["cash"]]);
  expect(requests[0].tools[1]).toMatchObject({ name: "cash", description: "Cash in hand." });
  expect(calls[0].result).toBe(`{"left":${wallet}}`);
});

test("the action space removes the file tools alone", async () => {
  const tools = [["bash", "shell"], ["read", "files"], ["mail"]].map(([name, group]) => ({
    name,
    group,
    description: "",
    parameters: {},
  }));
  const start = () => ({ tools, grade: () => ({ score: 0, feedback: "" }) });
  const offered = async (space) =>
    toolNames((await play([{ kind: "action-space", space }], [], { start })).requests[0]);
  expect([await offered("shell"), await offered("tools")]).toEqual([
    ["bash", "mail"],
    ["bash", "read", "mail"],
  ]);
});

test("a workflow narrows each turn, allows a retry, and refuses a stray call", async () => {
  const workflow = {
    kind: "workflow",
    first: ["price"],
    after: { price: ["wallet", "(finish)"], wallet: ["(finish)"] },
  };
  const { requests, calls } = await play([workflow], [["weather"], ["price", { item }], ["wallet"]]);
  expect(requests.map(({ allowedTools, requireCall }) => [allowedTools, requireCall])).toEqual([
    [["price"], true],
    [["price"], true],
    [["wallet"], undefined],
    [[], undefined],
  ]);
  expect(calls[0].result).toBe("Not now. Call price.");
});

test("a call left in the text is repaired, and the repair recorded", async () => {
  const script = ['<tool_call>{"name": "wallet", "arguments": {}}</tool_call>'];
  expect((await play([], script)).calls).toEqual([]);
  const { calls, trajectory } = await play([{ kind: "repair-calls" }], script);
  expect([calls[0].result, trajectory.acted]).toEqual([`{"left":${wallet}}`, { "repair-calls": 1 }]);
});

test("a repeated call is refused", async () => {
  const { calls } = await play([{ kind: "stop-repeats" }], [["wallet"], ["weather"], ["wallet"]]);
  expect(calls.map(({ isError }) => isError)).toEqual([undefined, undefined, true]);
});

test("an early finish is sent back, but not for ever", async () => {
  const { requests, trajectory } = await play([{ kind: "gate-finish", required: ["wallet", "settle"] }], [["wallet"]]);
  expect(lastContent(requests[2])).toBe("You have not finished. You still need to call settle.");
  expect([requests.length, trajectory.stop]).toEqual([4, "finished"]);
});

test("trimming changes what is shown, not what happened", async () => {
  const { requests, calls } = await play([{ kind: "trim-results", characters: 40 }], [["weather"]]);
  expect(lastContent(requests[1])).toContain("[260 characters left out]");
  expect(calls[0].result).toHaveLength(300);
});

test("only the current plan is in view", async () => {
  const plans = [
    ["update_plan", { done: [], todo: ["look", "pay"] }],
    ["update_plan", { done: ["look"], todo: ["pay"] }],
  ];
  const { requests } = await play([{ kind: "planning" }], plans);
  expect(lastContent(requests[2])).toMatch(/\[x\] look\n\[ \] pay$/);
  expect(JSON.stringify(requests[2].messages).match(/look/g)).toHaveLength(1);
});

test("a sub-agent works in a context of its own, and its cost counts", async () => {
  const helper = { kind: "sub-agent", name: "ask", description: "Ask.", text: "Help.", tools: ["weather"] };
  const { requests, calls, trajectory } = await play([helper], [["ask", { request: "Wet?" }], ["weather"], "Yes."]);
  expect([requests[1].messages.map(({ content }) => content), toolNames(requests[1])]).toEqual([
    ["Help.", "Wet?"],
    ["weather"],
  ]);
  expect(calls).toMatchObject([{ result: "Yes.", inner: [{ name: "weather" }] }]);
  expect(JSON.stringify(requests[3])).not.toContain("Rain");
  expect(trajectory.usage.outputTokens).toBe(40);
});

test("step-by-step reasoning passes on the answer alone", async () => {
  const { requests, trajectory } = await play(
    [{ kind: "reasoning", format: "step-by-step" }],
    ["2 and 3 make 5.\nAnswer: 5"],
  );
  expect(requests[0].messages[0].content).toContain("step by step");
  expect(answerOf(trajectory)).toBe("5");
});

test("voting draws distinct samples until one choice has a majority", async () => {
  const { requests, trajectory } = await play([{ kind: "voting", samples: 5 }], ["Cat", "dog", "Dog.", "dog", "cat"]);
  expect([answerOf(trajectory), new Set(requests.map(({ seed }) => seed)).size]).toEqual(["dog", 4]);
  expect(requests[0].temperature).toBe(0.7);
});

test("strict calls reach the request", async () => {
  expect((await play([{ kind: "strict-calls" }], [])).requests[0].strict).toBe(true);
});

test("a router lets only its route's components act", async () => {
  const mixture = [
    { kind: "router", routes: { buying: ["Get some of this"], selling: ["Sell a boat"] } },
    { kind: "instructions", name: "a", text: "Buy.", route: "buying" },
    { kind: "instructions", name: "b", text: "Sell.", route: "selling" },
  ];
  expect((await play(mixture, [])).requests[0].messages[0].content).toBe("You do the shopping.\n\nBuy.");
});

test("a custom tool calls the task's tools, hidden ones too", async () => {
  const code =
    "async function run({ item }) { return (await tools.wallet()).left - (await tools.price({ item })).price; }";
  const tool = { kind: "tool", name: "change", description: "What is left.", parameters: { type: "object" }, code };
  const { calls, requests } = await play([tool, { kind: "tool-filter", keep: [] }], [["change", { item }]]);
  expect(toolNames(requests[0])).toEqual(["change"]);
  expect(calls).toMatchObject([{ result: `${wallet - price}`, inner: [{ name: "wallet" }, { name: "price" }] }]);
});

test("hooks act before a turn, before and after a call, and before finishing", async () => {
  const code = `
    const beforeTurn = ({ calls }) => (calls.length === 0 ? { call: "wallet" } : { allow: ["price", "weather", "(finish)"] });
    function beforeCall({ name, args }) {
      if (name === "weather") return { block: "No." };
      if (name === "price") return { args: { item: args.item.toLowerCase() } };
    }
    function afterCall({ name, result }) { if (name === "price") return { result: "$" + result.price }; }
    const beforeFinish = (answer) => (answer === "Done." ? { answer: "Done!" } : { block: "Say done." });`;
  const { calls, requests, trajectory } = await play(
    [{ kind: "hook", code }],
    [["weather"], ["price", { item: item.toUpperCase() }], "Bye."],
  );
  expect(calls.map(({ result }) => result)).toEqual([`{"left":${wallet}}`, "No.", `$${price}`]);
  expect([requests[0].allowedTools, lastContent(requests[3])]).toEqual([["price", "weather"], "Say done."]);
  expect([trajectory.steps[2].model, answerOf(trajectory)]).toEqual(["hook:hook", "Done!"]);
});
