import { InvalidArgumentError } from "commander";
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

export function numberOption(text: string): number {
  if (!text.trim() || !(Number(text) >= 0)) throw new InvalidArgumentError("Give a number, 0 or more.");
  return Number(text);
}

export function countOption(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}
