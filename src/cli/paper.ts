import type { Command } from "commander";
import { jsonOption, listOption } from "./options.js";
import { print } from "./output.js";

export function addPaperCommands(program: Command): void {
  program
    .command("claims")
    .description("Recompute the claims of Yang et al. (arXiv:2607.08938) from their tables.")
    .argument("[ids...]", "the claims to recompute (default: all)")
    .option("--data <dir>", "a changed copy of data/study")
    .option(...jsonOption)
    .action(async (ids: string[], options: { data?: string; json?: boolean }) => {
      const [{ claims }, { loadStudy }] = await Promise.all([
        import("../paper/claims.js"),
        import("../paper/study.js"),
      ]);
      print(claims(await loadStudy(options.data), ...ids), options);
    });

  program
    .command("figures")
    .description("Save the figures and tables of a run, or compare a folder of runs.")
    .argument("[runs...]", "runs' folders, folders of runs, or globs of either")
    .option("--study", "draw the published study too")
    .option("--out <dir>", "where to save them", "figures")
    .option("--formats <list>", "of the figures", listOption, ["pdf", "svg", "png"])
    .option(...jsonOption)
    .action(async (runs: string[], options: { study?: boolean; out: string; formats: string[]; json?: boolean }) => {
      const { saveFigures } = await import("../paper/folder.js");
      print(await saveFigures({ ...options, runs }), options);
    });
}
