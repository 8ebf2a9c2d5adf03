import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { loopbackModel } from "../support/loopback-model.js";
import { type Kernel, ourKernel, startKernel, textOf } from "./client.js";

const folder = mkdtempSync(join(tmpdir(), "harness-lab-test-"));
let kernel: Kernel;

beforeAll(async () => {
  kernel = await startKernel(ourKernel, folder);
}, 60_000);

afterAll(async () => {
  await kernel.stop();
  rmSync(folder, { recursive: true });
});

const run = async (code: string) => textOf((await kernel.execute(code)).outputs);

function write(files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

describe("cells", () => {
  test("share variables with closures, shorthand and destructuring, and can declare them again", async () => {
    await run("let n = 1; const pair = { a: 2 }; function read() { return n; } class Box { size = 3 }");
    expect(await run("n = 5; const { a: b } = pair; ({ n, b, read: read(), box: new Box().size })")).toBe(
      "{ n: 5, b: 2, read: 5, box: 3 }",
    );
    expect(await run(`const n = "text"; [n.length, [2, 1].toSorted()]`)).toBe("[ 4, [ 1, 2 ] ]");
    expect(await run("Map.groupBy([1, 2, 3], (n) => n % 2).values().map((own) => own.length).toArray()")).toBe(
      "[ 2, 1 ]",
    );
  });

  test("a type error runs nothing and marks its place", async () => {
    expect(await run(`console.log("ran");\nconst word: string = [1].at(0);`)).toMatch(
      /^TypeScript: .*cell \[\d+\], line 2:\n {4}const word.*\n {10}\^{4}$/s,
    );
  });

  test("a rerun that fails keeps the value from before", async () => {
    await run("const paid = 7;");
    await run(`const paid = await Promise.reject<number>(new Error("down"));`);
    expect(await run("paid")).toBe("7");
  });

  test("an error names its line, whatever the compiler adds or removes above it", async () => {
    const above = ["interface I {\n a: 1\n}", "", "// note", "enum E { a }", "await 1;", "for (const _ of [1]) {}"];
    const faults = ["JSON.parse('{');", `await (await import("node:fs/promises")).readFile("absent");`];
    const property = fc.property(fc.shuffledSubarray(above), fc.constantFrom(...faults), async (lines, fault) => {
      const code = [...lines, fault].join("\n");
      expect(await run(`${code}\n0`)).toContain(`line ${code.split("\n").length}:\n    ${fault}`);
    });
    await fc.assert(property, { seed: 1, numRuns: 10 });
  });

  test("a stray rejection is reported and the kernel lives", async () => {
    expect(await run(`void Promise.reject(new Error("stray"))`)).toContain("Uncaught Error: stray");
  });

  test("the cells waiting behind a failure are not run", async () => {
    const cells = await Promise.all([kernel.execute("throw 1"), kernel.execute("2")]);
    expect(cells.map(({ reply }) => reply.status)).toEqual(["error", "aborted"]);
  });
});

describe("imports", () => {
  test("the toolkit is there in any folder, and its types last from cell to cell", async () => {
    await run(`import { spearman, type Task } from "harness-lab"; const result = spearman([1, 2, 3], [3, 2, 1]);`);
    expect(await run("result.rho")).toBe("-1");
    expect(await run("result.rho.length")).toContain("does not exist on type 'number'");
    expect(await run(`import { sperman } from "harness-lab"`)).toContain("Did you mean 'spearman'");
  });

  test("a type from one of the toolkit's own packages lasts too", async () => {
    await run(`import { toDataFrame } from "harness-lab"; const frame = () => toDataFrame([]);`);
    expect(await run("(await frame()).shape.wide")).toContain("does not exist on type 'number[]'");
  });

  test("packages added later load with their types, by `exports` and with top-level await", async () => {
    const cell = `import { late } from "esm"; import old, { made } from "cjs"; [late, made, old.made]`;
    expect(await run(cell)).toContain("Cannot find module 'esm'. Install it");
    write({
      "node_modules/esm/package.json": `{ "type": "module", "exports": { "import": "./lib/a.js" } }`,
      "node_modules/esm/lib/a.js": "export const late = await 1;",
      "node_modules/esm/lib/a.d.ts": "export const late: number;",
      "node_modules/cjs/index.js": `module.exports["ma" + "de"] = 2;`,
    });
    expect(await run(cell)).toBe("[ 1, 2, 2 ]");
    expect(await run("late.length")).toContain("does not exist on type 'number'");
    write({ "node_modules/esm/lib/a.d.ts": "export const late: boolean;" });
    expect(await run("late.length")).toContain("does not exist on type 'boolean'");
  });

  test("local files load again after an edit, also one that another imports", async () => {
    write({
      "lib/outer.ts": `export * from "./inner.js";\nimport { UserError } from "harness-lab";\nexport function fail() { throw new UserError("no"); }`,
      "lib/inner.ts": "export const value = await Promise.resolve(1);",
      "plain.mjs": "export default 2;",
      "data.json": `{ "three": 3 }`,
    });
    const cell = `import { value, fail } from "./lib/outer.ts"; import two from "./plain.mjs"; import data from "./data.json";`;
    expect(await run(`${cell} [value, two, data.three]`)).toBe("[ 1, 2, 3 ]");
    write({ "lib/inner.ts": `export const value = "edited";`, "data.json": `{ "four": 4 }` });
    expect(await run(`${cell} [value.length, data.four]`)).toBe("[ 6, 4 ]");
    expect(await run("fail()")).toMatch(/at lib\/outer.ts, line 3:.*at cell \[\d+\], line 1:/s);
  });
});

describe("outputs", () => {
  test("10,000 printed lines all arrive, in few messages", async () => {
    const { outputs } = await kernel.execute("for (let line = 0; line < 10_000; line++) console.log(line);");
    expect(textOf(outputs)).toBe(Array.from({ length: 10_000 }, (_, line) => `${line}\n`).join(""));
    expect(outputs.length).toBeLessThan(1000);
  });

  test("a display that takes time keeps its place and all its forms", async () => {
    const { outputs } = await kernel.execute(`import { display } from "harness-lab";
      const forms = { "image/svg+xml": "<svg/>", "text/plain": "chart" };
      display({ [Symbol.for("Jupyter.display")]: () => new Promise((done) => setTimeout(done, 20, forms)) });
      console.log("after");
      display.html("<iframe></iframe>");
      1`);
    expect(outputs.map(({ content }) => content.data ?? content.text)).toEqual([
      { "image/svg+xml": "<svg/>", "text/plain": "chart" },
      "after\n",
      { "text/html": "<iframe></iframe>", "text/plain": "[HTML]" },
      { "text/plain": "1" },
    ]);
  });

  test("a task, a trajectory and a filtered list of them show themselves", async () => {
    await run(`import { solveInstance, tasks } from "harness-lab";
      const task = tasks.budgetApproval(); const solved = await solveInstance(task, task.instances[0]);`);
    expect(await run("task")).toMatch(/^Task budget-approval\n.*budget-approval-005 [^\n]*$/s);
    expect(await run("({ ...solved })")).toMatch(/^Trajectory .*→ find_manager/s);
    expect(await run("[solved, solved].filter(({ score }) => score)")).toMatch(/^2 trajectories\n/);
  });

  test("a form that is not JSON fails its cell, and the kernel lives", async () => {
    const cell = `import { display } from "harness-lab"; display.bundle({ "application/json": { big: 1n } })`;
    expect(await run(cell)).toMatch(/^TypeError: .*BigInt/);
  });

  test("completion and inspection count positions in code points", async () => {
    const code = `import * as lab from "harness-lab"; "🙂🙂"; lab.spearm`;
    const cursor_pos = [...code].length;
    const { reply } = await kernel.request("complete_request", { code, cursor_pos });
    expect(reply).toMatchObject({ matches: ["spearman"], cursor_start: cursor_pos - 6 });
    const inspected = await kernel.request("inspect_request", { code: `${code}an`, cursor_pos });
    expect(inspected.reply.data!["text/plain"]).toMatch(/spearman\(.*rank/is);
    const builtIn = await kernel.request("inspect_request", { code: "parseInt", cursor_pos: 8 });
    expect(builtIn.reply.data!["text/plain"]).toContain("Converts a string to an integer");
  });
});

describe("an interrupt", () => {
  test.each([
    "while (true) {}",
    "await new Promise((done) => setTimeout(done, 1)); for (;;);",
    "await new Promise(() => {})",
    "while (true) try { await new Promise((done) => setTimeout(done, 5)); ticks++; } catch {}",
    `/(a+)+$/.test("a".repeat(60) + "b")`,
  ])("ends %s and keeps the variables", async (endless) => {
    const cell = kernel.execute(`let ticks = 0; const kept = 4; console.log("started"); ${endless}`);
    await expect.poll(() => textOf(cell.outputs), { timeout: 30_000 }).toBe("started\n");
    await kernel.request("interrupt_request");
    expect((await cell).reply).toMatchObject({ status: "error", ename: "Interrupted" });
    const later = "const seen = ticks; await new Promise((done) => setTimeout(done, 30)); [ticks - seen, kept]";
    expect(await run(later)).toBe("[ 0, 4 ]");
  });

  test("stops an evaluation's spending, and the rerun pays for nothing twice", async () => {
    let slow = true;
    const { baseUrl, requests } = await loopbackModel(async () => {
      await setTimeout(slow ? 150 : 0);
      return "4";
    });
    const rows = Array.from({ length: 30 }, (_, row) => JSON.stringify({ input: `question ${row}`, expected: "4" }));
    write({ "rows.jsonl": rows.join("\n") });
    const code = `import { evaluate, loadTask, model } from "harness-lab";
      const slow = model("slow", { baseUrl: "${baseUrl}" });
      (await evaluate({ task: await loadTask("rows.jsonl"), model: slow, dir: "run", concurrency: 1 })).score`;
    const cell = kernel.execute(code);
    await expect.poll(() => requests.length, { timeout: 30_000 }).toBeGreaterThan(3);
    await kernel.request("interrupt_request");
    const { reply, outputs } = await cell;
    expect(reply.ename).toBe("Interrupted");
    expect(outputs.map(({ type }) => type).join()).toMatch(/^display_data(,update_display_data)+,error$/);
    expect(new Set(outputs.slice(0, -1).map(({ content }) => content.transient!.display_id)).size).toBe(1);

    const paid = requests.length;
    await setTimeout(400);
    expect(requests.length).toBe(paid);
    slow = false;
    expect(await run(code)).toMatch(/1$/);
    // Only the call that was under way is asked again.
    expect(requests.length).toBeLessThanOrEqual(31);
  });
});

test("a request signed with another key is not run", async () => {
  await run("let touched = false;");
  void kernel.request("execute_request", { code: "touched = true" }, "another key");
  expect(await run("touched")).toBe("false");
});

test("shutdown ends the process, even in the middle of a cell", async () => {
  const cell = kernel.execute(`setInterval(() => {}, 1000); console.log("started"); while (true) {}`);
  await expect.poll(() => textOf(cell.outputs), { timeout: 30_000 }).toBe("started\n");
  await kernel.request("shutdown_request", { restart: false });
  expect(await kernel.exited).toEqual([0, null]);
});
