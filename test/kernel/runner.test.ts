import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.js";
import { root, scratch } from "../support/files.js";
import { notebook, readCells } from "./notebooks.js";

const parameters = {
  tags: ["parameters"],
  source: `const live = true; const label = "a"; const size: "small" | "full" = "small";`,
};

test("a run takes parameters, works in the notebook's folder, and a rerun in place changes no byte", async () => {
  const original = notebook(
    { type: "markdown", source: "# Title\nProse" },
    parameters,
    `import { readFileSync } from "node:fs";\nsetInterval(() => {}, 1000);\n[live, label, size, readFileSync("a.txt", "utf8")]`,
    "for (let line = 0; line < 10_000; line++) console.log(line);",
    { source: `throw new Error("expected")`, tags: ["raises-exception"] },
    { source: "process.exit(3)", tags: ["skip-execution"] },
  );
  const cwd = scratch({ "sub/n.ipynb": original, "sub/a.txt": "beside" });
  const settings = ["--set", "live=False", "--set", "label=007", "--set", "size=full"];
  const { code, stdout } = await cli(["notebook", "sub/n.ipynb", "--out", "sub/out.ipynb", ...settings], { cwd });
  expect(code).toBe(0);
  expect(stdout).toContain("# Title\n\n[ false, '007', 'full', 'beside' ]");
  expect(readFileSync(join(cwd, "sub/n.ipynb"), "utf8")).toBe(original);

  const out = join(cwd, "sub/out.ipynb");
  const cells = readCells(out);
  expect(cells[2]!.metadata.tags).toEqual(["injected-parameters"]);
  expect(cells[4]!.outputs![0]!.text).toEqual(Array.from({ length: 10_000 }, (_, line) => `${line}\n`));
  const written = readFileSync(out, "utf8");
  for (const path of [cwd, root]) expect(written).not.toContain(path);
  expect((await cli(["notebook", out, "--in-place", ...settings])).code).toBe(0);
  expect(readFileSync(out, "utf8")).toBe(written);
});

test("the environment sets a parameter where it is first declared, and --set wins over it", async () => {
  const cwd = scratch({ "n.ipynb": notebook(parameters, "[live, label, size]", `const label = "own"; label`) });
  const settings = { live: "false", label: "007", size: "wrong", lve: "1" };
  const env = Object.fromEntries(Object.entries(settings).map(([name, text]) => [`HARNESS_LAB_SET_${name}`, text]));
  const { stdout, stderr } = await cli(["notebook", "n.ipynb", "--set", "size=full"], { cwd, env });
  expect(stdout).toContain("let live: boolean = false; // from HARNESS_LAB_SET_live\n");
  expect(stdout).toContain("[ false, '007', 'full' ]\n\n'own'");
  expect(stderr).toBe(`warning: HARNESS_LAB_SET_lve had no effect, since no cell declared "lve".\n`);
});

test("a failing cell stops the run, and is saved to --out but never over the user's file", async () => {
  const original = notebook(`const a = 1;\nthrow new RangeError("too far");`, `console.log("later")`);
  const cwd = scratch({ "n.ipynb": original });
  const { code, stdout, stderr } = await cli(["notebook", "n.ipynb", "--out", "./n.ipynb"], { cwd });
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toContain("at cell [1], line 2");
  expect(stderr).toContain("error: Cell [1] of n.ipynb failed. RangeError: too far\n");
  expect(readFileSync(join(cwd, "n.ipynb"), "utf8")).toBe(original);

  await cli(["notebook", "n.ipynb", "--out", "out.ipynb"], { cwd });
  expect(readCells(join(cwd, "out.ipynb"))).toMatchObject([{ outputs: [{ output_type: "error" }] }, { outputs: [] }]);
});

test("an edit made while the notebook runs is not overwritten", async () => {
  const cwd = scratch({ "n.ipynb": notebook(`require("node:fs").writeFileSync("n.ipynb", "edited")`) });
  const { code, stderr } = await cli(["notebook", "n.ipynb", "--in-place"], { cwd });
  expect([code, readFileSync(join(cwd, "n.ipynb"), "utf8")]).toEqual([1, "edited"]);
  expect(stderr).toContain(readdirSync(cwd).find((name) => name.includes(".run-")));
});

test.each([
  [["absent.ipynb"], "no notebook at absent.ipynb"],
  [["text.ipynb"], "not JSON"],
  [["newer.ipynb"], "only format 4"],
  [["python.ipynb"], "is a python notebook"],
  [["n.ipynb", "--out", "data.csv"], "ends in .ipynb"],
  [["n.ipynb", "--set", "lve=false"], 'no parameter "lve". Use: live, label, size.'],
  [["n.ipynb", "--set", "live=no"], "not assignable to type 'boolean'"],
])("bad input %j gets a message that names the cause", async (args, message) => {
  const cwd = scratch({
    "n.ipynb": notebook(parameters),
    "text.ipynb": "hello",
    "newer.ipynb": notebook().replace('"nbformat":4', '"nbformat":5'),
    "python.ipynb": notebook().replace('"language":"typescript"', '"language":"python"'),
  });
  const { code, stderr } = await cli(["notebook", ...args], { cwd });
  expect(code).toBe(1);
  expect(stderr.trimEnd().split("\n").at(-1)).toContain(message);
});

test("without Jupyter, lab still registers the kernel and says how to get Jupyter", async () => {
  const dir = scratch();
  const { code, stderr } = await cli(["lab"], { env: { PATH: dir, JUPYTER_DATA_DIR: dir } });
  expect(code).toBe(1);
  expect(stderr).toContain("install jupyterlab");
  const { argv } = JSON.parse(readFileSync(join(dir, "kernels/harness-lab/kernel.json"), "utf8"));
  expect(argv.slice(0, 2).map(existsSync)).toEqual([true, true]);
});

test("a cell that awaits a bracketed value may declare types that it has not imported", async () => {
  const cell = `const find = (dir: string) => report(dir);\nconst two = await (true ? 2 : 3);\ntwo`;
  const cwd = scratch({ "n.ipynb": notebook(`import { report } from "harness-lab";`, cell) });
  expect(await cli(["notebook", "n.ipynb"], { cwd })).toMatchObject({ code: 0, stdout: expect.stringContaining("2") });
});
