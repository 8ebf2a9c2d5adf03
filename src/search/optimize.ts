import { join } from "node:path";
import { z } from "zod";
import { genericHarness, type Harness, harnessId, parseHarness } from "../agent/harness.js";
import { saveHarness } from "../agent/harness-files.js";
import type { Task } from "../agent/task.js";
import { specOf } from "../agent/toolbox.js";
import { peopleLabels } from "../analysis/failures/index.js";
import { stepSequence } from "../analysis/sequence.js";
import { sequenceDiversity } from "../analysis/spread.js";
import { parseWith, UserError } from "../base/errors.js";
import { currentHost, type Progress } from "../base/host.js";
import type { JsonObject } from "../base/json.js";
import { meanOfKnown } from "../base/lists.js";
import type { ToolSpec } from "../base/terms.js";
import type { Model } from "../models/contract.js";
import type { Note, RunOptions } from "../runs/contract.js";
import { taskSettings } from "../runs/keys.js";
import { openRun } from "../runs/open.js";
import { type Shares, type Splits, splitInstances } from "../runs/split.js";
import { measures } from "./allowance.js";
import { cellsOf } from "./candidate.js";
import { armOf, type Choice, choicesIn, findingsOf, harnessFolder } from "./choice.js";
import { type Constraint, choose } from "./choose.js";
import type { Proposer } from "./contract.js";
import { withComponents } from "./edits.js";
import { type Entrant, planTest, probes, runTest } from "./held-out.js";
import { Lab } from "./lab.js";
import { type MethodName, methods, type Proposers } from "./methods.js";
import { Pool } from "./pool.js";
import { exampleOf, fixedExamples, labelsOf, retrievedExamples, typicalRuns } from "./proposers/lessons.js";
import { report, reportOf } from "./report.js";
import type { Report } from "./report-types.js";
import { isModel, type Teacher, type Teaching, teach, teacherSettings } from "./teacher.js";

export interface OptimizeOptions extends RunOptions {
  task: Task;
  model: Model;
  /** Where the search starts, and the baseline. The default is the generic harness. */
  harness?: Harness;
  /** The default is the task's reference solver where it has one, and otherwise the frontier model. */
  teacher?: Teacher;
  /** A stronger model, which takes what free diagnosis leaves, or proposers to use in turn. */
  proposer?: Proposers;
  /** The model to be replaced. It is tested with the starting harness, for the verdict and the break-even. */
  frontier?: Model;
  /** Tests the frontier model with the adapted harness too. */
  adaptFrontier?: boolean;
  /** The default is "race". The others are baselines. */
  method?: MethodName;
  /** Independent searches under the one budget. The default is 1. */
  restarts?: number;
  /** Learns this many specialised harnesses behind a router. */
  mixture?: number;
  /** Picks the cheapest harness whose validation score is near the best. */
  cheapest?: Constraint;
  /** Episodes for each held-out instance. The default is 1. */
  trials?: number;
  /** Decides the split and the search. The default is 0. */
  seed?: number;
  /** The default is 0.2, 0.2 and 0.6. */
  shares?: Shares;
  /** Tests on at most this many held-out instances. */
  limit?: number;
  /** A folder of people's labels for the proposers. The default is the run's own `labels`. */
  labels?: string;
  /** Hears what the budget will buy, before the search starts. */
  onPlan?: (summary: string) => void;
}

const count = z.int().min(1);
const designSchema = z.object({
  method: z.enum(Object.keys(methods) as MethodName[]).default("race"),
  restarts: count.default(1),
  mixture: count.default(1),
  cheapest: z
    .strictObject({ within: z.number().min(0).max(1), by: z.enum(["costUsd", "tokens", "seconds"]).optional() })
    .optional(),
  trials: count.default(1),
  seed: z.number().default(0),
  limit: count.optional(),
  adaptFrontier: z.boolean().optional(),
});

/** The options, checked and with their defaults. */
type Design = OptimizeOptions &
  z.output<typeof designSchema> & { harness: Harness; teacher: Teacher; proposers: Proposer[]; splits: Splits };

function designOf(options: OptimizeOptions): { design: Design; settings: JsonObject } {
  const { task, model, frontier, shares } = options;
  const parsed = parseWith(designSchema, options, "An option");
  if (frontier?.name === model.name)
    throw new UserError(`Both models are named ${model.name}. Give the frontier model another name.`);
  const splits = splitInstances(task.instances, parsed.seed, shares);
  if (Object.values(splits).some(({ length }) => length === 0)) {
    throw new UserError(`${task.name} has too few distinct instances to train, validate and test on. Give 50 or more.`);
  }
  splits.test = splits.test.slice(0, parsed.limit);
  const harness = parseHarness(options.harness ?? genericHarness);
  const teacher = options.teacher ?? (task.solve ? "reference" : (frontier ?? false));
  const proposers = methods[parsed.method].proposers(options.proposer);
  const settings = {
    task: taskSettings(task),
    model: model.settings,
    frontier: frontier?.settings,
    harness: harnessId(harness),
    teacher: teacherSettings(teacher),
    proposers: proposers.map(({ name, settings: own }) => ({ name, settings: own })),
    shares,
    ...parsed,
  };
  return { design: { ...options, ...parsed, harness, teacher, proposers, splits }, settings };
}

