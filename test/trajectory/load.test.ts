import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { summarizeLogs, summary } from "../../src/analysis/summary.js";
import { UserError } from "../../src/base/errors.js";
import { limits } from "../../src/base/limits.js";
import { callsOf, exportAtif, loadTrajectories, toAtif } from "../../src/trajectory/index.js";
import { scratch } from "../support/files.js";
import { atifSchema } from "./atif-schema.js";
import { atifDocument, chatMessages, lines, refund, sdkEvents, writers } from "./writers.js";

const json = JSON.stringify;
const rows = [
  { instance: "a", reward: 1, tools: ["x", "y"] },
  { instance: "b", reward: 0, tools: ["x"] },
  { instance: "c", reward: 0.5, tools: [] },
];
const [first, second, third] = rows.map((row) => json(row));
const load = (files, options?) => loadTrajectories(scratch(files), options);

describe("files", () => {
  test.each([
    ["a.jsonl", lines(rows)],
    ["a.jsonl.gz", gzipSync(lines(rows))],
    ["windows.jsonl", `\ufeff${first}\r\n\r\n${second}\r\n${third}`],
    ["lines.json", lines(rows)],
    ["list.jsonl", json(rows, null, 2)],
    ["page.json", json({ data: rows })],
    ["jq.json", rows.map((row) => `${json(row, null, 2)}\n`).join("")],
    ["python.jsonl", lines(rows).replace('"reward"', '"cost":NaN,"reward"')],
    ["sheet.csv", "Instance;Reward;Tools\na;1;x → y\nb;0;['x']\nc;0,5;\n"],
  ])("%s gives the same summary", async (name, content) => {
    expect(await summarizeLogs(scratch({ [name]: content }))).toMatchObject({
      trajectories: 3,
      toolCalls: 3,
      meanScore: 0.5,
      inputTokens: null,
      costUsd: null,
      // The three distances are 1/2, 1 and 1.
      diversity: expect.closeTo(2.5 / 3, 12),
      skipped: [],
    });
  });

  test("no episode is counted twice, whatever reaches its file", async () => {
    const dir = scratch({ "a.jsonl": lines(rows), "a.jsonl.gz": gzipSync(lines(rows)), "old/b.jsonl": first });
    expect(await loadTrajectories([dir, join(dir, "*.jsonl"), `!${join(dir, "old")}`])).toHaveLength(3);
  });

  test("ids survive moving and appending to a file", async () => {
    const ids = async (files) => (await load(files)).map(({ id }) => id);
    const [before, after] = [
      await ids({ "a.jsonl": lines(rows.slice(0, 2)) }),
      await ids({ "x/a.jsonl": lines(rows) }),
    ];
    expect(after.slice(0, 2)).toEqual(before);
    expect(new Set(after).size).toBe(3);
  });

  test("data files that give no episodes are listed", async () => {
    const dir = scratch({ "a.jsonl": lines(rows), "config.json": '{"seed":1}', "b.parquet": "", "notes.md": "Hi" });
    const { trajectories, skipped } = await summarizeLogs(dir);
    expect(trajectories).toBe(3);
    expect(skipped.map(({ path }) => path).sort()).toEqual([join(dir, "b.parquet"), join(dir, "config.json")]);
  });

  test("a spreadsheet's row of totals is no episode", async () => {
    const result = await summarizeLogs(scratch({ "r.csv": "instance,score\na,1\nb,0\nTotal,1\n" }));
    expect(result).toMatchObject({ trajectories: 2, meanScore: 0.5, toolCalls: null, diversity: null });
    expect(result.skipped[0].reason).toMatch(/line 4, a row of totals/);
  });
});

