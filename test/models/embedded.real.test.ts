import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { runEpisode } from "../../src/agent/episode.js";
import { type ChatRequest, defineTask, defineTool, type Model, model, parseHarness } from "../../src/index.js";
import { convertedWeights, embeddedModels } from "../../src/models/local/weights.js";
import { findProgram } from "../../src/sandbox/programs.js";
import { hello } from "./server.js";

const task = defineTask({
  instances: [
    { input: "What is the price of a lamp?", expected: "47" },
    { input: "What is the price of a chair?", expected: "83" },
  ],
  tools: ({ instance }) => [
    defineTool({
      name: "get_price",
      description: "Get an item's price.",
      parameters: { type: "object", properties: { item: { type: "string" } }, required: ["item"] },
      run: ({ item }) => (instance.input.includes(` ${item}?`) ? instance.expected : "No such item."),
    }),
  ],
  maxSteps: 3,
  maxOutputTokens: 48,
});
const calls = [{ name: "get_price", arguments: { item: "desk" }, result: "12" }];
const examples = [{ input: "What is the price of a desk?", calls, answer: "It costs 12." }];
const harness = parseHarness({ components: [{ name: "shown", kind: "examples", examples }] });
const play = (agent: Model, at: number) =>
  runEpisode({ task, instance: task.instances[at]!, harness, model: agent, trial: 1 });
const asking = (content: string, more = {}): ChatRequest => ({
  ...hello,
  messages: [{ role: "user", content }],
  ...more,
});
const local = model("local");

test("the embedded model works a tool task, and evaluates the shared prefix once", async () => {
  const [first, second] = [await play(local, 0), await play(local, 1)];
  expect([first.score, second.score]).toEqual([1, 1]);
  expect(second.usage.inputTokens! - second.usage.cachedInputTokens!).toBeLessThan(50);
});

test("a reply depends on its seed, and not on what was cached, drafted or asked at the same time", async () => {
  const story = (seed: number) => asking("Start a story.", { maxOutputTokens: 16, temperature: 1, seed });
  const first = await local.chat(story(1));
  const [other, again] = await Promise.all([local.chat(story(2)), local.chat(story(1))]);
  expect(again.text).toBe(first.text);
  expect(other.text).not.toBe(first.text);
});

test("a reply that is stuck in a loop is cut off long before its limit", async () => {
  const rut = "I am going round. ".repeat(8);
  const messages = [
    { role: "user" as const, content: "Go on." },
    { role: "assistant" as const, content: rut.repeat(4) },
    { role: "user" as const, content: "Go on." },
  ];
  const reply = await local.chat({ messages, maxOutputTokens: 4000 });
  expect([reply.cutOff, reply.failure]).toEqual([true, undefined]);
  expect(reply.usage.outputTokens).toBeLessThan(140);
});

test("a prompt over the window is an overflow", async () => {
  const reply = await model("local", { contextWindow: 64 }).chat(asking("word ".repeat(100)));
  expect(reply.failure).toBe("overflow");
});

const llamaServer = findProgram("llama-server");

test.skipIf(!llamaServer)("llama-server on PATH runs the task with calls that arrive, and overflows", async () => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as { port: number };
  await once(probe.close(), "close");
  const weights = await convertedWeights(embeddedModels.local!);
  const flags = `--host 127.0.0.1 --port ${port} --ctx-size 512 --parallel 1 --threads 1 --jinja`.split(" ");
  const server = spawn(llamaServer!, ["--model", weights, ...flags], { stdio: "ignore" });
  onTestFinished(() => void server.kill("SIGKILL"));
  const origin = `http://127.0.0.1:${port}`;
  await vi.waitFor(async () => expect((await fetch(`${origin}/health`)).ok).toBe(true), {
    timeout: 120_000,
    interval: 200,
  });

  const served = model("smollm2", { baseUrl: origin, temperature: 0 });
  const episode = await play(served, 0);
  expect(episode.steps.flatMap((step) => step.calls)).toMatchObject([{ arguments: { item: "lamp" }, result: "47" }]);
  expect(episode.score).toBe(1);
  expect((await served.chat(asking("word ".repeat(1000)))).failure).toBe("overflow");
});
