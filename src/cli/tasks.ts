import { type Command, InvalidArgumentError, Option } from "commander";
import type { Task } from "../agent/task.js";
import type { Price } from "../models/contract.js";
import type { LoadTaskOptions } from "../tasks/load.js";
import { countOption, numberOption } from "./output.js";

/** A run's `--seed` draws its split and samples, so the instances have a seed of their own. */
export interface TaskFlags extends Omit<LoadTaskOptions, "seed"> {
  task: string;
  taskSeed?: number;
}

export function priceOption(text: string): Price {
  const [input, output, cachedInput, ...rest] = text.split(",").map(numberOption);
  if (input === undefined || output === undefined || rest.length) {
    throw new InvalidArgumentError("Give dollars per million tokens as IN,OUT or IN,OUT,CACHED.");
  }
  return { input, output, ...(cachedInput !== undefined && { cachedInput }) };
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

export function addTaskCommands(_program: Command): void {}
