import type { Command } from "commander";
import { type LogFlags, logCommand } from "./options.js";
import { print } from "./output.js";

export function addLogCommands(program: Command): void {
  logCommand(program, "summary")
    .description("Count the calls, tokens, cost, score and diversity in agent logs or a results table.")
    .action(async (paths: string[], options: LogFlags) => {
      const { summarizeLogs } = await import("../analysis/summary.js");
      print(await summarizeLogs(paths, options), options);
    });

  logCommand(program, "export")
    .description("Convert agent logs to ATIF, one file for each trajectory.")
    .requiredOption("--out <dir>", "the folder to write to")
    .action(async (paths: string[], options: LogFlags & { out: string }) => {
      const { exportAtif, readTrajectories } = await import("../trajectory/index.js");
      print(await exportAtif(readTrajectories(paths, options), options.out), options);
    });
}
