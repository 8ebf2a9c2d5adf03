import { cpSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../src/base/errors.js";
import { type ChatRequest, type Message, Outage } from "../../src/models/contract.js";
import { openRun } from "../../src/runs/open.js";
import { packRun } from "../../src/runs/pack.js";
import { readRun } from "../../src/runs/read.js";
import { scratch } from "../support/files.js";
import { scriptedModel } from "../support/scripted-model.js";
import { jobsOf, linesOf, looker, lookupTask, open } from "./support.js";

const task = lookupTask();

async function finish(dir: string, model = looker(), played = task) {
  const run = await open({ dir });
  try {
    const episodes = await run.play(jobsOf(played, model));
    run.note({ type: "done", at: "é" });
    return { scores: episodes.map(({ id, score }) => [id, score]), used: run.used(), calls: model.requests.length };
  } finally {
    await run.close();
  }
}

test("a resumed run makes no call, writes nothing and has used the same", async () => {
  const dir = scratch();
  const first = await finish(dir);
  const contents = () => readdirSync(dir).map((name) => readFileSync(join(dir, name), "utf8"));
  const before = contents();
  expect(first).toMatchObject({ calls: 12, used: { calls: 12 } });
  expect(await finish(dir)).toEqual({ ...first, calls: 0 });
  expect(contents()).toEqual(before);
  expect(before.join()).not.toContain(dir);
});

test("equal requests in flight at once are paid once, and a new trial is a new sample", async () => {
  const model = looker(() => setTimeout(2));
  const run = await open({ concurrency: 50 });
  const twin = { ...task, name: "twin" };
  const episodes = await run.play([...jobsOf(task, model), ...jobsOf(twin, model), ...jobsOf(task, model)]);
  expect(model.requests).toHaveLength(12);
  expect(episodes[6]!.usage).toEqual(episodes[0]!.usage);
  expect(episodes[6]!.usage.costUsd).toBeGreaterThan(0);
  await run.play(jobsOf(task, model, undefined, 1));
  expect(run.spent().calls).toBe(24);
});

test("requests share a reply exactly when they are equal, however the conversation was edited", async () => {
  const message = fc.record({ role: fc.constantFrom("user", "assistant"), content: fc.constantFrom("a", "b", "") });
  const request = fc.record({ messages: fc.array(message, { maxLength: 3 }), maxOutputTokens: fc.constantFrom(1, 2) });
  await fc.assert(
    fc.property(fc.array(request, { maxLength: 30 }), async (requests) => {
      const text = ({ messages, maxOutputTokens }: ChatRequest) => JSON.stringify([messages, maxOutputTokens]);
      const model = scriptedModel(text);
      const metered = (await open()).meter(model, "scope");
      const reused: Message[] = [];
      for (const { messages, maxOutputTokens } of requests) {
        const edited = messages.map((next, position) => Object.assign(reused[position] ?? {}, next));
        reused.splice(0, Infinity, ...edited);
        const sent = { messages: reused, maxOutputTokens };
        expect((await metered.chat(sent)).text).toBe(text(sent));
      }
      expect(model.requests).toHaveLength(new Set(requests.map(text)).size);
    }),
    { seed: 1 },
  );
});

test("files torn anywhere resume to the same scores, paying only for the replies torn off", async () => {
  const whole = scratch();
  const { scores } = await finish(whole);
  const names = readdirSync(whole).filter((name) => name.endsWith(".jsonl"));
  const kept = fc.array(fc.integer({ min: 0, max: 1100 }), { minLength: names.length, maxLength: names.length });
  await fc.assert(
    fc.property(kept, async (shares) => {
      const dir = scratch();
      cpSync(whole, dir, { recursive: true });
      for (const [position, name] of names.entries()) {
        const { size } = statSync(join(dir, name));
        truncateSync(join(dir, name), Math.min(size, Math.floor((size * shares[position]!) / 1000)));
      }
      const left = linesOf(dir, "replies").length;
      expect((await readRun(dir)).episodes).toHaveLength(linesOf(dir, "trajectories").length);
      const resumed = await finish(dir);
      expect(resumed.scores).toEqual(scores);
      expect(resumed.calls).toBeLessThanOrEqual(12 - left);
      expect(linesOf(dir, "trajectories")).toHaveLength(6);
      expect(linesOf(dir, "index")).toHaveLength(6);
    }),
    { seed: 2, numRuns: 30 },
  );
});

test("damaged bytes give a named cause or a result, never a crash", async () => {
  const whole = scratch();
  await finish(whole);
  await fc.assert(
    fc.property(
      fc.constantFrom(...readdirSync(whole)),
      fc.nat(),
      fc.oneof(
        fc.string(),
        fc.json().map((text) => `\n${text}\n`),
      ),
      async (name, where, junk) => {
        const dir = scratch();
        cpSync(whole, dir, { recursive: true });
        const text = readFileSync(join(dir, name), "utf8");
        const at = where % text.length;
        writeFileSync(join(dir, name), text.slice(0, at) + junk + text.slice(at + 1));
        for (const use of [async () => (await readRun(dir)).trajectories(), () => finish(dir)]) {
          await use().catch((error) => expect(error).toBeInstanceOf(UserError));
        }
      },
    ),
    { seed: 3, numRuns: 60 },
  );
});

test("a second writer is refused while a reader sees the live run", async () => {
  const dir = scratch();
  const run = await open({ dir });
  const episodes = await run.play(jobsOf(task, looker()));
  await expect(open({ dir: join(dir, ".") })).rejects.toThrow(/Another run is writing/);
  expect(await readRun(dir)).toMatchObject({ kind: "test", episodes, spent: run.spent() });
});

test("other settings, another kind, a newer format and a stranger's folder are refused untouched", async () => {
  const dir = scratch();
  await (await open({ dir }, { model: { name: "a" } })).close();
  await expect(open({ dir }, { model: { name: "b" } })).rejects.toThrow('model.name was "a" and is now "b"');
  await expect(openRun({ dir, kind: "grid", settings: {} })).rejects.toThrow('its kind was "test"');
  await open({ dir, budget: { usd: 1 }, concurrency: 9 }, { model: { name: "a" } });
  const strangers = scratch({ "thesis.tex": "" });
  await expect(open({ dir: strangers })).rejects.toThrow("is not empty and is not a run");
  await expect(open({ dir: join(strangers, "thesis.tex") })).rejects.toThrow("is a file");
  expect(readdirSync(strangers)).toEqual(["thesis.tex"]);
  await expect(readRun(scratch({ "run.json": '{"harnessLab":2}' }))).rejects.toThrow("Update harness-lab");
});

test("a packed run reads and resumes untouched, and unpacks when it grows", async () => {
  const dir = scratch();
  await finish(dir);
  const read = async () => {
    const { trajectories, ...run } = await readRun(dir);
    return { ...run, transcripts: await trajectories() };
  };
  const plain = await read();
  await packRun(dir);
  expect(await read()).toEqual(plain);
  expect((await finish(dir)).calls).toBe(0);
  expect(readdirSync(dir).filter((name) => !name.endsWith(".gz"))).toEqual(["run.json"]);
  rmSync(join(dir, "index.jsonl.gz"));
  expect(await read()).toEqual(plain);
  expect((await finish(dir, looker(), lookupTask(7))).calls).toBe(2);
  expect(linesOf(dir, "replies")).toHaveLength(14);
  await packRun(dir);
  expect((await read()).transcripts).toEqual([...plain.transcripts, expect.objectContaining({ instance: "n6" })]);
});

test("an outage is missing data, which a rerun replaces", async () => {
  const dir = scratch();
  const flaky = looker((input) => input === "Number 2?" && Promise.reject(new Outage("503")));
  expect((await finish(dir, flaky)).scores.map(([, score]) => score)).toEqual([1, 1, undefined, 1, 1, 1]);
  expect((await finish(dir)).calls).toBe(2);
  expect((await readRun(dir)).episodes.map(({ score }) => score)).toEqual([1, 1, 1, 1, 1, 1]);
});

test("an endpoint that stays down stops the run, but a block of bad instances does not block it for good", async () => {
  const [dir, long] = [scratch(), lookupTask(200)];
  const down = looker(() => Promise.reject(new Outage("503 from the server")));
  await expect(finish(dir, down, long)).rejects.toThrow(/in a row got no score: .*503 from the server/);
  expect(down.requests.length).toBeLessThan(10);
  const picky = looker((input) => /Number [0-7]\?/.test(input) && Promise.reject(new Outage("500")));
  expect((await finish(dir, picky, long)).scores.filter(([, score]) => score === 1)).toHaveLength(192);
});

test("one instance that always goes missing does not stop its other trials or the rest", async () => {
  const model = looker((input) => input === "Number 0?" && Promise.reject(new Outage("500")));
  const jobs = jobsOf(task, model).flatMap((job) => [1, 2, 3, 4, 5, 6].map((trial) => ({ ...job, trial })));
  const episodes = await (await open({ concurrency: 1 })).play(jobs);
  expect(episodes.filter(({ score }) => score === 1)).toHaveLength(30);
});

test("an interrupt keeps the replies that arrived", async () => {
  const [dir, stop] = [scratch(), new AbortController()];
  const model = looker((input) => input === "Number 3?" && stop.abort());
  const run = await open({ dir, signal: stop.signal, concurrency: 1 });
  await expect(run.play(jobsOf(task, model))).rejects.toThrow(/abort/);
  await run.close();
  expect((await finish(dir)).calls).toBe(12 - model.requests.length);
});
