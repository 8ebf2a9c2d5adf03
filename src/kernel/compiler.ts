import { Worker } from "node:worker_threads";
import { loadOptional } from "../base/errors.js";
import type { Services } from "./compiler-worker.js";

export type Compiler = <Name extends keyof Services>(
  service: Name,
  ...parameters: Parameters<Services[Name]>
) => Promise<ReturnType<Services[Name]>>;

export async function requireTslab(): Promise<void> {
  await loadOptional(async () => import.meta.resolve("tslab"), "Running a notebook", "tslab@1.0.22");
}

/** Starts TypeScript for the working directory, on a thread of its own so that the toolkit can load meanwhile. */
export async function startCompiler(): Promise<Compiler> {
  await requireTslab();
  // Nearly all that a compiler allocates lives on, so collecting a small young generation is wasted time.
  const resourceLimits = { maxYoungGenerationSizeMb: 192 };
  const worker = new Worker(new URL("./compiler-worker.js", import.meta.url), { resourceLimits });
  type Answer = { result?: unknown; failure?: string };
  const waiting: ((answer: Answer) => void)[] = [];
  let crash: Answer | undefined;
  worker.on("message", (answer: Answer) => {
    waiting.shift()!(answer);
    if (!waiting.length) worker.unref();
  });
  worker.on("error", ({ message }) => {
    crash = { failure: `${message}. Restart the kernel.` };
    for (const settle of waiting.splice(0)) settle(crash);
  });
  return async (...request: unknown[]): Promise<never> => {
    worker.ref();
    worker.postMessage(request);
    const { result, failure } = crash ?? (await new Promise<Answer>((settle) => waiting.push(settle)));
    if (failure !== undefined) throw new Error(`The compiler failed: ${failure}`);
    return result as never;
  };
}
