import { join } from "node:path";
import { kindOf } from "../agent/components/index.js";
import { type Harness, parseHarness } from "../agent/harness.js";
import { breakEven } from "../analysis/break-even.js";
import { UserError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { meanOfKnown } from "../base/lists.js";
import type { Interval } from "../base/terms.js";
import { present } from "../base/view.js";
import type { Episode } from "../runs/contract.js";
import { hasScore, productionOf } from "../runs/measures.js";
import { type RecordedRun, readRun } from "../runs/read.js";
import { hypervolume, knee, paretoFront } from "../stats/pareto.js";
import { meanInterval, nonInferiority, pairedGain } from "../stats/scores.js";
import { type Choice, choicesIn, harnessFolder, looksOf } from "./choice.js";
import type { Arm, CandidateRow, ComponentRow, Report } from "./report-types.js";
import { reportView } from "./report-view.js";
import { caveatsOf, verdictOn } from "./verdict.js";

function bounds({ estimate, low, high }: Interval): Interval {
  return { estimate, low, high };
}

/** Each arm's held-out episodes, on the instances where every arm has a score. */
function heldOut({ arms }: Choice, episodes: Episode[]): { paired: Episode[]; missing: number }[] {
  const byArm = Map.groupBy(episodes, ({ split, model, harness }) => `${split} ${model} ${harness}`);
  const own = arms.map(({ model, harness }) => byArm.get(`test ${model} ${harness}`) ?? []);
  const scored = own.map((all) => new Set(all.filter(hasScore).map(({ instance }) => instance)));
  return own.map((all) => ({
    paired: all.filter((episode) => hasScore(episode) && scored.every((ids) => ids.has(episode.instance))),
    missing: all.filter((episode) => !hasScore(episode)).length,
  }));
}

function componentRows({ components }: Harness, { worth }: Choice, episodes: Episode[]): ComponentRow[] {
  return components.map((component) => {
    const { name, kind } = component;
    const { summary, modes, strategy } = kindOf(component);
    const acted = meanOfKnown(episodes.map((episode) => Number(Boolean(episode.acted?.[name]))));
    return { name, kind, does: summary(component), modes, strategy, acted, worth: worth[name] ?? null };
  });
}

/** A candidate that was dropped early ran on few instances, so a lucky score would put it on the front. */
function tradeOffs(candidates: CandidateRow[], { validationInstances }: Choice): Report["pareto"] {
  const rows = candidates.filter(
    ({ score, outcome, instances }) => score !== null && (outcome !== "dropped" || instances === validationInstances),
  );
  const objectives = { score: "max", tokens: "min", seconds: "min" } as const;
  const past = (key: "tokens" | "seconds"): number => 1.1 * Math.max(0, ...rows.map((row) => row[key] ?? 0));
  const reference = { score: 0, tokens: past("tokens"), seconds: past("seconds") };
  return {
    front: paretoFront(rows, objectives).map(({ id }) => id),
    knee: knee(rows, objectives)?.id ?? null,
    hypervolume: hypervolume(rows, objectives, reference),
    reference,
  };
}

export function reportOf(run: Omit<RecordedRun, "harnesses">, dir?: string): Report {
  const choices = choicesIn(run.notes);
  const choice = choices.at(-1);
  const tested = choice ? heldOut(choice, run.episodes) : [];
  if (!choice || tested[0]!.paired.length === 0) {
    const cause = run.episodes.findLast(({ missing }) => missing)?.missing;
    const state = cause ? `episodes got no score (${cause})` : "the search is still running, or was stopped";
    throw new UserError(`${dir ?? "The run"} has no held-out result yet: ${state}. Run optimize again to finish it.`);
  }
  const arms = choice.arms.map((arm, index): Arm => {
    const { paired, missing } = tested[index]!;
    const modelCalls = meanOfKnown(paired.map((episode) => episode.modelCalls))!;
    return { ...arm, score: bounds(meanInterval(paired)), ...productionOf(paired), modelCalls, missing };
  });
  const episodesOf = (name: Arm["name"]): Episode[] | undefined =>
    tested[arms.findIndex((arm) => arm.name === name)]?.paired;
  const scoreOf = (name: Arm["name"]): number | null => arms.find((arm) => arm.name === name)?.score.estimate ?? null;
  const [baseline, example, adapted, frontier] = [
    tested[0]!.paired,
    episodesOf("one example"),
    episodesOf("adapted")!,
    episodesOf("frontier"),
  ];
  const harness = parseHarness(choice.harness);
  const { candidates } = choice;
  const { templates } = (run.settings.task as { settings: JsonObject }).settings;
  const replaced = frontier ?? choice.teacher.costUsd;

  const findings = {
    task: choice.task,
    templates: typeof templates === "number" ? templates : null,
    diversity: choice.teacher.diversity ?? null,
    model: arms[0]!.model,
    source: `measured on ${arms[0]!.model}`,
    method: String(run.settings.method),
    proposers: choice.proposers,
    teacher:
      choice.teacher.lessons > 0 ? `${choice.teacher.name}, on ${choice.teacher.lessons} training instances` : null,
    testInstances: new Set(adapted.map(({ instance }) => instance)).size,
    testLooks: looksOf(choices),
    baselineScore: arms[0]!.score.estimate,
    exampleScore: scoreOf("one example"),
    adaptedScore: scoreOf("adapted")!,
    validationScore: candidates.find(({ outcome }) => outcome === "chosen")!.score,
    gain:
      baseline[0]!.harness === adapted[0]!.harness
        ? { estimate: 0, low: 0, high: 0 }
        : bounds(pairedGain(baseline, adapted)),
    gainOverExample: example ? bounds(pairedGain(example, adapted)) : null,
    frontier: frontier ? nonInferiority(frontier, adapted) : null,
    spentUsd: run.spentUsd,
    spent: run.spent,
    plan: choice.plan,
    breakEven: replaced === null ? null : breakEven({ searchUsd: run.spentUsd, frontier: replaced, small: adapted }),
    arms,
    candidates,
    pareto: tradeOffs(candidates, choice),
    components: componentRows(harness, choice, adapted),
    harness,
    harnessDir: dir === undefined ? null : join(dir, harnessFolder(choices)),
  };
  const result: Report = {
    verdict: verdictOn(findings),
    caveats: caveatsOf(findings, choice),
    ...findings,
    trajectories: (name = "adapted") => run.trajectories(episodesOf(name) ?? []),
  };
  Object.defineProperty(result, "trajectories", { enumerable: false });
  return present(result, () => reportView(result));
}

/** The result of a search, from its folder alone. */
export async function report(dir: string): Promise<Report> {
  const run = await readRun(dir);
  if (run.kind !== "optimize")
    throw new UserError(`${dir} holds no search: its kind is "${run.kind}". Give a folder that optimize made.`);
  return reportOf(run, dir);
}
