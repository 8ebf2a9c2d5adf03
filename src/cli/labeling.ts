import type { Command } from "commander";
import { print } from "./output.js";

export function addLabelingCommands(program: Command): void {
  program
    .command("failures")
    .description("find signs of the five failure modes, each with its step and evidence")
    .argument("<paths...>", "logs or runs")
    .option("--json", "print one JSON value")
    .action(async (paths: string[], options: { json?: boolean }) => {
      const [{ loadTrajectories }, { failures }] = await Promise.all([
        import("../trajectory/load.js"),
        import("../analysis/failures/failures.js"),
      ]);
      print(failures(await loadTrajectories(paths)), options);
    });
}
