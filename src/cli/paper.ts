import type { Command } from "commander";

export function addPaperCommands(_program: Command): void {}
