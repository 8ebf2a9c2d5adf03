import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Task } from "../agent/task.js";
import { UserError } from "../base/errors.js";
import { seeded } from "../base/random.js";
import type { Model, Price } from "../models/contract.js";
import { model } from "../models/model.js";
import { type BundledTaskOptions, bundledTasks } from "./bundled/index.js";
import { defineTask } from "./own/define.js";
import type { Match } from "./own/graders.js";
import type { Grader } from "./own/grading.js";
import { loadModule, moduleEnding } from "./own/module.js";
import { type Columns, readRows, tableEnding } from "./own/table.js";

/** How a table becomes a task. */
export interface TableTaskOptions extends Columns {
  instructions?: string;
  grade?: Match;
  /** A pattern whose first group picks the answer out of a reply. */
  extract?: string | RegExp;
  /** Grade with this outside command. */
  gradeCommand?: string | string[];
  /** Grade with this model. The three options below go with a name. */
  judge?: Model | string;
  judgeBaseUrl?: string;
  judgeApiKeyEnv?: string;
  judgePrice?: Price;
  rubric?: string;
  /** A JSON file of MCP servers, whose tools the agent gets. */
  mcp?: string;
}

/** Of a module's or table's instances, `instances` takes a sample by `seed`. */
export interface LoadTaskOptions extends BundledTaskOptions, TableTaskOptions {
  maxSteps?: number;
  maxOutputTokens?: number;
}

const tableOptions = [
  "inputColumn",
  "expectedColumn",
  "splitColumn",
  "instructions",
  "grade",
  "extract",
  "gradeCommand",
  "judge",
  "rubric",
  "mcp",
] as const;

function refuse(options: LoadTaskOptions, names: readonly (keyof LoadTaskOptions)[], owner: string): void {
  const given = names.find((name) => options[name] !== undefined);
  if (given) throw new UserError(`The option ${given} applies only to ${owner}. Leave it out.`);
}

function graderOf(options: TableTaskOptions): Grader {
  const { grade, extract, gradeCommand, judge, rubric } = options;
  if ([grade ?? extract, gradeCommand, judge].filter(Boolean).length > 1) {
    throw new UserError("More than one grader is given. Choose a match, a command or a judge.");
  }
  if (gradeCommand) return { command: gradeCommand };
  if (typeof judge === "string") {
    const { judgeBaseUrl: baseUrl, judgeApiKeyEnv: apiKeyEnv, judgePrice: price } = options;
    return { judge: model(judge, { baseUrl, apiKeyEnv, price }), rubric };
  }
  if (judge) return { judge, rubric };
  refuse(options, ["rubric", "judgeBaseUrl"], "a judge");
  return extract ? { extract, match: grade } : (grade ?? "auto");
}

async function loadTable(path: string, options: TableTaskOptions): Promise<Task> {
  return defineTask({
    name: basename(resolve(path)).replace(tableEnding, ""),
    instances: await readRows(path, options, !options.gradeCommand && !options.rubric),
    instructions: options.instructions,
    grade: graderOf(options),
    mcpServers: options.mcp,
  });
}

async function loadWhole(spec: string, options: LoadTaskOptions): Promise<Task> {
  const bundled = Object.hasOwn(bundledTasks, spec) ? bundledTasks[spec] : undefined;
  if (!bundled && !statSync(spec, { throwIfNoEntry: false })) {
    throw new UserError(
      `There is no task or file "${spec}". Give a module, a table, or one of: ${Object.keys(bundledTasks).join(", ")}.`,
    );
  }
  if (bundled || moduleEnding.test(spec)) refuse(options, tableOptions, "a table");
  const { size, templates, instances, seed } = options;
  if (bundled) return bundled({ size, templates, instances, seed });
  refuse(options, ["size", "templates"], "a bundled task");
  return moduleEnding.test(spec) ? loadModule(spec) : loadTable(spec, options);
}

/** A task by a bundled task's name, or by the path of a module, a table, or a folder of train and test tables. */
export async function loadTask(spec: string, options: LoadTaskOptions = {}): Promise<Task> {
  const task = await loadWhole(spec, options);
  const { instances: count = task.instances.length, seed = 0, maxSteps, maxOutputTokens } = options;
  if (!Number.isInteger(count) || count < 1) throw new UserError("Set instances to a whole number, 1 or more.");
  const sample = new Set(seeded(seed, "sample").shuffle(task.instances).slice(0, count));
  const caps = { ...(maxSteps && { maxSteps }), ...(maxOutputTokens && { maxOutputTokens }) };
  const instances = task.instances.filter((instance) => sample.has(instance));
  return { ...task, ...caps, instances, settings: { ...task.settings, ...caps } };
}