describe("faults", () => {
  const nested = (depth) => `{"a":${"[".repeat(depth)}${"]".repeat(depth)}}`;
  const withCall = (call) => json({ messages: chatMessages({ ...refund, calls: [{ ...refund.calls[0], ...call }] }) });

  test.each([
    ["a.jsonl", `${first}\n{"tools": [\n${third}\n`, /a.jsonl line 2 is not valid JSON/],
    ["a.jsonl", `${first}\n${second.slice(0, 9)}`, /a.jsonl line 2 is not valid JSON/],
    ["a.json", '[\n {"tools": []},\n {"tools" []}\n]', /a.json line 3 is not valid JSON/],
    ["a.jsonl", `${first}\n{"what":1}\n`, /a.jsonl line 2 holds a record in no known format/],
    ["a.jsonl", `${first}\n{"tools":[],"reward":"high"}\n`, /a.jsonl line 2: reward is "high", which is not a number/],
    ["a.jsonl", "", /a.jsonl is empty/],
    ["a.traj", '{"what":1}', /a.traj is in no known log format/],
    ["a.jsonl.gz", gzipSync(lines(rows)).subarray(0, 40), /a.jsonl.gz cannot be read \(unexpected end/],
    ["a.json", Buffer.from(`\ufeff${json(rows, null, 2)}`, "utf16le"), /a.json is not UTF-8/],
    ["a.json", '{"schema_version":"ATIF-v9","steps":[]}', /line 1: ATIF-v9 cannot be read/],
    ["a.jsonl", '{"harnessLab":2}\n', /line 1: This is version 2/],
    ["a.json", withCall({ arguments: JSON.parse(nested(limits.nesting + 1)) }), /nested over 200 levels/],
    [
      "a.json",
      `{"messages":[{"role":"user","content":${nested(1e5)}}]}`,
      /line 1: A message or result is nested over 200 levels/,
    ],
    ["a.json", withCall({ result: "x".repeat(limits.toolResultCharacters + 1) }), /result is over the limit/],
    ["a.json", json({ tools: Array(limits.steps + 1).fill("x") }), /over the limit of 100000 steps/],
  ])("fault %# in %s is named", async (name, content, message) => {
    await expect(load({ [name]: content })).rejects.toThrow(message);
  });

  test("a path with nothing at it is no empty result", async () => {
    await expect(loadTrajectories(join(scratch(), "*.json"))).rejects.toThrow(/Nothing is at/);
    await expect(load({ "notes.md": "Hi" })).rejects.toThrow(/No logs were found/);
  });

  test("skipUnreadable loses only the damaged lines, and names each", async () => {
    const dir = scratch({
      "a.jsonl": `${first}\n{\n${second}\n{"tools":[],"reward":"high"}\n${third}\n`,
      "b.json": "{\n",
    });
    const { trajectories, skipped } = await summarizeLogs(dir, { skipUnreadable: true });
    expect(trajectories).toBe(3);
    expect(skipped.map(({ reason }) => /\w\.jsonl? line \d/.exec(reason)[0])).toEqual([
      "a.jsonl line 2",
      "a.jsonl line 4",
      "b.json line 1",
    ]);
  });

  test("bytes changed or cut anywhere give episodes or a named cause", async () => {
    const path = join(scratch(), "log.json");
    const texts = fc.constantFrom(...Object.values(writers).map(({ write }) => write(refund)));
    const place = fc.noBias(fc.nat());
    const holds = fc.property(
      texts,
      place,
      fc.nat(4000),
      fc.uint8Array({ maxLength: 4 }),
      async (text, at, cut, put) => {
        const bytes = Buffer.from(text);
        const start = at % bytes.length;
        writeFileSync(path, Buffer.concat([bytes.subarray(0, start), put, bytes.subarray(start + cut)]));
        const outcome = await summarizeLogs(path).catch((error) => error);
        if (!(outcome instanceof Error)) return outcome.trajectories + outcome.skipped.length > 0;
        return outcome instanceof UserError && outcome.message.includes(path) && !outcome.message.includes("\n");
      },
    );
    await fc.assert(holds, { seed: 3, numRuns: 300 });
  });
});

describe("folders", () => {
  test("the study's results are joined to their scores, and raw copies are left out", async () => {
    const version = "results/refunds/qwen_default/rollouts/v0";
    const trace = json({ events: sdkEvents(refund), metrics: { accumulated_cost: 0.25 } });
    const logs = await load({
      [`${version}/example2_rollout0_logs/trace_1.json`]: trace,
      [`${version}/example2_rollout0_logs/raw_trace_1.json`]: trace,
      [`${version}/example12_rollout0_logs/trace_1.json`]: trace,
      [`${version}/eval_results.yaml`]:
        "- workspace_dir: w/example12_rollout0\n  score: 1\n- workspace_dir: w/example2_rollout0\n  score: 0.5\n",
    });
    expect(logs).toMatchObject([
      { task: "refunds", instance: "2", trial: 0, score: 0.5, usage: { costUsd: 0.25 } },
      { task: "refunds", instance: "12", trial: 0, score: 1 },
    ]);
  });

  test("a folder of OpenHands events is one episode, in the order of their numbers", async () => {
    const events = sdkEvents({ ...refund, calls: [...refund.calls, ...refund.calls] });
    const files = events.map((event, index) => [`c/events/event-${index}-x.json`, json(event)]);
    const logs = await load({ ...Object.fromEntries(files), "c/base_state.json": '{"agent":{"llm":{"model":"m"}}}' });
    expect(logs).toMatchObject([{ model: "m", usage: { inputTokens: 400 } }]);
    expect(callsOf(logs[0]).map(({ name }) => name)).toEqual(["look_up", "refund", "look_up", "refund"]);
  });

  test("a Harbor trial has its verdict, its continuation and no second copy", async () => {
    const logs = await load({
      "t/agent/trajectory.json": json(atifDocument(refund)),
      "t/agent/trajectory.cont-1.json": json(atifDocument(refund)),
      "t/agent/session.jsonl": writers["claude-code"].write(refund),
      "t/result.json": json({ task_name: "refund-7", verifier_result: { rewards: { reward: 1 } } }),
    });
    expect(logs).toMatchObject([{ instance: "refund-7", score: 1, usage: { inputTokens: 400 } }]);
  });

  test("a live run is read up to its torn line, and a retry replaces its outage", async () => {
    const episode = (id, rest) => ({ harnessLab: 1, id, steps: [], ...rest });
    const recorded = [episode("a", { missing: "503" }), episode("b", { missing: "503" }), episode("a", { score: 1 })];
    const logs = await load({ "run.json": "{}", "trajectories.jsonl": `${lines(recorded)}{"harnessL` });
    expect(summary(logs)).toMatchObject({ trajectories: 2, missing: 1, meanScore: 1 });
  });
});

describe("export", () => {
  test("repeated ids, broken arguments and inner calls are valid ATIF, and come back", async () => {
    const inner = [{ id: "i", name: "sql", arguments: {}, result: "7" }];
    const calls = [
      { id: "c", name: "a", arguments: "{broken", result: "No.", isError: true },
      { id: "c", name: "b", arguments: {}, result: "Yes.", inner },
    ];
    const log = {
      id: "e",
      instance: "7",
      trial: 2,
      stop: "timeout",
      usage: {},
      steps: [{ role: "agent", text: "", calls }],
    };
    const [copy] = await load({ "e.json": json(atifSchema.parse(toAtif(log))) });
    expect(copy).toMatchObject({ instance: "7", trial: 2, stop: "timeout", harness: undefined });
    expect(callsOf(copy)).toMatchObject(calls.map(({ id, ...call }) => call));
  });

  test("no id leaves the folder or takes another's file", async () => {
    const dir = join(scratch(), "out");
    const logs = ["../x", ".._x", "X", "x"].map((id) => ({ id, steps: [], usage: {} }));
    await exportAtif(logs, dir);
    await exportAtif(logs, dir);
    expect(readdirSync(dir)).toHaveLength(4);
    await expect(exportAtif([{ ...logs[0], score: 1 }], dir)).rejects.toThrow(/exists and differs/);
  });
});
