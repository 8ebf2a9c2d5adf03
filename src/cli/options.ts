import { type Command, InvalidArgumentError } from "commander";
import type { Price } from "../models/contract.js";

export const jsonOption = ["--json", "print one JSON value"] as const;
export const skipOption = ["--skip-unreadable", "go on past a damaged file or line, and list it as skipped"] as const;
export const logsArgument = [
  "<paths...>",
  "log files, folders, globs or a run; one that starts with ! leaves files out",
] as const;

/** What `logCommand` parses. */
export interface LogFlags {
  json?: boolean;
  skipUnreadable?: boolean;
}

/** Adds a command that reads logs and prints a result. */
export function logCommand(program: Command, name: string): Command {
  return program
    .command(name)
    .argument(...logsArgument)
    .option(...skipOption)
    .option(...jsonOption);
}

export function numberOption(text: string): number {
  if (!text.trim() || !(Number(text) >= 0)) throw new InvalidArgumentError("Give a number, 0 or more.");
  return Number(text);
}

export function countOption(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

export function wholeOption(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number, 0 or more.");
  return Number(text);
}

export function listOption(text: string): string[] {
  return text.split(",").map((item) => item.trim());
}

export function priceOption(text: string): Price {
  if (text.endsWith("/h")) return { perHour: numberOption(text.slice(0, -2)) };
  const [input, output, cachedInput, ...rest] = text.split(",").map(numberOption);
  if (input === undefined || output === undefined || rest.length) {
    throw new InvalidArgumentError("Give dollars per million tokens as IN,OUT or IN,OUT,CACHED, or an hour as 1.5/h.");
  }
  return { input, output, ...(cachedInput !== undefined && { cachedInput }) };
}
