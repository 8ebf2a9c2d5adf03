import type { Command } from "commander";
import { print } from "./output.js";

interface LogOptions {
  json?: boolean;
  skipUnreadable?: boolean;
}

export function addLogCommands(program: Command): void {
  const readingLogs = (name: string): Command =>
    program
      .command(name)
      .argument("<paths...>", "log files, folders or globs; one that starts with ! leaves files out")
      .option("--skip-unreadable", "go on past a damaged file or line, and list it as skipped")
      .option("--json", "print one JSON value");

  readingLogs("summary")
    .description("Count the calls, tokens, cost, score and diversity in agent logs or a results table.")
    .action(async (paths: string[], options: LogOptions) => {
      const { summarizeLogs } = await import("../analysis/summary.js");
      print(await summarizeLogs(paths, options), options);
    });

  readingLogs("export")
    .description("Convert agent logs to ATIF, one file for each trajectory.")
    .requiredOption("--out <dir>", "the folder to write to")
    .action(async (paths: string[], options: LogOptions & { out: string }) => {
      const { exportAtif, readTrajectories } = await import("../trajectory/index.js");
      print(await exportAtif(readTrajectories(paths, options), options.out), options);
    });
}
