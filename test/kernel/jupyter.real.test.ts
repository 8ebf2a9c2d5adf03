import { execFile } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { cachePath } from "../../src/base/cache.js";
import { cli } from "../support/cli.js";
import { root, scratch } from "../support/files.js";
import { committedNotebooks, jupyterWithKernel, nbconvert, notebook, python, readCells } from "./notebooks.js";

const run = promisify(execFile);

test("jupyter_kernel_test passes", async () => {
  const script = join(import.meta.dirname, "conformance.py");
  const { stderr } = await run(python, [script], { cwd: scratch(), env: await jupyterWithKernel() });
  // Those that are skipped test IPython's pager and history.
  expect(stderr).toMatch(/Ran 12 tests.*\n+OK \(skipped=\d\)/);
});

test("our runner writes a valid file, and nbconvert gives the same outputs, 10,000 lines among them", async () => {
  const cells = [
    "for (let line = 0; line < 10_000; line++) console.log(line);",
    `import { DataFrame } from "danfojs-node";\nconst frame = new DataFrame({ name: ["<b>", "c"], cost: [0.07125, 2] });\nframe`,
    `frame.column("cost")`,
    { source: "const live = true;", tags: ["parameters"] },
    "live",
  ];
  const path = join(scratch({ "n.ipynb": notebook(...cells) }), "n.ipynb");
  const env = { ...(await jupyterWithKernel()), HARNESS_LAB_SET_live: "false" };
  expect((await cli(["notebook", path, "--in-place"], { env })).code).toBe(0);
  const validate = "import json, nbformat, sys; nbformat.validate(json.load(open(sys.argv[1], 'rb')))";
  await run(python, ["-W", "error", "-c", validate, path]);
  const ours = readCells(path).map(({ outputs }) => outputs!);
  await nbconvert(path, env);
  const [printed, ...rest] = readCells(path).map(({ outputs }) => outputs!);

  expect(printed!.flatMap(({ text }) => text)).toEqual(Array.from({ length: 10_000 }, (_, line) => `${line}\n`));
  expect(rest).toEqual(ours.slice(1));
  const [frame, series, , live] = rest.map(([output]) => output!.data);
  expect(frame!["text/html"]!.join("")).toMatch(/<table>.*&#60;b&#62;.*0\.07125/);
  expect(series!["text/plain"]).toEqual(["      cost\n", "0  0.07125\n", "1  2.00000"]);
  expect(live!["text/plain"]).toEqual(["false"]);
});

/** Notebooks write beside their folder, so each run gets a copy of the project, without builds and earlier runs. */
function copyOf(name: string) {
  const dir = scratch();
  const filter = (path: string) => !/^(\.|(node_modules|dist|src|runs|notebooks.runs)$)/.test(relative(root, path));
  cpSync(root, dir, { recursive: true, filter });
  return join(dir, "notebooks", name);
}

test.each(committedNotebooks)("notebooks/%s runs under our runner and nbconvert, with no model", async (name) => {
  const [ours, theirs] = [copyOf(name), copyOf(name)];
  // With a file where its folder should be, the embedded model can be neither found nor downloaded.
  const cache = scratch({ models: "" });
  symlinkSync(cachePath("compiler"), join(cache, "compiler"));
  const env = { ...(await jupyterWithKernel()), HARNESS_LAB_CACHE: cache };
  const parameters = readCells(ours).find(({ metadata }) => metadata.tags?.includes("parameters"));
  const isLive = /\b(const|let) live\b/.test(parameters?.source.join("") ?? "");

  const [{ code, stderr }] = await Promise.all([
    cli(["notebook", ours, "--in-place", ...(isLive ? ["--set", "live=false"] : [])], { env }),
    nbconvert(theirs, { ...env, ...(isLive && { HARNESS_LAB_SET_live: "false" }) }),
  ]);
  expect(code, stderr).toBe(0);
  const results = (path: string) => readFileSync(path, "utf8").match(/"execute_result"/g)!.length;
  expect(results(theirs)).toBe(results(ours));
});
