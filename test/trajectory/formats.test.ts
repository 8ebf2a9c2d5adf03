import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { summary } from "../../src/analysis/summary.js";
import { UserError } from "../../src/base/errors.js";
import { answerOf, callsOf, inputOf, loadTrajectories, toAtif } from "../../src/trajectory/index.js";
import { scratch } from "../support/files.js";
import { atifSchema } from "./atif-schema.js";
import { chatMessages, lines, refund, spans, writers } from "./writers.js";

const read = (value) => loadTrajectories(scratch({ "log.json": JSON.stringify(value) }));
const episodeOf = (log) => ({
  request: inputOf(log),
  calls: callsOf(log).map((call) => ({ name: call.name, arguments: call.arguments, result: call.result })),
  answer: answerOf(log),
});

const words = fc.string({ unit: "grapheme", maxLength: 20 }).map((text) => `a ${text}.`);
const names = fc.constantFrom("look_up", "refund", "tools.search", "constructor");
const values = fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value)));
const call = fc.record({ name: names, arguments: values.map((value) => ({ value })), result: words });
const episodes = fc.record({ request: words, calls: fc.array(call, { minLength: 1, maxLength: 5 }), answer: words });

/** Every place in a JSON value, as its holder and key. */
const places = (value) =>
  typeof value === "object" && value ? Object.keys(value).flatMap((key) => [[value, key], ...places(value[key])]) : [];
const oddities = fc.oneof(
  fc.constantFrom(undefined, null, "", [], {}, [null], [[]], -1, 1e300, true, "[", { toString: 1 }, [{ toString: 1 }]),
  values,
);

describe.each(Object.entries(writers))("%s", (name, { format = name, write, lacks = [] }) => {
  test("gives the episode's words, calls, tokens and score", async () => {
    const logs = await loadTrajectories(scratch({ "log.json": write(refund) }));
    expect(logs.map(episodeOf)).toEqual([refund]);
    const counted = !lacks.includes("usage");
    expect(summary(logs)).toMatchObject({
      formats: { [format]: 1 },
      inputTokens: counted ? 200 : null,
      cachedInputTokens: counted && !lacks.includes("cache") ? 80 : null,
      outputTokens: counted ? 20 : null,
      meanScore: lacks.includes("score") ? null : 1,
    });
  });

  test("gives back any episode, also after a trip through ATIF", async () => {
    const path = join(scratch(), "log.json");
    const survives = fc.property(episodes, async (episode) => {
      writeFileSync(path, write(episode));
      const [log] = await loadTrajectories(path);
      expect(episodeOf(log)).toEqual(episode);
      writeFileSync(path, JSON.stringify(atifSchema.parse(toAtif(log))));
      const [copy] = await loadTrajectories(path);
      expect([episodeOf(copy), copy.usage, copy.score]).toEqual([episode, log.usage, log.score]);
    });
    await fc.assert(survives, { seed: 1, numRuns: 10 });
  });

  test("with any field damaged, is read into sound records or refused by name", async () => {
    const path = join(scratch(), "log.json");
    const text = write(refund);
    const damages = fc.array(fc.tuple(fc.noBias(fc.nat()), oddities), { minLength: 1, maxLength: 3 });
    const holds = fc.property(damages, async (changes) => {
      const records = (text.endsWith("\n") ? text.trim().split("\n") : [text]).map((line) => JSON.parse(line));
      for (const [place, oddity] of changes) {
        const all = places(records);
        const [holder, key] = all[place % all.length];
        holder[key] = structuredClone(oddity);
      }
      writeFileSync(path, lines(records));
      const logs = await loadTrajectories(path, { onSkip() {} }).catch((error) => {
        if (!(error instanceof UserError)) throw error;
        expect(error.message).toContain(path);
        return [];
      });
      expect(Object.values(summary(logs))).not.toContain(Number.NaN);
      for (const log of logs) atifSchema.parse(toAtif(log));
    });
    await fc.assert(holds, { seed: 2, numRuns: 30 });
  });
});

