import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { genericHarness, type Harness } from "../../src/agent/harness.js";
import type { Task } from "../../src/agent/task.js";
import type { Model } from "../../src/models/contract.js";
import type { RunOptions } from "../../src/runs/contract.js";
import { openRun } from "../../src/runs/open.js";
import { scriptedModel } from "../support/scripted-model.js";

/** Two turns an episode: look the number up, then say it. */
export function lookupTask(count = 6): Task<number> {
  return {
    name: "lookup",
    settings: {},
    instructions: "Look the number up.",
    maxOutputTokens: 20,
    instances: Array.from({ length: count }, (_, n) => ({ id: `n${n}`, input: `Number ${n}?`, data: n * 7 })),
    start: ({ data }) => ({
      tools: [{ name: "look", description: "Looks.", parameters: { type: "object" }, run: () => String(data) }],
      grade: (answer) => ({ score: Number(answer === String(data)), feedback: "" }),
    }),
  };
}

/** Solves `lookupTask`. `before` may wait or throw. */
export function looker(before: (input: string) => unknown = () => {}, overrides: Partial<Model> = {}) {
  return scriptedModel(async ({ messages }) => {
    await before(messages.find(({ role }) => role === "user")!.content);
    const last = messages.at(-1)!;
    return last.role === "tool" ? last.content : ["look"];
  }, overrides);
}

export function jobsOf(task: Task, model: Model, harness: Harness = genericHarness, trial = 0) {
  return task.instances.map((instance) => ({ task, model, harness, instance, trial }));
}

export async function open(options: RunOptions = {}, settings = {}) {
  const run = await openRun({ kind: "test", settings, ...options });
  onTestFinished(() => run.close());
  return run;
}

export function linesOf(dir: string, name: string) {
  const path = join(dir, `${name}.jsonl`);
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

/** A report without its folder, and without what rests on the clock or on the order of a sum. */
export function outcomeOf(report: object) {
  const unstable = ["harnessDir", "seconds", "minutes", "pareto"];
  return JSON.parse(JSON.stringify(report), (key, value) =>
    unstable.includes(key) ? undefined : typeof value === "number" ? Number(value.toPrecision(9)) : value,
  );
}
