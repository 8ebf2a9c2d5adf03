// Summarises generated JSONL logs, beside bare JSON.parse over the same lines.
// Usage: npx tsx bench/logs.ts [megabytes=1000] [chat|runs|spans|rows ...]

import { execFileSync } from "node:child_process";
import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { times } from "../dist/base/lists.js";
import { seeded } from "../dist/base/random.js";
import { temporaryFolder, words } from "./support.js";

const random = seeded("bench", "logs");
const texts = times(500, () => times(random.integer(5, 70), () => random.pick(words)).join(" "));
const records = times(500, () =>
  JSON.stringify(
    times(random.integer(1, 8), (id) => ({ id, note: random.pick(words), price: random.integer(1, 999) })),
  ),
);
const toolNames = times(14, (index) => `${words[index]}_details`);

function turns(): { id: string; name: string; input: object; text: string; result: string }[] {
  return times(random.integer(3, 20), () => ({
    id: `call_${random.integer(1e8, 9e8)}`,
    name: random.pick(toolNames),
    input: { id: `#W${random.integer(1e5, 9e5)}`, reason: random.pick(words) },
    text: random.pick(texts),
    result: random.pick(records),
  }));
}

/** The lines of one episode. */
const shapes: Record<string, (index: number) => object[]> = {
  chat: (index) => [
    {
      instance_id: `task-${index % 500}`,
      model: "gpt-4o",
      reward: random.integer(0, 1),
      usage: { prompt_tokens: 20_000, completion_tokens: 900 },
      messages: [
        { role: "user", content: random.pick(texts) },
        ...turns().flatMap(({ id, name, input, text, result }) => [
          {
            role: "assistant",
            content: text,
            tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(input) } }],
          },
          { role: "tool", tool_call_id: id, content: result },
        ]),
      ],
    },
  ],
  runs: (index) => [
    {
      harnessLab: 1,
      id: `episode-${index}`,
      model: "local",
      score: random.integer(0, 1),
      usage: { inputTokens: 20_000, outputTokens: 900 },
      steps: turns().map(({ id, name, input, text, result }) => ({
        role: "agent",
        text,
        calls: [{ id, name, arguments: input, result }],
        usage: { inputTokens: 2000, outputTokens: 90 },
      })),
    },
  ],
  spans: (index) =>
    [
      ...turns().flatMap(({ name, input, text, result }) => [
        {
          "gen_ai.operation.name": "chat",
          "gen_ai.request.model": "gpt-4o",
          "gen_ai.usage.input_tokens": 2000,
          "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts: [{ type: "text", content: text }] }]),
        },
        {
          "gen_ai.operation.name": "execute_tool",
          "gen_ai.tool.name": name,
          "gen_ai.tool.call.arguments": JSON.stringify(input),
          "gen_ai.tool.call.result": result,
        },
      ]),
      { "gen_ai.operation.name": "invoke_agent" },
    ].map((attributes, place, { length }) => ({
      traceId: `trace-${index}`,
      spanId: `${index}-${place}`,
      parentSpanId: place < length - 1 ? `${index}-${length - 1}` : "",
      name: "span",
      startTimeUnixNano: `${1_700_000_000 + place}000000000`,
      attributes: Object.entries(attributes).map(([key, value]) => ({
        key,
        value: { [typeof value === "number" ? "intValue" : "stringValue"]: value },
      })),
    })),
  rows: (index) => [
    {
      model: "gpt-4o",
      instance: `task-${index}`,
      reward: random.integer(0, 1),
      tools: times(random.integer(1, 12), () => random.pick(toolNames)),
    },
  ],
};

function generate(path: string, shape: string, bytes: number): number {
  const file = openSync(path, "w");
  let episodes = 0;
  for (let written = 0; written < bytes;) {
    const lines = times(100, () => shapes[shape]!(episodes++)).flat();
    written += writeSync(file, `${lines.map((line) => JSON.stringify(line)).join("\n")}\n`);
  }
  closeSync(file);
  return episodes;
}

/** Runs in a process of its own, for a true peak of memory. Imports are timed too. */
function measure(code: string, path: string): { count: number; seconds: number; cpu: number; megabytes: number } {
  const script = `const path = process.argv[1], start = performance.now(); let count = 0; ${code};
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage(), seconds = (performance.now() - start) / 1e3;
    console.log(JSON.stringify({ count, seconds, cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 }));`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script, path], { encoding: "utf8" }));
}

const bareParse = `const { createReadStream } = await import("node:fs"), { createInterface } = await import("node:readline");
  for await (const line of createInterface({ input: createReadStream(path) })) count += Boolean(JSON.parse(line))`;
const summarize = `const { summarizeLogs } = await import("${new URL("../dist/analysis/summary.js", import.meta.url)}");
  count = (await summarizeLogs(path)).trajectories`;

const [megabytes = "1000", ...chosen] = process.argv.slice(2);
const dir = temporaryFolder();
for (const shape of chosen.length ? chosen : Object.keys(shapes)) {
  const path = join(dir, "logs.jsonl");
  const episodes = generate(path, shape, Number(megabytes) * 1e6);
  const [bare, ours] = [measure(bareParse, path), measure(summarize, path)];
  if (ours.count !== episodes) throw new Error(`Read ${ours.count} of ${episodes} episodes.`);
  console.log(
    `${shape}: ${megabytes} MB, ${episodes} episodes. JSON.parse ${bare.seconds.toFixed(1)} s, summary ${ours.seconds.toFixed(1)} s`,
    `in ${ours.megabytes.toFixed(0)} MB: ${(bare.seconds / ours.seconds).toFixed(2)} of its speed.`,
    `By processor time, ${bare.cpu.toFixed(1)} s and ${ours.cpu.toFixed(1)} s: ${(bare.cpu / ours.cpu).toFixed(2)}.`,
  );
}
