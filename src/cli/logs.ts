import type { Command } from "commander";

export function addLogCommands(_program: Command): void {}
