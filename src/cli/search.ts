import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Command, Option } from "commander";
import type { Constraint } from "../search/choose.js";
import type { MethodName, Proposers } from "../search/methods.js";
import type { OptimizeOptions } from "../search/optimize.js";
import type { Report } from "../search/report-types.js";
import type { Teacher } from "../search/teacher.js";
import { countOption, jsonOption, numberOption } from "./options.js";
import { print, say } from "./output.js";
import { addRole, type RoleFlags, roleFrom } from "./roles.js";
import { addRunOptions, type RunFlags, runOptionsFrom } from "./runs.js";

interface ReportFlags {
  html?: string;
  json?: boolean;
}

interface OptimizeFlags
  extends RunFlags,
    RoleFlags,
    ReportFlags,
    Pick<OptimizeOptions, "method" | "restarts" | "mixture" | "limit" | "labels" | "adaptFrontier"> {
  teacher?: string[] | false;
  workspace?: string | true;
  workspaceBy?: string;
  cheapestWithin?: number;
  cheapestBy?: Constraint["by"];
}

const methodNames: MethodName[] = ["race", "study", "few-shot", "opro", "random", "sampling"];
const htmlOption = ["--html <file>", "also write the report as one page, with its figures"] as const;

async function proposerFrom(flags: OptimizeFlags): Promise<Proposers | undefined> {
  if (!flags.workspace) return roleFrom(flags, "proposer");
  const { workspace } = await import("../search/proposers/workspace.js");
  return workspace({ command: flags.workspace === true ? undefined : flags.workspace, by: flags.workspaceBy });
}

async function teacherFrom({ teacher }: OptimizeFlags): Promise<Teacher | undefined> {
  return teacher && (await import("../trajectory/index.js")).loadTrajectories(teacher);
}

async function show(result: Report, flags: ReportFlags): Promise<void> {
  print(result, flags);
  if (flags.html) await (await import("../figures/report-page.js")).saveReport(result, flags.html);
}

export function addSearchCommands(program: Command): void {
  const optimizing = addRunOptions(program.command("optimize"))
    .description("Adapt a harness from failed runs, and test it on held-out instances.")
    .option("--limit <n>", "test on at most this many held-out instances", countOption)
    .option(...htmlOption)
    .optionsGroup("For the search:")
    .option("--teacher <paths...>", "logs of successful runs (default: the task's reference solver, or --frontier)")
    .option("--no-teacher", "learn only from the model's own successes")
    .addOption(
      new Option(
        "--workspace [command]",
        "hand each round to this command, or to a person, through a folder",
      ).conflicts("proposer"),
    )
    .option("--workspace-by <name>", "who makes those edits, for the report")
    .option("--labels <dir>", "people's labels for the proposers (default: the run's own)")
    .addOption(new Option("--method <name>", "our race (the default), or a baseline").choices(methodNames))
    .option("--restarts <n>", "independent searches under the one budget", countOption)
    .option("--mixture <n>", "learn this many specialised harnesses behind a router", countOption)
    .option("--cheapest-within <score>", "pick the cheapest harness this near the best, such as 0.02", numberOption)
    .addOption(
      new Option("--cheapest-by <cost>", "what counts as cheap")
        .choices(["costUsd", "tokens", "seconds"])
        .implies({ cheapestWithin: 0 }),
    );
  addRole(optimizing, "proposer", "a stronger model, which takes what free diagnosis leaves");
  addRole(optimizing, "frontier", "the model to be replaced, for the verdict and the break-even");
  optimizing.option("--adapt-frontier", "test it with the adapted harness too").action(async (flags: OptimizeFlags) => {
    const { optimize } = await import("../search/optimize.js");
    const { method, restarts, mixture, limit, labels, adaptFrontier, cheapestWithin: within, cheapestBy: by } = flags;
    const result = await optimize({
      ...(await runOptionsFrom(flags)),
      ...{ method, restarts, mixture, limit, labels, adaptFrontier },
      teacher: await teacherFrom(flags),
      proposer: await proposerFrom(flags),
      frontier: await roleFrom(flags, "frontier"),
      cheapest: within === undefined ? undefined : { within, by },
      onPlan: say,
    });
    await show(result, flags);
  });

  program
    .command("report")
    .description("Give the verdict of a search from its folder, or compare a folder of searches.")
    .argument("<dir>", "a folder that optimize or replicate made")
    .option(...htmlOption)
    .option(...jsonOption)
    .action(async (dir: string, flags: ReportFlags) => {
      if (flags.html || existsSync(join(dir, "run.json")))
        return show(await (await import("../search/report.js")).report(dir), flags);
      print(await (await import("../paper/replication.js")).readReplication(dir), flags);
    });
}
