import { type Command, InvalidArgumentError, Option } from "commander";
import type { Harness } from "../agent/harness.js";
import type { Task } from "../agent/task.js";
import type { Model, Price } from "../models/contract.js";
import type { Selection } from "../runs/batch.js";
import type { RunOptions } from "../runs/contract.js";
import type { Dials } from "../runs/grid/design.js";
import { splitNames } from "../trajectory/record.js";
import { countOption, jsonOption, numberOption, priceOption, wholeOption } from "./options.js";
import { print, say } from "./output.js";
import { addShapingOptions, addTaskOptions, type TaskFlags, taskFrom } from "./tasks.js";

export interface ModelFlags {
  baseUrl?: string;
  apiKeyEnv?: string;
  price?: Price;
  contextWindow?: number;
  temperature?: number;
  toolCalls?: "native" | "text";
  timeout?: number;
  retries?: number;
}

interface SharedFlags extends ModelFlags {
  out: string;
  harness?: string;
  trials?: number;
  seed?: number;
  concurrency?: number;
  budgetUsd?: number;
  budgetMinutes?: number;
  budgetTokens?: number;
  budgetCalls?: number;
  queue?: string;
  json?: boolean;
}

/** What `addRunOptions` parses. */
export interface RunFlags extends SharedFlags, TaskFlags {
  model: string;
}

type SharedOptions = RunOptions & { dir: string; harness?: Harness; trials?: number; seed?: number };
type ManyTaskFlags = Omit<TaskFlags, "task"> & { task?: string[] };
type AblateFlags = SharedFlags & ManyTaskFlags & Selection & { model: string[]; dials: Dials[]; plan?: boolean };
type WorkerFlags = ManyTaskFlags & ModelFlags & { queue: string; concurrency?: number };

export const modelHelp = "local, a GGUF file, or a model that --base-url serves";
const tasksHelp = "bundled tasks' names, modules or tables";

/** `a.x=1,2 b=on,off` is one block of crossed dials. */
function dialsOption(text: string, blocks: Dials[] = []): Dials[] {
  const dials = text.trim().split(/(?<!,)\s+(?=[^\s,=]+=)/);
  const block = dials.map((dial) => {
    const [, name, levels] = dial.match(/^([^\s=]+)=(.+)$/) ?? [];
    if (!name || !levels)
      throw new InvalidArgumentError("Give dials and their levels, as in context.window=8000,4000.");
    const parsed = levels.split(",").map((level) => level.trim());
    return [
      name,
      parsed.map((level) => (/^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(level) ? JSON.parse(level) : level)),
    ];
  });
  return [...blocks, Object.fromEntries(block)];
}

export function addEndpointOptions(command: Command): Command {
  return command
    .option("--base-url <url>", "an OpenAI-compatible endpoint")
    .option("--api-key-env <name>", "the variable that holds its key")
    .option("--price <in,out>", "dollars per million tokens", priceOption);
}

function addSharedOptions(command: Command): Command {
  command
    .requiredOption("--out <dir>", "the run's folder; run the same command again to resume")
    .option("--harness <path>", "a harness folder or JSON file (default: the generic harness)")
    .option("--trials <n>", "episodes for each instance", countOption)
    .option("--seed <n>", "the seed of the split and of samples (default: 0)", wholeOption)
    .option("--concurrency <n>", "episodes at once", countOption)
    .option("--queue <url>", "a Redis or Valkey URL, through which episodes go to workers")
    .option(...jsonOption)
    .optionsGroup("For the model:");
  return addEndpointOptions(command)
    .option("--context-window <tokens>", "its context window", countOption)
    .option("--temperature <t>", "its temperature", numberOption)
    .addOption(new Option("--tool-calls <how>", "how it is given tools").choices(["native", "text"]))
    .option("--timeout <seconds>", "the longest wait for one reply (default: 600)", numberOption)
    .option("--retries <n>", "further tries after a server's fault", wholeOption)
    .optionsGroup("Hard caps (default: $20, or 10 million tokens of unknown price):")
    .option("--budget-usd <dollars>", "on dollars", numberOption)
    .option("--budget-minutes <minutes>", "on the models' time", numberOption)
    .option("--budget-tokens <n>", "on tokens, in and out", wholeOption)
    .option("--budget-calls <n>", "on model calls", wholeOption)
    .optionsGroup("Options:");
}

/** Adds the flags for a task, a model, a harness, a folder and a budget. `runOptionsFrom` reads them. */
export function addRunOptions(command: Command): Command {
  return addSharedOptions(addTaskOptions(command).requiredOption("--model <model>", modelHelp));
}

function addSelectionOptions(command: Command): Command {
  return command
    .addOption(new Option("--split <name>", "run one split (default: every instance)").choices(splitNames))
    .option("--limit <n>", "run a seeded sample of this many instances", countOption);
}

export async function modelFrom(name: string, flags: ModelFlags): Promise<Model> {
  const { model } = await import("../models/model.js");
  const { baseUrl, apiKeyEnv, price, contextWindow, temperature, toolCalls: tools, timeout, retries } = flags;
  return model(name, {
    baseUrl,
    apiKeyEnv,
    price,
    contextWindow,
    temperature,
    tools,
    timeoutSeconds: timeout,
    retries,
  });
}

