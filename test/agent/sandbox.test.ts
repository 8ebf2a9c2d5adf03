import { expect, test } from "vitest";
import { play } from "./play.js";

const tool = (name, body) => ({
  kind: "tool",
  name,
  description: "A tool.",
  parameters: { type: "object" },
  code: `async function run() { ${body} }`,
});

test.each([
  ["loops for ever", "for (;;) try { for (;;); } catch {}", /ran for over|timed out/],
  ["loops through promises", "for (;;) await 0;", /ran for over|timed out/],
  ["backtracks for ever", 'return /(a+)+$/.test("a".repeat(60) + "b");', /ran for over|timed out/],
  ["loops over a slow built-in", "const all = new Float64Array(4e6); for (;;) all.sort();", /ran for over|timed out/],
  ["calls tools for ever", "for (;;) await tools.wallet();", /over 1000 tool calls/],
  ["never settles", "await new Promise(() => {});", /never settles/],
  ["allocates buffers without end", "const all = []; for (;;) all.push(new ArrayBuffer(1e7));", /memory/],
  ["allocates strings without end", 'let text = "x"; for (;;) text += text;', /memory|too long/],
  ["recurses without end", "const f = () => f() + 1; f();", /stack/i],
  ["throws", 'throw new Error("boom");', /boom/],
  ["does not parse", "return (;", /SyntaxError/],
  ["reads a file", 'return require("fs").readFileSync("package.json");', /not defined/],
  ["imports a module", 'return await import("node:fs");', /could not load/],
  ["reads a variable", "return process.env.HOME;", /not defined/],
  ["climbs out through a tool", 'return tools.wallet.constructor("return process")().env;', /not defined/],
  ["looks for the network", "return fetch.name;", /not defined/],
])("code that %s fails that call alone", async (_, body, message) => {
  const { calls, trajectory } = await play([tool("bad", body), tool("good", "return 42;")], [["bad"], ["good"]]);
  expect(calls).toMatchObject([{ isError: true, result: expect.stringMatching(message) }, { result: "42" }]);
  expect([trajectory.stop, Object.keys(trajectory.faults)]).toEqual(["finished", ["bad"]]);
});

test("a failing hook fails its call, or is passed over where there is no call", async () => {
  const code =
    'function beforeTurn() { return 7; } function beforeCall({ name }) { if (name === "weather") throw "no"; }';
  const { calls, trajectory } = await play([{ kind: "hook", code }], [["weather"], ["wallet"]]);
  expect(calls.map(({ isError }) => isError)).toEqual([true, undefined]);
  expect(trajectory.faults.hook).toMatch(/failed in beforeTurn: it returned 7/);
});

test("one run leaves nothing for the next", async () => {
  const { calls } = await play(
    [tool("tally", "return (globalThis.seen = (globalThis.seen ?? 0) + 1);")],
    [["tally"], ["tally"]],
  );
  expect(calls.map(({ result }) => result)).toEqual(["1", "1"]);
});
