import { execFile } from "node:child_process";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { root, scratch } from "../support/files.js";
import { emptyJupyter, nbconvert, notebook, readCells } from "./notebooks.js";

test("a packed install names the peers that it lacks, and with them serves notebooks in any folder", async () => {
  const project = scratch({ "package.json": "{}" });
  const env = { ...emptyJupyter(), HARNESS_LAB_CACHE: join(project, "cache") };
  const run = (program: string, ...args: string[]) => promisify(execFile)(program, args, { cwd: project, env });
  const lab = (...args: string[]) => run(join(project, "node_modules/.bin/harness-lab"), ...args);
  const install = (...specs: string[]) => run("npm", "install", "--prefer-offline", "--no-audit", ...specs);
  const packed = await run("npm", "pack", "--ignore-scripts", "--json", root);
  await install(JSON.parse(packed.stdout)[0].filename);

  const cells = [
    `import { figures, spearman } from "harness-lab";\nconst result = spearman([1, 2, 3], [3, 2, 1]);`,
    { source: "result.rho?.length", tags: ["raises-exception"] },
    `figures.gains([{ task: "a", model: "b", gain: { estimate: 0.2, low: 0.1, high: 0.3 } }])`,
  ];
  const path = join(scratch({ "n.ipynb": notebook(...cells) }), "n.ipynb");
  const refusals = await Promise.all(
    [lab("kernel", "install"), lab("notebook", path)].map((one) => one.catch((e) => e)),
  );
  for (const { stderr } of refusals) expect(stderr).toMatch(/^error: .* Run: npm install .*\n$/);
  await install(...refusals[0].stderr.split("npm install ")[1].trim().split(" "));

  expect((await lab("notebook", path)).stdout).toContain("[Figure: ");

  // A damaged snapshot of the compiler costs one slow start, and is built again.
  const folder = join(env.HARNESS_LAB_CACHE, "compiler");
  const sizes = () => readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  const built = () => expect.poll(() => sizes().map((size) => size > 1e6), { timeout: 120_000 }).toEqual([true]);
  await built();
  writeFileSync(join(folder, readdirSync(folder)[0]!), "damaged");
  await lab("kernel", "install");
  await nbconvert(path, env);
  const [, mistyped, chart] = readCells(path).map(({ outputs }) => outputs![0]);
  expect(mistyped).toMatchObject({ evalue: expect.stringContaining("does not exist on type 'number'") });
  expect(chart!.data).toHaveProperty(["image/svg+xml"]);
  await built();
});
