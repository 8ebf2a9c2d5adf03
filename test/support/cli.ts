import { execFile } from "node:child_process";
import { join } from "node:path";
import { root } from "./files.js";

export const cliPath = join(root, "dist/cli/main.js");

/** Runs the built command. The promise's `child` is there to be killed. */
export function cli(args: string[], options: { cwd?: string; env?: Record<string, string> } = {}) {
  const settings = { cwd: options.cwd, env: { ...process.env, ...options.env }, maxBuffer: 2 ** 28 };
  let child!: ReturnType<typeof execFile>;
  const done = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    child = execFile(process.execPath, [cliPath, ...args], settings, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
  return Object.assign(done, { child });
}
