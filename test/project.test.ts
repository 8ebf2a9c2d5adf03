import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { limits } from "../src/base/limits.js";
import { componentReference } from "../src/search/proposers/dossier.js";
import { cli } from "./support/cli.js";
import { root, scratch } from "./support/files.js";

const read = (path: string) => readFileSync(join(root, path), "utf8");
const manual = globSync(["README.md", "docs/*.md"], { cwd: root });

test("a folder of src imports only from the rows below its own in docs/architecture.md", () => {
  const rows = new Map(
    [...read("docs/architecture.md").matchAll(/^\| (\d) \| (.*?) \|/gm)].flatMap(([, row, folders]) =>
      folders!.match(/[a-z]+(?=\/|\.ts)/g)!.map((folder) => [folder, Number(row)] as const),
    ),
  );
  const folderOf = (path: string) => /^[a-z]+/.exec(relative(join(root, "src"), path))![0];
  const upward = globSync("src/**/*.{ts,tsx}", { cwd: root, absolute: true }).flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)]
      .map(([, path]) => [folderOf(file), folderOf(resolve(dirname(file), path!))] as const)
      .filter(([from, to]) => from !== to && !(rows.get(to)! < rows.get(from)!))
      .map(([, to]) => `${relative(root, file)} imports ${to}`),
  );
  expect(upward).toEqual(["src/tasks/own/module.ts imports index"]);
});

test("docs/components.md is the reference that proposers read (npm run docs writes it)", () => {
  expect(read("docs/components.md")).toBe(componentReference());
});

test("docs/api.md lists what the package exports, and nothing else", async () => {
  const listed = [...read("docs/api.md").matchAll(/^\| (`.*?) \|/gm)].flatMap(([, names]) => names!.match(/\w+/g)!);
  expect(listed.sort()).toEqual(Object.keys(await import("../src/index.js")).sort());
});

test("docs/limits.md states every limit", () => {
  for (const limit of Object.values(limits)) expect(read("docs/limits.md")).toContain(limit.toLocaleString("en"));
});

test("the manual's links lead somewhere", () => {
  const broken = manual.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g)]
      .filter(([, target]) => !existsSync(join(root, dirname(page), target!)))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
});

test("the manual's TypeScript examples type-check against the built package", () => {
  const modules = manual.map((page) => [
    page.replace("/", "-").replace(".md", ".mts"),
    [...read(page).matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code).join("\n"),
  ]);
  const compilerOptions = {
    ...{ strict: true, noEmit: true, skipLibCheck: true, module: "nodenext", target: "esnext" },
    ...{ types: ["node"], typeRoots: [join(root, "node_modules/@types")] },
    paths: { "harness-lab": [join(root, "dist/index.d.ts")], zod: [join(root, "node_modules/zod/index.d.ts")] },
  };
  const dir = scratch({ ...Object.fromEntries(modules), "tsconfig.json": JSON.stringify({ compilerOptions }) });
  const compiler = join(root, "node_modules/typescript/bin/tsc");
  expect(spawnSync(process.execPath, [compiler], { cwd: dir, encoding: "utf8" })).toMatchObject({
    stdout: "",
    status: 0,
  });
});

test("each command's help is a sentence", async () => {
  const { stdout } = await cli(["--help"]);
  const descriptions = stdout
    .split("Commands:\n")[1]!
    .split(/\n(?= {2}\S)/)
    .filter((entry) => !entry.trimStart().startsWith("help "))
    .map((entry) =>
      entry
        .trim()
        .split(/\s{2,}/)
        .slice(1)
        .join(" "),
    );
  expect(descriptions.length).toBeGreaterThan(20);
  expect(descriptions.filter((text) => !/^[A-Z].*\.$/.test(text))).toEqual([]);
});
