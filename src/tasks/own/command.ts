import { execFile } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { UserError } from "../../base/errors.js";
import { contentHash, tryJson } from "../../base/json.js";
import { clip } from "../../base/render.js";

export interface CommandGrader {
  /** A shell line, or a program and its arguments. */
  command: string | string[];
  /** The default is 60. */
  timeoutSeconds?: number;
}

/** Names a command by its words and by the scripts among them, so that a run folder notices an edited grader. */
export function commandVersion({ command }: CommandGrader): string {
  const words = typeof command === "string" ? command.split(/[\s"']+/) : command;
  const isScript = (word: string): boolean =>
    /^.{1,200}\.(py|[cm]?[jt]s|sh|rb|r|jl)$/i.test(word) && !!statSync(word, { throwIfNoEntry: false })?.isFile();
  return contentHash([command, words.filter(isScript).map((path) => readFileSync(path, "utf8"))]);
}

/** Runs a grader with `episode` as JSON on its input, never in its command line. Gives the JSON that it prints last. */
export function runCommand(
  { command, timeoutSeconds = 60 }: CommandGrader,
  episode: object,
  signal?: AbortSignal,
): Promise<unknown> {
  const [program = "", ...args] = [command].flat();
  const options = {
    shell: typeof command === "string",
    timeout: timeoutSeconds * 1000,
    killSignal: "SIGKILL" as const,
    maxBuffer: 2 ** 26,
    signal,
  };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      const lastLine = (text: string): string => text.trim().split("\n").at(-1)!;
      if (!error)
        return resolve(
          tryJson(stdout) ??
            tryJson(lastLine(stdout).replace(/^(True|False)\s*$/, (word) => word.toLowerCase())) ??
            lastLine(stdout),
        );
      if (["ENOENT", "EACCES", 126, 127].includes(error.code!)) {
        return reject(new UserError(`The grader "${program}" cannot be started. Install it, or correct the command.`));
      }
      const ending = error.killed ? `ran over ${timeoutSeconds} s` : `ended with ${error.code ?? error.signal}`;
      reject(new Error(`its command ${ending}. ${clip(lastLine(stderr), 300)}`.trim()));
    });
    // A grader need not read its input.
    child.stdin!.on("error", () => {}).end(JSON.stringify(episode));
  });
}