/** Whatever the search is given, its baselines get too: with a teacher, one of them pastes in the typical lesson. */
function baselinesOf({ model, harness, frontier }: Design, { lessons }: Teaching): Entrant[] {
  const example = typicalRuns(lessons, 1).map((lesson) =>
    withComponents(harness, [{ ...fixedExamples([exampleOf(lesson)]), name: "pasted-example" }]),
  );
  const shown = lessons.map(exampleOf);
  const classifies = labelsOf(shown).length > 1 && shown.every(({ calls }) => calls.length === 0);
  const copying = classifies ? [parseHarness({ components: [{ ...retrievedExamples(lessons, 1), copy: true }] })] : [];
  return [
    { name: harness.components.length === 0 ? "generic" : "starting", model, harness },
    ...example.map((pasted): Entrant => ({ name: "one example", model, harness: pasted })),
    ...copying.map((copied): Entrant => ({ name: "nearest label", model, harness: copied })),
    ...(frontier ? [{ name: "frontier" as const, model: frontier, harness }] : []),
  ];
}

function entrantsOf({ model, frontier, adaptFrontier }: Design, baselines: Entrant[], harness: Harness): Entrant[] {
  const lifted = frontier && adaptFrontier ? [{ name: "frontier adapted" as const, model: frontier, harness }] : [];
  return [
    ...baselines.filter((one) => one.model === model),
    { name: "adapted", model, harness },
    ...baselines.filter((one) => one.model !== model),
    ...lifted,
  ];
}

async function toolsOf({ task, splits }: Design, { run, host }: Lab): Promise<ToolSpec[]> {
  const environment = await task.start(splits.train[0]!, {
    signal: host.signal,
    meter: (judge) => run.meter(judge, "tools"),
  });
  await environment.close?.();
  return environment.tools.map(specOf);
}

/** Searches and records the choice, unless the journal holds one that was made under at least this budget. */
async function decide(design: Design, lab: Lab, teaching: Teaching, baselines: Entrant[]): Promise<Choice> {
  const { task, dir, splits, proposers, trials } = design;
  const { run } = lab;
  const earlier = choicesIn(run.notes());
  const last = earlier.at(-1);
  if (last && measures.every((measure) => (run.budget[measure] ?? Infinity) <= (last.budget[measure] ?? Infinity)))
    return last;

  const priced = entrantsOf(design, baselines, design.harness).filter(({ name }) => name !== "adapted");
  const plan = await planTest(
    lab,
    priced,
    earlier.map(({ harness }) => harness),
    splits,
    trials,
  );
  design.onPlan?.(plan.summary);
  lab.remark = design.onPlan ? "" : plan.summary;
  const labels = design.labels ?? (dir && join(dir, "labels"));
  const sources = {
    proposers,
    tools: await toolsOf(design, lab),
    teacher: teaching.lessons,
    labels: labels ? peopleLabels(labels) : () => [],
    dir,
  };
  const start = lab.add(design.harness, { parents: [], proposer: "", reason: "The unchanged harness." });
  const pool = new Pool(lab, `seed${design.seed}`, start, splits.train, splits.validation);
  // The searches under earlier budgets replay from the journal, at no cost, and this one goes on from them.
  for (const { allowance } of [...earlier, plan]) {
    Object.assign(lab, allowance, { cutShort: false });
    await lab.upTo(1, () => lab.play([start], cellsOf(splits.train.slice(0, probes)), "train"));
    await choose(pool, sources, design);
  }
  run.throwIfDown();
  const findings = findingsOf(pool);
  const { name, lessons } = teaching;
  const choice: Choice = {
    type: "choice",
    task: task.name,
    budget: run.budget,
    arms: entrantsOf(design, baselines, findings.harness).map(armOf),
    instances: plan.instances.length,
    plan: plan.summary,
    allowance: plan.allowance,
    proposers: proposers.map((proposer) => proposer.name),
    teacher: {
      name,
      lessons: lessons.length,
      costUsd: meanOfKnown(lessons.map(({ usage }) => usage.costUsd)),
      diversity: sequenceDiversity(lessons.map((lesson) => stepSequence(lesson))),
    },
    ...findings,
  };
  run.note(choice as unknown as Note);
  return choice;
}

/**
 * Adapts a harness on the training and validation instances, and only then tests it on the held-out ones, all within
 * one budget. With `dir`, running it again resumes, and a raised budget continues the search.
 */
export async function optimize(options: OptimizeOptions): Promise<Report> {
  const { design, settings } = designOf(options);
  const { task, model, dir, splits, trials } = design;
  const host = currentHost(options);
  const onProgress = ({ label }: Progress): void => host.onProgress(lab.progress(label));
  const models = [model, design.frontier, design.teacher, design.proposer].filter(isModel);
  const run = await openRun({ ...options, kind: "optimize", settings, onProgress }, models);
  const lab: Lab = new Lab(run, task, model, host);
  try {
    const teaching = await teach(lab, design.teacher, splits.train);
    const baselines = baselinesOf(design, teaching);
    const choice = await decide(design, lab, teaching, baselines);
    const harness = parseHarness(choice.harness);
    const episodes = await runTest(
      lab,
      entrantsOf(design, baselines, harness),
      splits.test.slice(0, choice.instances),
      trials,
    );
    if (dir !== undefined) {
      // A folder that someone has edited since stays as it is.
      await saveHarness(harness, join(dir, harnessFolder(choicesIn(run.notes())))).catch((error) => {
        if (!(error instanceof UserError)) throw error;
      });
      return await report(dir);
    }
    const trajectories = (wanted = episodes) => Promise.all(wanted.map((episode) => run.trajectory(episode)));
    return reportOf({
      kind: "optimize",
      settings,
      notes: run.notes(),
      episodes,
      spent: run.spent(),
      spentUsd: run.spentUsd(),
      trajectories,
    });
  } finally {
    await run.close();
  }
}
