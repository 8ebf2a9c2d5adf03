import type { Command } from "commander";
import { print } from "./output.js";

export function addPaperCommands(program: Command): void {
  program
    .command("claims [ids...]")
    .description("recompute the claims of Yang et al. (arXiv:2607.08938) from their tables")
    .option("--data <dir>", "a changed copy of data/study")
    .option("--json", "print JSON")
    .action(async (ids: string[], options: { data?: string; json?: boolean }) => {
      const [{ claims }, { loadStudy }] = await Promise.all([
        import("../paper/claims.js"),
        import("../paper/study.js"),
      ]);
      print(claims(await loadStudy(options.data), ...ids), options);
    });

  program
    .command("figures [runs...]")
    .description("save the figures and tables of a run, or compare a folder of runs")
    .option("--study", "draw the published study too")
    .option("--out <dir>", "where to save them", "figures")
    .option("--formats <list>", "of the figures", (list) => list.split(",").map((format) => format.trim()), [
      "pdf",
      "svg",
      "png",
    ])
    .option("--json", "print JSON")
    .action(async (runs: string[], options: { study?: boolean; out: string; formats: string[]; json?: boolean }) => {
      const { saveFigures } = await import("../paper/folder.js");
      print(await saveFigures({ ...options, runs }), options);
    });
}