function tasksFrom(flags: ManyTaskFlags): Promise<Task[]> {
  return Promise.all((flags.task ?? []).map((task) => taskFrom({ ...flags, task })));
}

/** The first Ctrl-C lets the work wind down and clean up. A second one ends the process at once. */
export function interruption(message: string): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    process.off("SIGINT", stop).off("SIGTERM", stop);
    controller.abort(new Error(message));
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return controller.signal;
}

export const resumable = "Interrupted. All that was paid for is kept: run the same command again to continue.";

async function sharedOptionsFrom(flags: SharedFlags): Promise<SharedOptions> {
  const { loadHarness } = await import("../agent/harness-files.js");
  const { out: dir, trials, seed, concurrency, queue } = flags;
  const { budgetUsd: usd, budgetMinutes: minutes, budgetTokens: tokens, budgetCalls: calls } = flags;
  const harness = flags.harness === undefined ? undefined : await loadHarness(flags.harness);
  const signal = interruption(resumable);
  return { dir, harness, trials, seed, concurrency, queue, signal, budget: { usd, minutes, tokens, calls } };
}

export async function runOptionsFrom(flags: RunFlags): Promise<SharedOptions & { task: Task; model: Model }> {
  return {
    task: await taskFrom(flags),
    model: await modelFrom(flags.model, flags),
    ...(await sharedOptionsFrom(flags)),
  };
}

export function addRunCommands(program: Command): void {
  addSelectionOptions(addRunOptions(program.command("evaluate")))
    .description("Score a model with a harness on a task.")
    .action(async (flags: RunFlags & Selection) => {
      const { evaluate } = await import("../runs/evaluate.js");
      const result = await evaluate({ ...(await runOptionsFrom(flags)), split: flags.split, limit: flags.limit });
      print(result, flags);
      if (result.stopped) say(result.stopped);
    });

  const grid = program
    .command("ablate")
    .description("Run a grid of dials × models × tasks on the same instances, and give each dial's paired effect.")
    .requiredOption("--task <tasks...>", tasksHelp)
    .requiredOption("--model <models...>", modelHelp)
    .requiredOption(
      "--dials <dials>",
      'dials to cross, as in "context.strategy=T0,T2 context.window=8000,4000"; repeat it for dials that stand apart',
      dialsOption,
    )
    .option("--plan", "say what the grid would cost, and stop");
  addShapingOptions(addSelectionOptions(addSharedOptions(grid))).action(async (flags: AblateFlags) => {
    const { ablate, planAblation } = await import("../runs/grid/ablate.js");
    const { dials, split, limit } = flags;
    const model = await Promise.all(flags.model.map((name) => modelFrom(name, flags)));
    const options = { task: await tasksFrom(flags), model, dials, split, limit, ...(await sharedOptionsFrom(flags)) };
    if (flags.plan) return print(await planAblation(options), flags);
    const result = await ablate({ ...options, onPlan: ({ summary }) => say(summary) });
    print(result, flags);
    if (result.stopped) say(result.stopped);
  });

  const verifying = program
    .command("verify")
    .description(
      "Run the tools and graders again on a run's recorded replies, and confirm every score. It calls no model.",
    )
    .argument("<dir>", "a run's folder")
    .option("--task <tasks...>", "the run's modules or tables; a bundled task is found without this")
    .option(...jsonOption);
  addShapingOptions(verifying).action(async (dir: string, flags: ManyTaskFlags & { json?: boolean }) => {
    const { verify } = await import("../runs/verify.js");
    const result = await verify(dir, { tasks: await tasksFrom(flags) });
    print(result, flags);
    if (!result.verified)
      throw new Error(`${result.mismatches.length} scores in ${dir} are not confirmed. Each one's cause is listed.`);
  });

  program
    .command("pack")
    .description("Gzip runs' journals, for sharing. A packed run still opens, resumes and verifies.")
    .argument("<dirs...>", "runs' folders")
    .action(async (dirs: string[]) => {
      const { packRun } = await import("../runs/pack.js");
      for (const dir of dirs) await packRun(dir);
    });

  const working = program
    .command("worker")
    .description("Play episodes from a queue, with this machine's keys, until stopped.")
    .requiredOption("--queue <url>", "the run's Redis or Valkey URL")
    .requiredOption("--task <tasks...>", `${tasksHelp}, with the same flags as the run`)
    .option("--concurrency <n>", "episodes at once (default: 8)", countOption)
    .option("--base-url <url>", "the endpoint that the key belongs to")
    .option("--api-key-env <name>", "the variable that holds that key");
  addShapingOptions(working).action(async (flags: WorkerFlags) => {
    const { runWorker } = await import("../runs/queue/worker.js");
    const { queue, concurrency, baseUrl, apiKeyEnv } = flags;
    const tasks = await tasksFrom(flags);
    await runWorker({ queue, tasks, concurrency, baseUrl, apiKeyEnv, signal: interruption("The worker was stopped.") });
  });
}
