import { once } from "node:events";
import { existsSync } from "node:fs";
import { request } from "node:http";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { contentKey } from "../../src/analysis/failures/labels.js";
import { applyChange, type Change, changeBetween, noOpinion, sameOpinion } from "../../src/labeling/opinion.js";
import { call, episode, goodSteps, lookUp, refund, say } from "./episodes.js";
import { connect, everything, failedRuns, fresh, give, turnOn } from "./support.js";

const looping = episode("looping", [
  lookUp,
  structuredClone(lookUp),
  call("refund", {}, "Error: no payment"),
  say("Done."),
]);
const key = contentKey(looping);

test("only its own token, host and origin get an answer, and a refused save writes nothing", async () => {
  const workbench = await fresh([looping]);
  const { url, close } = await workbench.page();
  onTestFinished(close);
  const status = async (address: string, headers = {}) => {
    const body = JSON.stringify({ key, settling: false, change: turnOn("planning") });
    const [response] = await once(
      request(address.replace("/?", "/api/save?"), { method: "POST", headers }).end(body),
      "response",
    );
    return response.resume().statusCode;
  };
  expect(new URL(url).hostname).toBe("127.0.0.1");
  expect((await fetch(url.split("?")[0]!)).status).toBe(403);
  expect(await status(url.slice(0, -1))).toBe(403);
  expect(await status(url, { host: "rebound.example" })).toBe(403);
  for (const origin of ["https://other.example", "null", "http://127.0.0.1:1"]) {
    expect(await status(url, { origin })).toBe(403);
  }
  expect(existsSync(workbench.dir)).toBe(false);
  expect(await status(url, { origin: new URL(url).origin })).toBe(200);
  expect(workbench.list()).toHaveLength(1);
});

test("a bad request gets its cause", async () => {
  const ask = await connect(await fresh([looping]));
  await expect(ask("save", { key, settling: false, change: { step: 99 } })).rejects.toThrow("no such step");
  await expect(ask("item", { key: "gone", settling: false })).rejects.toThrow("Reload the page");
  await expect(ask("compare", { key })).rejects.toThrow("no successful run");
});

test("errors, repeats and search hits are marked, and an item opens at its hit", async () => {
  const ask = await connect(await fresh([looping, ...failedRuns(3)]));
  expect(await ask("item", { key, settling: false })).toMatchObject({
    start: 3,
    marks: [
      { step: 3, kind: "repeat" },
      { step: 4, kind: "error" },
    ],
  });
  expect(await ask("queue", { ...everything, search: "DONE." })).toMatchObject([{ name: "looping" }]);
  expect(await ask("queue", { ...everything, search: ".*" })).toEqual([]);
  expect(await ask("item", { key, settling: false, search: "done" })).toMatchObject({ start: 5 });
});

test("a comparison parts at the first different call, past wording that differs", async () => {
  const failure = episode("bad", [{ ...lookUp, text: "Hm." }, call("refund", { payment_id: "x" })], { instance: "7" });
  const successes = ["8", "7"].map((instance) => episode(instance, [lookUp, refund], { instance, score: 1 }));
  const ask = await connect(await fresh([failure, ...successes]));
  expect(await ask("compare", { key: contentKey(failure) })).toMatchObject({ name: "7", divergence: 2 });
});

test("blind mode sends no suggestion and no other rater's label, and its labels say that they were blind", async () => {
  const workbench = await fresh([looping]);
  give(workbench, "bob", [looping], () => ["knowledge"], { note: "bob's view" });
  give(workbench, "judge", [looping], () => ["knowledge"], { by: "model", note: "judge's view" });
  const everythingSent = async (blind: boolean) => {
    const ask = await connect(workbench, { rater: "ann", blind });
    const sent = [
      await ask("session", {}),
      await ask("queue", everything),
      await ask("item", { key, settling: false }),
    ];
    return new Set(JSON.stringify(sent).match(/bob's|judge's|repeated-call/g));
  };
  expect((await everythingSent(false)).size).toBe(3);
  expect((await everythingSent(true)).size).toBe(0);

  const ask = await connect(workbench, { rater: "Ann", blind: true });
  await expect(ask("results", {})).rejects.toThrow("Blind mode");
  await expect(ask("queue", { ...everything, status: "disputed" })).rejects.toThrow("Blind mode");
  await ask("save", { key, settling: false, change: turnOn("planning") });
  expect(workbench.list()).toContainEqual(expect.objectContaining({ rater: "ann", blind: true }));
});

test("settling a disagreement empties its queue and decides prevalence, but leaves agreement alone", async () => {
  const runs = failedRuns(2);
  const workbench = await fresh(runs);
  give(workbench, "ann", runs, () => ["planning"]);
  give(workbench, "bob", runs, (_, at) => [at ? "knowledge" : "planning"]);
  const planning = () => workbench.prevalence().rows.find(({ mode }) => mode === "planning")!.share.estimate;
  const ask = await connect(workbench);
  const disputed = () => ask("queue", { ...everything, status: "disputed" });
  expect(await disputed()).toMatchObject([{ name: "run-1" }]);
  expect(planning()).toBe(0.75);

  await ask("save", { key: contentKey(runs[1]!), settling: true, change: turnOn("knowledge") });
  expect(await disputed()).toEqual([]);
  expect(planning()).toBe(0.5);
  expect(workbench.agreement()).toMatchObject({ disputed: 0, pairs: [{ observed: 0.5 }] });
});

test("two servers for one rater add to each other's labels", async () => {
  const workbench = await fresh([looping]);
  const [one, other] = [await connect(workbench), await connect(await fresh([looping], { dir: workbench.dir }))];
  await one("save", { key, settling: false, change: turnOn("planning") });
  await other("save", { key, settling: false, change: turnOn("knowledge") });
  const { modes } = await one("save", { key, settling: false, change: turnOn("tool-use") });
  expect(modes).toEqual(["planning", "knowledge", "tool-use"]);
});

test("the cluster queue keeps like failures together, and the stratified one takes turns", async () => {
  const loops = ["a", "b", "c"].map((id) => episode(`loop-${id}`, [lookUp, ...goodSteps]));
  const ask = await connect(await fresh([...loops, ...failedRuns(4)]));
  const kinds = async (order: "cluster" | "stratified") =>
    (await ask("queue", { ...everything, order })).map(({ name }) => name[0]).join("");
  expect(await kinds("cluster")).toBe("rrrrlll");
  expect(await kinds("stratified")).toBe("rlrlrlr");
});

test("any change can be undone", async () => {
  const name = fc.constantFrom("a", "b", "c");
  const code = fc.record({ list: fc.constantFrom("modes", "strategies"), name, on: fc.boolean() });
  const change: fc.Arbitrary<Change> = fc.oneof(
    fc.record({ codes: code.map((one) => [one]) }),
    fc.record({ step: fc.constantFrom(1, 2, null) }),
    fc.record({ rootCause: name }),
    fc.record({ noFault: fc.boolean() }),
    fc.record({ note: fc.record({ was: fc.constantFrom("", "a"), now: name }) }),
  );
  const property = fc.property(fc.array(change), change, (history, last) => {
    const before = history.reduce(applyChange, noOpinion);
    const after = applyChange(before, last);
    expect(sameOpinion(applyChange(after, changeBetween(after, before)), before)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
