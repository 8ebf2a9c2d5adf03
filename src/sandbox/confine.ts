import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../base/errors.js";
import { findProgram } from "./programs.js";

/** What programs need in order to start, and nothing of the user's. */
const systemPaths = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib64"],
  ...["alternatives", "ld.so.cache", "fonts", "chromium", "chromium.d"].map((name) => `/etc/${name}`),
];

const confinement = [
  ...["--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"],
  ...["--clearenv", "--setenv", "PATH", "/usr/bin:/bin", "--setenv", "HOME", "/tmp"],
  ...systemPaths.flatMap((path) => ["--ro-bind-try", path, path]),
  ...["--proc", "/proc", "--dev", "/dev", "--size", String(512 * 2 ** 20), "--tmpfs", "/tmp", "--chdir", "/tmp"],
];

const working = new Set<string>();

/** The path of a bubblewrap that works here. There is no falling back to running without one. */
export function requireSandbox(): string {
  const bwrap = findProgram("bwrap");
  if (!bwrap) {
    throw new UserError(
      "This task runs real programs, which needs the bubblewrap sandbox. Install it (apt install bubblewrap). On macOS or Windows, use a Linux virtual machine or WSL 2.",
    );
  }
  if (working.has(bwrap)) return bwrap;
  const { status, stderr } = spawnSync(bwrap, [...confinement, "true"], { encoding: "utf8" });
  if (status !== 0) {
    throw new UserError(
      `The bubblewrap sandbox cannot start (${stderr?.split("\n")[0]}). Use version 0.7 or later, and allow it to make user namespaces.`,
    );
  }
  working.add(bwrap);
  return bwrap;
}

/**
 * The command that runs `program` with no network, none of the host's variables, and a private /tmp. It can read only
 * the system's folders and its own.
 */
export function confined(program: string, args: string[]): { command: string; args: string[] } {
  const path = realpathSync(program);
  return {
    command: requireSandbox(),
    args: [...confinement, "--ro-bind", dirname(path), dirname(path), path, ...args],
  };
}
