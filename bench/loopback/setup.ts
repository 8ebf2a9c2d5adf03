import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Task } from "../../dist/index.js";

export const instructions = "Read the pages, then say done.";
export const page = "A line of the handbook. ".repeat(20);

export function promptFor(episode: number, steps: number): string {
  return `Job ${episode}: finish in ${steps} steps.`;
}

export function pagesTask(episodes: number, steps: number): Task {
  const parameters = { type: "object", properties: { page: { type: "integer" } }, required: ["page"] };
  return {
    name: "pages",
    settings: {},
    instructions,
    maxSteps: steps,
    instances: Array.from({ length: episodes }, (_, n) => ({ id: String(n), input: promptFor(n, steps), data: null })),
    start: () => ({
      tools: [{ name: "lookup", description: "Read a page.", parameters, run: () => page }],
      grade: (answer) => ({ score: Number(answer === "done"), feedback: "" }),
    }),
  };
}

/** Starts a script in a process of its own, which ends with this one, and waits for its first message. */
export async function child<Message>(script: string, args: unknown[]): Promise<[Message, ChildProcess]> {
  const started = fork(script, args.map(String), { execArgv: [...process.execArgv, "--expose-gc"] });
  process.on("exit", () => started.kill());
  const failed = once(started, "close").then(() => Promise.reject(new Error(`${script} ended without a word.`)));
  const [message] = await Promise.race([once(started, "message"), failed]);
  return [message, started];
}

export async function startModel(delayMs: number): Promise<string> {
  const [port] = await child<number>(join(import.meta.dirname, "server.ts"), [delayMs]);
  return `http://127.0.0.1:${port}/v1`;
}

// Ending this way also ends the children, and removes the temporary folders.
process.on("SIGTERM", () => process.exit(1));
