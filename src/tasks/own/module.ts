import { readFileSync } from "node:fs";
import { parse, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as zod from "zod";
import type { Task } from "../../agent/task.js";
import { messageOf, UserError } from "../../base/errors.js";
import { contentHash, isObject } from "../../base/json.js";
import { defineTask, type TaskDefinition } from "./define.js";

export const moduleEnding = /\.[cm]?[jt]s$/i;

/** Loads a module whose default export is a task, a task's definition, or a function that gives either. */
export async function loadModule(path: string): Promise<Task> {
  const { createJiti } = await import("jiti");
  const file = resolve(path);
  // The running copy serves the module's imports, so it loads where neither is installed, and shares our error classes.
  const library = await import("../../index.js");
  const jiti = createJiti(pathToFileURL(file).href, {
    moduleCache: false,
    virtualModules: { "harness-lab": library, zod },
  });
  const source = readFileSync(file, "utf8");
  let given: unknown;
  try {
    // Node's own import would give a notebook the module as it was before an edit.
    const options = { filename: file, async: true, forceTranspile: true };
    const exported = (await jiti.evalModule(source, options)) as Record<string, unknown>;
    given = exported.task ?? exported.default ?? exported;
    if (typeof given === "function") given = await given();
  } catch (cause) {
    if (cause instanceof UserError) throw cause;
    throw new UserError(`${path} does not load: ${messageOf(cause).replace(/\s+/g, " ")}. Correct the module.`, {
      cause,
    });
  }
  if (!isObject(given) || !Array.isArray(given.instances)) {
    throw new UserError(`${path} exports no task. End it with: export default defineTask({ instances, … })`);
  }
  const task = "start" in given ? (given as unknown as Task) : defineTask(given as unknown as TaskDefinition);
  const name = task.name && task.name !== "task" ? task.name : parse(file).name;
  return { ...task, name, settings: { ...task.settings, module: contentHash(source) } };
}
