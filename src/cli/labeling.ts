import { type Command, Option } from "commander";
import type { PrevalenceOptions } from "../labeling/prevalence.js";
import type { PageOptions, Workbench } from "../labeling/workbench.js";
import {
  countOption,
  jsonOption,
  type LogFlags,
  listOption,
  logCommand,
  logsArgument,
  numberOption,
} from "./options.js";
import { clearProgress, print } from "./output.js";
import { addEndpointOptions, type ModelFlags, modelFrom, modelHelp } from "./runs.js";

interface LabelFlags extends Pick<PrevalenceOptions, "raters" | "among"> {
  labels?: string;
  by?: string[];
  edits?: boolean;
  json?: boolean;
}

async function open(paths: string[], { labels, by }: LabelFlags): Promise<Workbench> {
  return (await import("../labeling/workbench.js")).openLabels(paths, { dir: labels, by });
}

function scopeOf({ edits, raters, among }: LabelFlags): PrevalenceOptions {
  return { of: edits ? "edits" : "trajectories", raters, among };
}

function withLabels(command: Command, description: string): Command {
  return command
    .description(description)
    .argument(...logsArgument)
    .option("--labels <dir>", "the folder of labels (default: <run>/labels, or ./labels)");
}

const byOption = (): Option =>
  new Option(
    "--by <fields>",
    "what makes a group, such as model,task (default: a search's arm, or harness and model)",
  ).argParser(listOption);

function addResultCommands(labels: Command): void {
  const statistic = (name: string, description: string): Command =>
    withLabels(labels.command(name), description)
      .option(
        "--raters <names>",
        'whose labels count, which may be models or "detectors" (default: all people)',
        listOption,
      )
      .option("--edits", "for harness edits, and not trajectories")
      .option(...jsonOption);

  statistic("agreement", "Give κ, α and the confusion matrix, and score suggestions against people's labels.").action(
    async (paths: string[], flags: LabelFlags) => print((await open(paths, flags)).agreement(scopeOf(flags)), flags),
  );

  statistic("prevalence", "Estimate how common each code is in each group, with 95% intervals.")
    .addOption(byOption())
    .addOption(new Option("--among <runs>", "what the shares are of").choices(["all", "failures"]).default("all"))
    .action(async (paths: string[], flags: LabelFlags) =>
      print((await open(paths, flags)).prevalence(scopeOf(flags)), flags),
    );

  withLabels(labels.command("export"), "Write the labels as CSV.")
    .option("--out <file>", "a new file (default: standard output)")
    .action(async (paths: string[], flags: LabelFlags & { out?: string }) => {
      const csv = await (await open(paths, flags)).toCsv(flags.out);
      clearProgress();
      if (!flags.out) process.stdout.write(csv);
    });

  withLabels(labels.command("import"), "Add labels from a table. Nothing is added unless every row is sound.")
    .requiredOption("--from <file>", "CSV, TSV or JSON, with a modes column and an item or name column")
    .option("--rater <name>", "for rows that name no rater")
    .option(...jsonOption)
    .action(async (paths: string[], flags: LabelFlags & { from: string; rater?: string }) =>
      print(await (await open(paths, flags)).importCsv(flags.from, flags), flags),
    );
}

function addJudgeCommand(labels: Command): void {
  type JudgeFlags = LabelFlags & ModelFlags & { model: string; limit?: number; budgetUsd?: number };
  const judging = withLabels(
    labels.command("judge"),
    "Have a model suggest labels. Running it again pays for no reply twice.",
  ).requiredOption("--model <model>", modelHelp);
  addEndpointOptions(judging)
    .option("--context-window <tokens>", "its context window, to which transcripts are shortened", countOption)
    .option("--budget-usd <dollars>", "a hard cap on all that this judge spends here (default: 20)", numberOption)
    .option("--limit <n>", "judge a random sample of this many", countOption)
    .option("--edits", "for harness edits, and not trajectories")
    .option(...jsonOption)
    .action(async (paths: string[], flags: JudgeFlags) => {
      const [workbench, model] = await Promise.all([open(paths, flags), modelFrom(flags.model, flags)]);
      const { limit, budgetUsd: usd } = flags;
      print(await workbench.judge({ model, limit, budget: { usd }, of: scopeOf(flags).of }), flags);
    });
}

export function addLabelingCommands(program: Command): void {
  logCommand(program, "failures")
    .description("Find signs of the five failure modes, each with its step and evidence.")
    .action(async (paths: string[], flags: LogFlags) => {
      const [{ loadTrajectories }, { failures }] = await Promise.all([
        import("../trajectory/load.js"),
        import("../analysis/failures/failures.js"),
      ]);
      print(failures(await loadTrajectories(paths, flags)), flags);
    });

  withLabels(program.command("label"), "Label failures and harness edits in a local page.")
    .option("--rater <name>", "whose labels these are (default: your login name)")
    .option("--blind", "hide suggestions and other raters")
    .addOption(byOption())
    .option("--port <n>", "the port on 127.0.0.1 (default: any that is free)", countOption)
    .option("--no-open", "only print the address")
    .action(async (paths: string[], flags: LabelFlags & PageOptions & { open: boolean }) => {
      const workbench = await open(paths, flags);
      const { url } = await workbench.page(flags);
      clearProgress();
      console.log(url);
      console.error(`Each label is saved at once in ${workbench.dir}. Press Ctrl+C to stop.`);
      if (flags.open && process.stdout.isTTY) (await import("../labeling/launch.js")).openInBrowser(url);
    });

  const labels = program.command("labels").description("Analyse, import, export or suggest labels.");
  addResultCommands(labels);
  addJudgeCommand(labels);
}
