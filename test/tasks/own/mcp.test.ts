import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { defineTask, loadTask, type McpServers, solveInstance } from "../../../src/index.js";
import { root, scratch } from "../../support/files.js";
import { counterServer } from "./counter-server.js";
import { play, resultsOf } from "./play.js";

const counter = { command: process.execPath, args: [join(import.meta.dirname, "counter-server.js")] };
const taskOn = (mcpServers: McpServers) => defineTask({ instances: [{ input: "Count.", expected: "2" }], mcpServers });

test("a stdio server's paged tools all arrive, with a new process for each episode and none of our variables", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("MODEL_KEY", "for the model").stubEnv("SERVER_TOKEN", "for the server");
  const config = { mcpServers: { counter: { ...counter, env: { TOKEN: "$".concat("{SERVER_TOKEN}") } } } };
  const dir = scratch({ "mcp.json": JSON.stringify(config), "table.csv": "input,expected\nCount.,2\n" });
  const task = await loadTask(join(dir, "table.csv"), { mcp: join(dir, "mcp.json") });
  for (const episode of await Promise.all([0, 1].map(() => play(task, [["count"], ["count"], ["process"], "2"])))) {
    const [first, second, shown] = resultsOf(episode);
    const { pid, env } = JSON.parse(shown!);
    expect(episode.tools!.map(({ name }) => name)).toEqual(["count", "refuse", "process"]);
    expect([first, second, episode.score]).toEqual(["1", "2", 1]);
    expect([env.TOKEN, env.MODEL_KEY]).toEqual(["for the server", undefined]);
    expect(() => process.kill(pid, 0)).toThrow();
  }
});

test("an HTTP server gives each episode a session that is ended after it, and its loss is missing data", async () => {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  const tokens = new Set();
  const server = createServer(async (request, response) => {
    tokens.add(request.headers.authorization);
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, transport!),
        onsessionclosed: (id) => void sessions.delete(id),
      });
      await counterServer().connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  const task = taskOn({ counter: { url, headers: { Authorization: "Bearer test-token" } } });
  for (const _ of [0, 1]) {
    const calls = (await play(task, [["count"], ["refuse"]])).steps.flatMap((step) => step.calls);
    expect(calls).toMatchObject([{ result: "1" }, { isError: true, result: expect.stringContaining("Not today.") }]);
  }
  expect([sessions.size, [...tokens]]).toEqual([0, ["Bearer test-token"]]);
  expect(JSON.stringify(task.settings)).not.toContain("test-token");
  stop();
  const lost = await play(task, ["2"]);
  expect([lost.score, lost.missing]).toEqual([undefined, expect.stringContaining("counter")]);
});

test("a server that cannot start is named, with what it said", async () => {
  const broken = { command: process.execPath, args: ["-e", "console.error('Error: no database')"] };
  await expect(play(taskOn({ broken }), [])).rejects.toThrow(/broken did not start \(Error: no database\)/);
  expect(() => taskOn({ odd: { args: [] } } as never)).toThrow(/give a command with its args, or a url/);
});

test("the filesystem example is solvable, catches a wrong folder, and records no real path", async () => {
  const task = await loadTask(join(root, "examples/mcp-files/task.ts"));
  const move = { source: "/workspace/inbox/anna10.txt", destination: "repairs/anna10.txt" };
  const [solved, wrong] = await Promise.all([
    solveInstance(task, task.instances[0]!),
    play(task, [["list_allowed_directories"], ["read_text_file", { path: "absent.txt" }], ["move_file", move]]),
  ]);
  expect(solved.score).toBe(1);
  expect(wrong).toMatchObject({ score: 0, feedback: "anna10.txt belongs in billing, but is in repairs." });
  const recorded = JSON.stringify([task.settings, solved, wrong]);
  for (const path of [root, tmpdir()]) expect(recorded).not.toContain(path);
});

test("a config saved with a byte-order mark is read, and one that is not JSON is named as such", async () => {
  const config = JSON.stringify({ mcpServers: { counter } });
  const files = { "clean.json": config, "marked.json": `\uFEFF${config}`, "comma.json": config.replace(/}$/, ",}") };
  const dir = scratch({ ...files, "table.csv": "input,expected\nCount.,2\n" });
  const load = (name: string) => loadTask(join(dir, "table.csv"), { mcp: join(dir, name) });
  expect((await load("marked.json")).settings).toEqual((await load("clean.json")).settings);
  await expect(load("comma.json")).rejects.toThrow("comma.json is not JSON");
});
