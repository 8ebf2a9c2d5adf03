import { exec } from "node:child_process";
import { chmodSync, cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { transformSync } from "esbuild";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { exportAtif, loadTask, loadTrajectories, openLabels, solveInstance } from "../src/index.js";
import { scaffoldTask } from "../src/tasks/own/scaffold.js";
import { cliPath } from "./support/cli.js";
import { root, scratch } from "./support/files.js";
import { loopbackModel } from "./support/loopback-model.js";

/** These serve until they are stopped, or need Redis or Jupyter. Each has a test of its own. */
const testedElsewhere = /^harness-lab (label|lab|worker|kernel) |--queue|runWorker\(\{.*/;

function blocksOf(page: string, language: string) {
  const blocks = readFileSync(join(root, page), "utf8").matchAll(
    new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"),
  );
  return [...blocks].map(([, code]) => code!);
}

function commandsOf(page: string) {
  return blocksOf(page, "sh")
    .flatMap((code) => code.replaceAll("\\\n", "").split("\n"))
    .map((line) => line.replace(/^npx /, "").replace(/\s+#.*/, ""))
    .filter((line) => line.startsWith("harness-lab ") && !testedElsewhere.test(line));
}

/** Stands in for a rater at the page. */
async function labelSome(source: string, dir?: string) {
  const failed = (await loadTrajectories(source)).filter(({ score }) => score! < 1);
  const rows = failed.map(({ id }) => ({ name: id, modes: "planning" }));
  const sheet = join(scratch({ "sheet.json": JSON.stringify(rows) }), "sheet.json");
  await (await openLabels(source, { dir })).importCsv(sheet, { rater: "ann" });
}

/** A reader's folder, with the files that the examples name. Every model in it is the test's own server. */
async function readersFolder(page: string, baseUrl: string) {
  const toolkit = JSON.stringify(pathToFileURL(join(root, "dist/index.js")));
  const table = (header: string) => [header, ...Array.from({ length: 12 }, (_, n) => `${n} + 1?,${n + 1}`)].join("\n");
  const dir = scratch({
    "node_modules/harness-lab/package.json": '{"type": "module", "main": "index.js"}',
    "node_modules/harness-lab/index.js": `export * from ${toolkit};
      import { model as named } from ${toolkit};
      export const model = (name, options) => named(name, { price: { input: 0.01, output: 0.01 }, ...options, baseUrl: "${baseUrl}" });`,
    "bin/harness-lab": `#!/bin/sh\nexec "${process.execPath}" "${cliPath}" "$@"`,
    "bin/my-agent": "#!/bin/sh",
    "quiz.csv": table("Frage,Antwort"),
    "questions.csv": table("input,expected"),
  });
  for (const program of ["harness-lab", "my-agent"]) chmodSync(join(dir, "bin", program), 0o755);
  for (const shipped of ["examples", "node_modules/zod"]) symlinkSync(join(root, shipped), join(dir, shipped));
  const copy = (from: string, to = from) => cpSync(join(root, from), join(dir, to), { recursive: true });
  copy("data");
  copy("notebooks");
  copy("data/study", "my-copy");
  copy("data/runs/budget-approval/harness", "harness");
  if (
    !blocksOf(page, "ts").join().includes('dir: "runs/budget"') &&
    !commandsOf(page).join().includes("--out runs/budget")
  )
    copy("data/runs/budget-approval", "runs/budget");
  if (page === "docs/labeling.md") await labelSome(join(dir, "runs/budget"));

  const task = await loadTask(await scaffoldTask(join(dir, "my-task.ts")));
  const solved = await Promise.all(task.instances.map((instance) => solveInstance(task, instance)));
  const usage = { inputTokens: 900, outputTokens: 50, costUsd: 0.5 };
  const logs = solved.map((log, index) => ({
    ...log,
    model: "gpt-4o",
    usage,
    seconds: 3,
    score: Number(index % 9 > 0),
  }));
  for (const folder of ["logs", "frontier", "small"]) await exportAtif(logs, join(dir, folder));
  writeFileSync(
    join(dir, "logs/more.jsonl.gz"),
    gzipSync(`${JSON.stringify({ ...logs[1], id: "more", harnessLab: 1 })}\n`),
  );
  if (page === "docs/labeling.md") await labelSome(join(dir, "logs"), join(dir, "labels"));
  return dir;
}

const pages = globSync(["README.md", "docs/*.md"], { cwd: root });

test.each(pages.filter((page) => commandsOf(page).length > 0))("the commands in %s run", async (page) => {
  const { baseUrl } = await loopbackModel(() => "Done.");
  const cwd = await readersFolder(page, baseUrl);
  const env = { ...process.env, PATH: join(cwd, "bin") + delimiter + process.env.PATH };
  for (const command of commandsOf(page)) {
    const bare = command.replace(/ --base-url \S+/, "");
    const served = bare.includes("--model ") ? `${bare} --base-url ${baseUrl}` : bare;
    await expect(promisify(exec)(served, { cwd, env })).resolves.toBeDefined();
  }
});

test.each(pages.filter((page) => blocksOf(page, "ts").length > 0))("the TypeScript in %s runs", async (page) => {
  const cwd = await readersFolder(page, (await loopbackModel(() => "Done.")).baseUrl);
  await scaffoldTask(cwd);
  const code = blocksOf(page, "ts").filter((block) => !testedElsewhere.test(block));
  const program = `${code.join("\n")}\nconsole.log("The page has run.");\nprocess.exit();`;
  writeFileSync(join(cwd, "page.mjs"), transformSync(program, { loader: "ts" }).code);
  const env = { ...process.env, PATH: join(cwd, "bin") + delimiter + process.env.PATH };
  expect((await promisify(exec)(`"${process.execPath}" page.mjs`, { cwd, env })).stdout).toMatch(
    /The page has run.\n$/,
  );
});
