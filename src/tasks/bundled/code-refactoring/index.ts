import type { CallTool, Environment } from "../../../agent/task.js";
import { unique } from "../../../base/lists.js";
import type { Random } from "../../../base/random.js";
import { type HostCommand, openShell } from "../../../sandbox/shell.js";
import { type BundledTask, bundle, type Slot } from "../shared/blueprint.js";
import { phrase } from "../shared/draw.js";
import { workspaceTools } from "../shared/file-tools.js";
import { fill, recognise } from "../shared/reading.js";
import { changes, type Goal } from "./changes.js";
import { compile } from "./compile.js";
import { gradeChange } from "./grade.js";
import { drawRepository, filesOf, type Repository } from "./repository.js";

interface Job {
  repository: Repository;
  goal: Goal;
}

function generate(random: Random, { size, template }: Slot): { input: string; data: Job } {
  const { wordings, draw, goal } = changes[template]!;
  const repository = drawRepository(random, size);
  const blanks = { target: repository.target, ...draw(random, repository) };
  const endings = ["Nothing else may behave differently.", "Keep everything else working as it does now."];
  return {
    input: fill(phrase(random, wordings, endings), blanks),
    data: { repository, goal: goal(repository, blanks) },
  };
}

const tsc: HostCommand = async (_args, files) => {
  const { errors } = await compile(files);
  return { output: errors.join("\n") || "No errors.", exitCode: Number(errors.length > 0) };
};

const npx: HostCommand = async ([name, ...args], files) =>
  name === "tsc" ? tsc(args, files) : { output: "Only tsc is installed.", exitCode: 1 };

async function start({ repository, goal }: Job): Promise<Environment> {
  const shell = await openShell(filesOf(repository), { tsc, npx });
  return {
    tools: workspaceTools(shell, "tsc"),
    grade: async () => gradeChange(await shell.files(), repository, goal),
  };
}

async function solve(input: string, call: CallTool): Promise<string> {
  const [change, blanks] = recognise(input, changes);
  const { target } = blanks;
  const hits = (await call("grep", { pattern: `\\b${target}\\b` })).split("\n");
  const filesWith = (pattern: RegExp): string[] =>
    unique(hits.filter((hit) => pattern.test(hit)).map((hit) => hit.split(":")[0]!));

  const [home] = filesWith(/export function/) as [string];
  const definition = await call("read", { path: home });
  const rewrite = change.rewrite(blanks, definition);
  if (rewrite.movesTo) await call("shell", { command: `mv ${home} ${rewrite.movesTo}` });
  if (rewrite.definition) await call("write", { path: home, text: rewrite.definition(definition) });

  for (const path of rewrite.call || rewrite.imports ? filesWith(new RegExp(`import|\\.${target}\\(`)) : []) {
    const old = await call("read", { path });
    const local = new RegExp(`${target} as (\\w+)`).exec(old)?.[1] ?? target;
    const text = old
      .replace(/^import .*/, (line) => rewrite.imports?.(line) ?? line)
      .replace(
        new RegExp(`((?:\\w+\\.)?${local})\\((.*?)\\)`, "g"),
        (whole, callee: string, args: string) => rewrite.call?.(callee, args.split(", "), path) ?? whole,
      );
    if (text !== old) await call("write", { path, text });
  }
  await call("shell", { command: "tsc" });
  return `I changed ${target} as asked, and the project compiles.`;
}

export const codeRefactoring: BundledTask = bundle({
  name: "code-refactoring",
  description: "Make a requested change across a TypeScript repository, and leave its behaviour as it was.",
  version: 1,
  maxTemplates: changes.length,
  instructions:
    "You maintain the TypeScript project in the current folder. Use the tools to look at the code and make the whole change, and check that it compiles. Then reply briefly.",
  limits: (size) =>
    size === "small" ? { maxSteps: 14, maxOutputTokens: 192 } : { maxSteps: 50, maxOutputTokens: 4096 },
  generate,
  start,
  solve,
});
