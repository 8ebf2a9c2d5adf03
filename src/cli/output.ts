import { toText } from "../base/render.js";
import { viewOf } from "../base/view.js";

/** Prints a command's result: one JSON value, or the result's own view. */
export function print(result: unknown, options: { json?: boolean }): void {
  const view = options.json ? undefined : viewOf(result);
  clearProgress();
  process.stdout.write(`${view ? toText(view) : JSON.stringify(result, null, 2)}\n`);
}

/** Prints a line that is no part of the result. */
export function say(line: string): void {
  clearProgress();
  console.error(line);
}

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
}
