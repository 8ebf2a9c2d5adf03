import pLimit from "p-limit";
import { solveInstance } from "../agent/reference.js";
import type { EpisodeContext, Grade, Instance, Task } from "../agent/task.js";
import { messageOf, UserError } from "../base/errors.js";
import { currentHost, type Host } from "../base/host.js";
import { meanOfKnown, unique } from "../base/lists.js";
import { type Block, present } from "../base/view.js";
import { instancesNeeded } from "../stats/power.js";
import { splitInstances } from "./split.js";

export interface TaskCheck {
  name: string;
  /** A bundled task's size. */
  size?: string;
  /** How many were checked. */
  instances: number;
  /** Null without a reference solver. */
  referenceScore: number | null;
  /** The score of an agent that calls nothing and says "Done." */
  idleScore: number | null;
  /** False when the reference solver lost a point, or anything crashed. */
  sound: boolean;
  warnings: string[];
}

const atOnce = 2;
/** A check has no budget, so it asks a judge about only this many instances. */
const mostJudged = 10;
const leastToLearnFrom = 5;
const largeGain = 0.3;

async function idle(task: Task, instance: Instance, context: EpisodeContext): Promise<Grade> {
  const environment = await task.start(instance, context);
  try {
    return await environment.grade("Done.");
  } finally {
    await environment.close?.();
  }
}

function splitWarnings({ instances }: Task): string[] {
  const { train, validation, test } = splitInstances(instances, 0);
  const needed = instancesNeeded(largeGain).instances;
  const dropped = instances.length - train.length - validation.length - test.length;
  return [
    test.length < needed &&
      `The test split has ${test.length} of the ${needed} instances needed to show even a gain of ${largeGain}. Add more.`,
    Math.min(train.length, validation.length) < leastToLearnFrom &&
      `A search would learn from only ${train.length} and choose by ${validation.length}. Add instances.`,
    dropped > 0 && `${dropped} instances repeat one in a more held-out split, so a search leaves them out.`,
  ].filter((warning) => warning !== false);
}

export function checksView(checks: TaskCheck[]): Block[] {
  const columns = [
    { key: "name", label: "task" },
    ...(checks.some(({ size }) => size) ? [{ key: "size" }] : []),
    { key: "instances" },
    { key: "referenceScore", label: "reference", digits: 2 },
    { key: "idleScore", label: "idle", digits: 2 },
  ];
  const notes = checks.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}`));
  return [
    { table: { columns, rows: checks.map(({ warnings, ...row }) => row) } },
    ...unique(notes).map((text) => ({ text })),
  ];
}

/** Tests a task without an agent's model: its reference solver should score 1, and an idle agent 0. */
export async function checkTask(task: Task, host: Host = {}): Promise<TaskCheck> {
  const { signal, onProgress } = currentHost(host);
  const stopped = new AbortController();
  const crashes: string[] = [];
  let judged = false;
  const context: EpisodeContext = {
    signal,
    meter(judge) {
      judged = true;
      return judge;
    },
  };
  async function attempt({ id }: Instance, grading: Promise<Partial<Grade>>) {
    try {
      const { score, feedback = "" } = await grading;
      if (!(score! >= 0 && score! <= 1)) throw new Error(`its score ${score} is not 0 to 1`);
      return { id, score: score!, feedback };
    } catch (error) {
      if (error instanceof UserError || signal.aborted) stopped.abort(error);
      crashes.push(`${id}: ${messageOf(error)}`);
      return undefined;
    }
  }
  const outcomes = await pLimit(atOnce).map(task.instances, async (instance, at) => {
    if (signal.aborted || stopped.signal.aborted || (judged && at >= mostJudged)) return [];
    onProgress({ label: `Checking ${task.name}`, fraction: at / task.instances.length });
    const reference = task.solve && (await attempt(instance, solveInstance(task, instance, context)));
    return [{ reference, idle: await attempt(instance, idle(task, instance, context)) }];
  });
  AbortSignal.any([signal, stopped.signal]).throwIfAborted();
  const checked = outcomes.flat();
  const lost = checked.flatMap(({ reference }) => (reference && reference.score < 1 ? [reference] : []));
  const free = checked.flatMap(({ idle }) => (idle?.score ? [idle] : []));
  const warnings = [
    crashes.length > 0 && `The task, its solver or its grader crashed ${crashes.length} times, first on ${crashes[0]}`,
    lost[0] && `The reference solver scores below 1 on ${lost.length}, first on ${lost[0].id}. ${lost[0].feedback}`,
    free[0] &&
      `An idle agent scores above zero on ${free.length}, first on ${free[0].id}. Make the grader ask for evidence of work.`,
    !task.solve &&
      "There is no reference solver, so nothing shows that a score of 1 is possible. Give a solve function.",
    checked.length < task.instances.length && `Only ${checked.length} instances were checked, to spare the judge.`,
  ].filter((warning) => typeof warning === "string");
  const check: TaskCheck = {
    name: task.name,
    ...(typeof task.settings.size === "string" && { size: task.settings.size }),
    instances: checked.length,
    referenceScore: meanOfKnown(checked.map(({ reference }) => reference?.score)),
    idleScore: meanOfKnown(checked.map(({ idle }) => idle?.score)),
    sound: !crashes.length && !lost.length,
    warnings: [...warnings, ...splitWarnings(task)],
  };
  return present(check, () => checksView([check]));
}
