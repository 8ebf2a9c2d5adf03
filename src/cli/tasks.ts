import { type Command, Option } from "commander";
import type { Task } from "../agent/task.js";
import { UserError } from "../base/errors.js";
import { present } from "../base/view.js";
import type { TaskCheck } from "../runs/check.js";
import type { LoadTaskOptions } from "../tasks/load.js";
import { countOption, jsonOption, numberOption, priceOption } from "./options.js";
import { print } from "./output.js";

/** A run's `--seed` draws its split and samples, so the instances have a seed of their own. */
export interface TaskFlags extends Omit<LoadTaskOptions, "seed"> {
  task: string;
  taskSeed?: number;
}

export function addShapingOptions(command: Command): Command {
  const matches = ["auto", "exact", "number", "choice", "pattern"];
  return command
    .option("--instances <n>", "how many instances to make, or to sample from your own", countOption)
    .option("--task-seed <n>", "the seed that makes or samples them (default: 0)", numberOption)
    .addOption(new Option("--size <size>", "a bundled task's size").choices(["small", "full"]))
    .option("--templates <n>", "how many variants of its workflow a bundled task has", countOption)
    .option("--max-steps <n>", "model turns allowed in an episode", countOption)
    .option("--max-output-tokens <n>", "tokens allowed in one reply", countOption)
    .optionsGroup("For a table:")
    .option("--input-column <name>", "the column of questions")
    .option("--expected-column <name>", "the column of answers")
    .option("--split-column <name>", "the column that says train, validation or test")
    .option("--instructions <text>", "the generic harness's system prompt")
    .option("--mcp <file>", "a JSON file of MCP servers, whose tools the agent gets")
    .addOption(new Option("--grade <match>", "how a reply is compared with the answer").choices(matches))
    .option("--extract <pattern>", "a pattern whose first group picks the answer out of a reply")
    .option("--grade-command <line>", "grade with this command, which gets the episode as JSON on its input")
    .option("--judge <model>", "grade with this model")
    .option("--rubric <text>", "what the judge counts as correct")
    .option("--judge-base-url <url>", "the judge's endpoint")
    .option("--judge-api-key-env <name>", "the variable that holds the judge's key")
    .option("--judge-price <in,out>", "the judge's dollars per million tokens", priceOption)
    .optionsGroup("Options:");
}

/** Adds `--task` and the flags that shape it. `taskFrom` reads them. */
export function addTaskOptions(command: Command): Command {
  return addShapingOptions(command.requiredOption("--task <task>", "a bundled task's name, a module or a table"));
}

export async function taskFrom(flags: TaskFlags): Promise<Task> {
  const { loadTask } = await import("../tasks/load.js");
  return loadTask(flags.task, { ...flags, seed: flags.taskSeed });
}

interface CheckFlags extends Partial<TaskFlags> {
  check?: boolean;
  json?: boolean;
}

async function listTasks(flags: CheckFlags): Promise<void> {
  const { bundledTasks } = await import("../tasks/bundled/index.js");
  const rows = Object.entries(bundledTasks).map(([name, { description, maxTemplates }]) => ({
    name,
    maxTemplates,
    description,
  }));
  const columns = [{ key: "name" }, { key: "maxTemplates", label: "templates" }, { key: "description" }];
  print(
    present(rows, () => [{ table: { columns, rows } }]),
    flags,
  );
}

/** Without names, checks every bundled task, and goes on past one that needs a program which is absent. */
async function checkTasks(names: string[], flags: CheckFlags): Promise<void> {
  const { bundledTasks } = await import("../tasks/bundled/index.js");
  const { checkTask, checksView } = await import("../runs/check.js");
  const checks: TaskCheck[] = [];
  for (const name of names.length ? names : Object.keys(bundledTasks)) {
    const bothSizes = Object.hasOwn(bundledTasks, name) && !flags.size;
    for (const size of bothSizes ? (["small", "full"] as const) : [flags.size]) {
      const task = await taskFrom({ ...flags, task: name, size });
      const check = await checkTask(task).catch((error): TaskCheck => {
        if (names.length || !(error instanceof UserError)) throw error;
        const warnings = [`Not checked. ${error.message}`];
        return { name, size, instances: 0, referenceScore: null, idleScore: null, sound: true, warnings };
      });
      checks.push(check);
    }
  }
  print(
    present(checks, () => checksView(checks)),
    flags,
  );
  if (checks.some(({ sound }) => !sound)) process.exitCode = 1;
}

export function addTaskCommands(program: Command): void {
  addShapingOptions(
    program
      .command("tasks")
      .description("List the bundled tasks, or check that a task's solver scores 1 and an idle agent 0.")
      .argument("[tasks...]", "bundled tasks' names, modules or tables to check (default: all bundled, at both sizes)")
      .option("--check", "run the reference solver and an idle agent on each instance")
      .option("--task <task>", "the same as naming it")
      .option(...jsonOption),
  ).action((given: string[], flags: CheckFlags) => {
    const names = flags.task ? [...given, flags.task] : given;
    return flags.check || names.length ? checkTasks(names, flags) : listTasks(flags);
  });

  program
    .command("init")
    .description("Write a small task of your own, which runs as it is.")
    .argument("[path]", "a .ts file, or a folder for task.ts", ".")
    .option(...jsonOption)
    .action(async (place: string, flags: { json?: boolean }) => {
      const { scaffoldTask } = await import("../tasks/own/scaffold.js");
      const path = await scaffoldTask(place);
      const word = /^[\w./-]+$/.test(path) ? path : JSON.stringify(path);
      const code = `harness-lab tasks --check ${word}\nharness-lab optimize --task ${word} --model local --out runs/first`;
      print(
        present({ path }, () => [{ text: `Wrote ${path}. Make it yours, then run:` }, { code }]),
        flags,
      );
    });
}
