// Times each command and notebook on a usual input and on ten times that, against an instant scripted model.
// Usage: interfaces.ts [words that a row's name must hold]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { solveInstance, tasks } from "../dist/index.js";
import { startModel } from "./loopback/setup.js";
import { loadText, temporaryFolder } from "./support.js";

const root = join(import.meta.dirname, "..");
const served = `--model scripted --base-url ${await startModel(0)} --price 0.001,0.001`;
const shipped = { search: "data/runs/budget-approval", grid: "data/runs/context-grid" };

/** Each row may read what an earlier one wrote. `label` is timed until it prints its address. */
function commandsAt(scale: number): Record<string, string> {
  const task = `--task budget-approval --templates 3 --instances ${100 * scale}`;
  return {
    summary: "summary logs.jsonl",
    diversity: "diversity logs.jsonl",
    workflows: "workflows logs.jsonl",
    compare: "compare logs.jsonl",
    assess: "assess logs.jsonl",
    failures: "failures logs.jsonl",
    export: "export logs.jsonl --out atif",
    "break-even": "break-even --search-usd 60 --frontier logs.jsonl --small 0.001",
    correlate: "correlate table.csv x y",
    label: "label logs.jsonl --no-open",
    "labels import": "labels import logs.jsonl --from labels.csv",
    "labels agreement": "labels agreement logs.jsonl",
    "labels prevalence": "labels prevalence logs.jsonl",
    "labels export": "labels export logs.jsonl",
    "labels judge": `labels judge logs.jsonl ${served} --limit ${20 * scale}`,
    claims: "claims --data published",
    "tasks --check": `tasks --check ${task} --size small`,
    evaluate: `evaluate ${task} ${served} --out evaluation`,
    ablate: `ablate ${task} ${served} --dials context.strategy=T1,T4\tcontext.window=4000,2000 --out ${shipped.grid}`,
    optimize: `optimize ${task} ${served} --out ${shipped.search}`,
    report: `report ${shipped.search}`,
    verify: `verify ${shipped.search}`,
    figures: `figures ${shipped.search}`,
    pack: "pack evaluation",
    "logs.ipynb": "notebook notebooks/logs.ipynb --set folder=../logs.jsonl",
    "adapt.ipynb": "notebook notebooks/adapt.ipynb --set live=false",
    "ablation.ipynb": "notebook notebooks/ablation.ipynb",
  };
}

/** Their input is fixed. */
const fixed = {
  "--help": "--help",
  init: "init",
  "sample-size": "sample-size 0.05",
  "kernel install": "kernel install --prefix jupyter",
  "replicate (the plan)": `replicate ${served}`,
  "study.ipynb": "notebook notebooks/study.ipynb",
  "audit.ipynb": "notebook notebooks/audit.ipynb",
  "labels.ipynb": "notebook notebooks/labels.ipynb",
  "small-models.ipynb": "notebook notebooks/small-models.ipynb",
};

function folderWith(...copied: string[]): string {
  const dir = temporaryFolder();
  for (const path of ["notebooks", "examples", ...copied])
    cpSync(join(root, path), join(dir, path), { recursive: true });
  return dir;
}

async function inputsAt(scale: number): Promise<string> {
  const dir = folderWith();
  const write = (name: string, lines: string[]): void => writeFileSync(join(dir, name), lines.join("\n"));
  const task = tasks.budgetApproval({ size: "full", templates: 20, instances: 500 * scale, seed: 11 });
  const solved = await Promise.all(task.instances.map((instance) => solveInstance(task, instance)));
  const logs = solved.flatMap((log, index) =>
    ["large", "small"].map((model, weaker) => ({
      ...{ ...log, harnessLab: 1, id: `${model}-${index}`, model, steps: log.steps.slice(0, weaker ? -2 : undefined) },
      ...{ score: Number(index % 5 > weaker), usage: { inputTokens: 9000, outputTokens: 500, costUsd: 0.2 } },
    })),
  );
  write(
    "logs.jsonl",
    logs.map((log) => JSON.stringify(log)),
  );
  write("table.csv", ["x,y", ...logs.map(({ steps }, index) => `${steps.length},${index % 97}`)]);
  const failed = logs.filter(({ score }) => score === 0);
  write("labels.csv", [
    "name,rater,modes",
    ...failed.flatMap(({ id }) => [`${id},ann,planning`, `${id},bo,knowledge`]),
  ]);

  cpSync(join(root, "data/study"), join(dir, "published"), { recursive: true });
  const [header, ...trials] = readFileSync(join(root, "data/study/trials.csv"), "utf8").trim().split("\n");
  const again = (round: number): string[] =>
    trials.map((row) => row.replace(/,(\d),/, (_, trial) => `,${Number(trial) + 3 * round},`));
  write("published/trials.csv", [header!, ...Array.from({ length: scale }, (_, round) => again(round)).flat()]);
  return dir;
}

async function seconds(command: string, cwd: string): Promise<number> {
  const started = performance.now();
  const child = spawn(process.execPath, [join(root, "dist/cli/main.js"), ...command.split(" ")], { cwd });
  let complaint = "";
  child.stderr.on("data", (text) => (complaint = String(text)));
  child.stdout.on("data", () => command.startsWith("label ") && child.kill());
  const [code] = await once(child, "close");
  if (!code) return (performance.now() - started) / 1000;
  console.error(`${command} failed: ${complaint}`);
  process.exitCode = 1;
  return Number.NaN;
}

const wanted = (name: string): boolean =>
  process.argv.length < 3 || process.argv.slice(2).some((word) => name.includes(word));
const show = (name: string, ...cells: string[]): void =>
  console.log(name.padEnd(22) + cells.map((cell) => cell.padStart(10)).join(""));

console.log(`Seconds, once each, at a ${loadText()}. The usual input is 1,000 logs, or 100 instances.`);
show("", "usual", "ten times", "growth");
const [usual, large] = [await inputsAt(1), await inputsAt(10)];
for (const name of Object.keys(commandsAt(1)).filter(wanted)) {
  const [a, b] = [await seconds(commandsAt(1)[name]!, usual), await seconds(commandsAt(10)[name]!, large)];
  show(name, a.toFixed(1), b.toFixed(1), `${(b / a).toFixed(1)}×`);
}
const checkout = folderWith("data");
for (const [name, command] of Object.entries(fixed)) {
  if (wanted(name)) show(name, (await seconds(command, checkout)).toFixed(1));
}
process.exit();
