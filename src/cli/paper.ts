import type { Command } from "commander";
import { print } from "./output.js";

export function addPaperCommands(program: Command): void {
  program
    .command("claims [ids...]")
    .description("recompute the claims of Yang et al. (arXiv:2607.08938) from their tables")
    .option("--data <dir>", "a changed copy of data/study")
    .option("--json", "print JSON")
    .action(async (ids: string[], options: { data?: string; json?: boolean }) => {
      const { claims, loadStudy } = await import("../paper/index.js");
      print(claims(await loadStudy(options.data), ...ids), options);
    });
}
