import type { Command } from "commander";

export function addLabelingCommands(_program: Command): void {}
