import type { Command } from "commander";
import { UserError } from "../base/errors.js";
import { countOption, jsonOption, listOption, numberOption } from "./options.js";
import { print, say } from "./output.js";
import { addRole, type RoleFlags, roleFrom } from "./roles.js";
import { addEndpointOptions, interruption, type ModelFlags, modelFrom, resumable } from "./runs.js";

interface ReplicateFlags extends ModelFlags, RoleFlags {
  model: string[];
  out: string;
  task?: string[];
  limit?: number;
  budgetUsd?: number;
  concurrency?: number;
  json?: boolean;
}

async function runStudy(flags: ReplicateFlags): Promise<void> {
  const { planReplication, replicate, studyDesign } = await import("../paper/index.js");
  const { out: dir, limit, budgetUsd, concurrency } = flags;
  const whole = studyDesign(await Promise.all(flags.model.map((name) => modelFrom(name, flags))));
  const unknown = flags.task?.find((name) => whole.pairs.every(({ task }) => task.name !== name));
  if (unknown) throw new UserError(`The study has no task "${unknown}". Give one that harness-lab tasks lists.`);
  const design = {
    ...whole,
    pairs: whole.pairs.filter(({ task }) => flags.task?.includes(task.name) ?? true),
    frontier: await roleFrom(flags, "frontier"),
    proposer: await roleFrom(flags, "proposer"),
    limit,
  };
  const plan = await planReplication(design);
  if (budgetUsd === undefined) {
    print(plan, flags);
    return say("Nothing was spent. To start, give --budget-usd as a hard cap on the whole study.");
  }
  say(`${plan.summary} It stops at $${budgetUsd}.`);
  print(await replicate({ ...design, dir, budgetUsd, concurrency, signal: interruption(resumable) }), flags);
}

export function addPaperCommands(program: Command): void {
  const replicating = program
    .command("replicate")
    .description("Say what the full-size study costs on your models, and with a budget run it.")
    .requiredOption("--model <models...>", "the small models; the first also runs at 3, 8 and 20 templates")
    .option("--out <dir>", "the study's folder; run the same command again to resume", "runs/study")
    .option("--budget-usd <dollars>", "a hard cap on the whole study; without it nothing is run", numberOption)
    .option("--task <names...>", "only these of the bundled tasks")
    .option("--limit <n>", "test on at most this many held-out instances of each task", countOption)
    .option("--concurrency <n>", "episodes at once", countOption)
    .option(...jsonOption);
  addEndpointOptions(replicating).action(runStudy);
  addRole(replicating, "frontier", "the teacher, and the model to be replaced");
  addRole(replicating, "proposer", "takes what free diagnosis leaves (default: the frontier model)");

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
