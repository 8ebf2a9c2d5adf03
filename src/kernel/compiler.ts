import { type ChildProcess, fork } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadOptional } from "../base/errors.js";
import type { Answer, Services } from "./compiler-process.js";
import { compilerFlags, snapshotPath } from "./snapshot.js";

export type Compiler = <Name extends keyof Services>(
  service: Name,
  ...parameters: Parameters<Services[Name]>
) => Promise<ReturnType<Services[Name]>>;

/** One command adds all that notebooks need, so that nobody is sent to npm twice. */
export async function requirePeer(name: "tslab" | "zeromq"): Promise<void> {
  await loadOptional(async () => import.meta.resolve(name), "Running a notebook", "tslab@1.0.22 zeromq");
}

/** Starts TypeScript for the working directory, in a process of its own so that the toolkit can load meanwhile. */
export async function startCompiler(): Promise<Compiler> {
  await requirePeer("tslab");
  const waiting: { request: unknown[]; settle(answer: Answer): void }[] = [];
  let hasAnswered = false;
  let crash: Answer | undefined;

  function start(snapshot?: string): ChildProcess {
    const started = fork(join(import.meta.dirname, "compiler-process.js"), {
      execArgv: [...compilerFlags, ...(snapshot ? ["--snapshot-blob", snapshot] : [])],
      env: { ...process.env, NODE_OPTIONS: "" },
      stdio: ["ignore", "ignore", process.env.HARNESS_LAB_DEBUG ? "inherit" : "ignore", "ipc"],
    });
    // A request that cannot be sent is dealt with on exit.
    started.on("error", () => {});
    started.on("message", (answer: Answer) => {
      hasAnswered = true;
      waiting.shift()!.settle(answer);
    });
    started.on("exit", () => {
      if (snapshot && !hasAnswered) {
        // The snapshot is damaged. A start without one writes it anew.
        child = start();
        for (const { request } of waiting) child.send(request);
        return;
      }
      crash = { failure: "its process ended. Restart the kernel, with HARNESS_LAB_DEBUG=1 to see why." };
      for (const { settle } of waiting.splice(0)) settle(crash);
    });
    return started;
  }

  let child = start([snapshotPath()].find(existsSync));
  return async (...request: unknown[]): Promise<never> => {
    child.send(request);
    const { result, failure } = crash ?? (await new Promise<Answer>((settle) => waiting.push({ request, settle })));
    if (failure !== undefined) throw new Error(`The compiler failed: ${failure}`);
    return result as never;
  };
}
