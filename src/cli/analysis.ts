import { type Command, Option } from "commander";
import type { AssessOptions } from "../analysis/assess.js";
import type { BreakEvenOptions } from "../analysis/break-even.js";
import type { CompareOptions } from "../analysis/compare.js";
import type { Costs } from "../analysis/costs.js";
import type { DiversityOptions } from "../analysis/diversity.js";
import type { WorkflowOptions } from "../analysis/workflows.js";
import type { PowerOptions } from "../stats/power.js";
import type { Trajectory } from "../trajectory/record.js";
import {
  countOption,
  jsonOption,
  type LogFlags,
  listOption,
  logCommand,
  numberOption,
  priceOption,
  skipOption,
} from "./options.js";
import { print, say } from "./output.js";

/** "20,20" could be two searches or a decimal comma, so several searches are written as a sum. */
const searchesOption = (text: string): number[] => text.split("+").map(numberOption);

const priceHelp = "IN,OUT[,CACHED] in dollars per million tokens, or dollars an hour as 1.5/h";

function stepOption(): Option {
  const help = "what counts as a step (default: tool, or program for an agent that has only a shell)";
  return new Option("--step <rule>", help).choices(["tool", "program"]);
}

async function load(paths: string | string[], options: LogFlags): Promise<Trajectory[]> {
  return (await import("../trajectory/load.js")).loadTrajectories(paths, options);
}

function addMeasuringCommands(program: Command): void {
  logCommand(program, "diversity")
    .description("Measure how much an agent's trajectories differ, from 0 (all alike) to 1.")
    .addOption(stepOption())
    .option("--by <fields>", "also measure each group, such as task or task,model", listOption)
    .option("--across-instances", "leave out the pairs of trials of one instance")
    .option("--exact", "compare every pair, however many")
    .option("--no-exact", "estimate from a sample of the pairs (the default for very large logs)")
    .option("--seed <n>", "for the sample", numberOption)
    .action(async (paths: string[], options: LogFlags & DiversityOptions) => {
      const { diversityTally } = await import("../analysis/diversity.js");
      const { readBatches } = await import("../trajectory/load.js");
      const tally = diversityTally(options);
      for await (const batch of readBatches(paths, options)) batch.forEach(tally.add);
      print(tally.result(), options);
    });

  logCommand(program, "workflows")
    .description("Cluster trajectories into workflows, each with its share and its most typical trajectory.")
    .addOption(stepOption())
    .option("--count <n>", "how many to look for (default: as many as explain the differences)", countOption)
    .action(async (paths: string[], options: LogFlags & WorkflowOptions) => {
      const { workflows } = await import("../analysis/workflows.js");
      print(workflows(await load(paths, options), options), options);
    });

  logCommand(program, "compare")
    .description("Compare scores, paired by instance. Each path is an arm; one path is split by model and harness.")
    .option("--by <fields>", "pool the paths, and tell arms apart by these fields", listOption)
    .option("--baseline <name>", "the arm to measure the others against (default: the first)")
    .option("--margin <share>", "how far under the baseline still counts as within (default: 0.05)", numberOption)
    .addOption(new Option("--correction <method>", "for several arms").choices(["holm", "benjamini-hochberg"]))
    .action(async (paths: string[], options: LogFlags & CompareOptions) => {
      const { compare } = await import("../analysis/compare.js");
      const exclusions = paths.filter((path) => path.startsWith("!"));
      const given = paths.filter((path) => !exclusions.includes(path));
      if (options.by || given.length === 1) return print(compare(await load(paths, options), options), options);
      const arms = given.map(async (path) => [path, await load([path, ...exclusions], options)] as const);
      print(compare(new Map(await Promise.all(arms)), options), options);
    });

  logCommand(program, "assess")
    .description("Say from an agent's logs whether adapting a small model is worth a try: go, unclear or no-go.")
    .option("--runs <n>", "how many runs of the job are still to come", numberOption)
    .option("--search-usd <dollars>", "what adapting will cost (default: 20+20+20)", searchesOption)
    .option("--cost-usd <dollars>", "what a run costs today, in place of what the logs say", numberOption)
    .option("--small-price <price>", priceHelp, priceOption)
    .option("--by <fields>", "what tells jobs apart (default: task, model and harness)", listOption)
    .addOption(stepOption())
    .action(async (paths: string[], options: LogFlags & AssessOptions) => {
      const { assess } = await import("../analysis/assess.js");
      const { loadStudy } = await import("../paper/study.js");
      print(assess(await load(paths, options), await loadStudy(), options), options);
    });
}

function addPlanningCommands(program: Command): void {
  const command = (name: string): Command => program.command(name).option(...jsonOption);

  command("break-even")
    .description("Find after how many runs a small model has repaid its searches.")
    .requiredOption("--search-usd <dollars>", "every search that was paid for, such as 20+20+20", searchesOption)
    .requiredOption("--frontier <dollars|path>", "what a run costs today, or logs or a table of such runs")
    .requiredOption("--small <dollars|path>", "the same for the small model")
    .option("--frontier-price <price>", priceHelp, priceOption)
    .option("--small-price <price>", "the same for the small model", priceOption)
    .option("--failure-usd <dollars>", "what a failed run costs to put right", numberOption)
    .option(...skipOption)
    .action(async (options: LogFlags & BreakEvenOptions & { frontier: string; small: string }) => {
      const { breakEven } = await import("../analysis/break-even.js");
      const costs = async (given: string): Promise<Costs> =>
        given.trim() && Number.isFinite(Number(given)) ? Number(given) : load(given, options);
      print(
        breakEven({ ...options, frontier: await costs(options.frontier), small: await costs(options.small) }),
        options,
      );
    });

  command("sample-size")
    .description("Find how many instances it takes to show a difference in score.")
    .argument("<difference>", "such as 0.05 for five points", numberOption)
    .option("--baseline <score>", "the lower of the two pass rates (default: the worst case)", numberOption)
    .option("--sd <number>", "the standard deviation of the differences in a pilot run", numberOption)
    .option("--power <chance>", "the chance of finding the difference (default: 0.8)", numberOption)
    .action(async (difference: number, options: LogFlags & PowerOptions) => {
      const { instancesNeeded } = await import("../stats/power.js");
      print(instancesNeeded(difference, options), options);
    });

  command("correlate")
    .description("Give Spearman's rank correlation between two columns of a table.")
    .argument("<table>", "a CSV, TSV, JSON or JSONL file")
    .argument("<x>", "a column's name")
    .argument("<y>", "another column's name")
    .action(async (table: string, x: string, y: string, options: LogFlags) => {
      const { spearman } = await import("../stats/spearman.js");
      const { numberIn, readTable } = await import("../trajectory/table.js");
      const { dropTotals } = await import("../trajectory/formats/rows.js");
      const rows = await readTable(table, { required: [x, y] });
      for (const row of dropTotals(rows)) say(`Skipped ${row}.`);
      const column = (name: string): (number | undefined)[] => rows.map((row) => numberIn(row, name));
      print(spearman(column(x), column(y)), options);
    });
}

export function addAnalysisCommands(program: Command): void {
  addMeasuringCommands(program);
  addPlanningCommands(program);
}