test("an archive that Inspect 0.3.299 wrote, with zstd and a scripted model, is read", async () => {
  const path = join(scratch(), "refunds.eval");
  copyFileSync(join(import.meta.dirname, "fixtures/refunds.eval"), path);
  const usage = { inputTokens: 280, cachedInputTokens: 80, outputTokens: 20 };
  const logs = await loadTrajectories(path);
  expect(logs).toMatchObject([
    { task: "refunds", instance: "7", score: 1, usage },
    { task: "refunds", instance: "8", score: 0, usage },
  ]);
  expect(logs.flatMap(callsOf)).toMatchObject([
    { name: "look_up", arguments: { order: 7 }, result: "Order 7 is paid. ".repeat(12) },
    { result: "No such order.", isError: true },
  ]);
  writeFileSync(path, "PK cut short");
  await expect(loadTrajectories(path)).rejects.toThrow(/refunds.eval cannot be read as an Inspect log/);
});

test("commands written as text count as calls", async () => {
  const [swe] = await read({ trajectory: [{ action: "open a.py\n", observation: "1: pass" }] });
  expect(callsOf(swe)).toMatchObject([{ name: "open", arguments: { command: "open a.py" }, result: "1: pass" }]);
  const [mini] = await read([
    { role: "assistant", content: "```bash\nls\n```\n```bash\npwd\n```" },
    { role: "user", content: "Give exactly one command." },
    { role: "assistant", content: "```bash\nls x\n```" },
    { role: "user", content: "<returncode>2</returncode>" },
  ]);
  expect(callsOf(mini)).toMatchObject([{ name: "bash", arguments: { command: "ls x" }, isError: true }]);
});

test("a role of the log's own naming loses no call and no message", async () => {
  const messages = chatMessages(refund).map((message) =>
    message.tool_calls ? { ...message, role: "planner" } : message,
  );
  const [log] = await read({ history: [...messages, { role: "critic", content: "Fine." }] });
  expect(episodeOf(log)).toEqual(refund);
  expect(log.steps.at(-1).text).toBe("Fine.");
});

test("a span whose input count leaves out the cache gets it added", async () => {
  const attributes = { "gen_ai.usage.input_tokens": 4, "gen_ai.usage.cache_read_input_tokens": 900 };
  const [log] = await read([{ name: "chat", trace_id: "t", span_id: "s", attributes }]);
  expect(log.usage).toEqual({ inputTokens: 904, cachedInputTokens: 900 });
});

test("calls that only the model's reply records are counted", async () => {
  const prefix = "llm.output_messages.0.message.tool_calls.0.tool_call.function";
  const attributes = {
    "openinference.span.kind": "LLM",
    [`${prefix}.name`]: "search",
    [`${prefix}.arguments`]: '{"q":1}',
  };
  const [log] = await read([{ name: "llm", trace_id: "t", span_id: "s", attributes }]);
  expect(callsOf(log)).toMatchObject([{ name: "search", arguments: { q: 1 } }]);
});

test("a large file of spans in any order gives each trace whole", async () => {
  const traces = Array.from({ length: 600 }, (_, index) => spans(refund, `t${index}`));
  const interleaved = traces[0].flatMap((_, place) => traces.map((trace) => trace[place]));
  const logs = await loadTrajectories(scratch({ "spans.jsonl": lines(interleaved) }));
  expect(logs.map(episodeOf)).toEqual(traces.map(() => refund));
});

test("a request's history is read, whatever else its row holds", async () => {
  const input = [{ type: "function_call", call_id: "c", name: "look_up", arguments: "{}" }];
  const [log] = await read({
    request: { input },
    response: { object: "response", output: [] },
    trajectory: [{ x: 1 }],
  });
  expect(callsOf(log)).toHaveLength(1);
});
