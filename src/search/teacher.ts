import { genericHarness } from "../agent/harness.js";
import { solveInstance } from "../agent/reference.js";
import type { Instance, Task } from "../agent/task.js";
import { UserError } from "../base/errors.js";
import { contentHash, type Json } from "../base/json.js";
import type { Model } from "../models/contract.js";
import { inputOf, succeeded, type Trajectory } from "../trajectory/record.js";
import { shareOf } from "./allowance.js";
import type { Lab } from "./lab.js";

/** Who shows how the job is done: logs, a stronger model, the task's reference solver, or nobody. */
export type Teacher = readonly Trajectory[] | Model | "reference" | false;

export interface Teaching {
  /** As the report names it. */
  name: string | null;
  /** Successes, each on its own training instance. */
  lessons: Trajectory[];
}

const mostSolved = 2000;
/** A teaching model runs on this many instances at most, and stops at this share of the budget. */
const paidLessons = { count: 40, share: 0.25 };

export function isModel(value: unknown): value is Model {
  return typeof (value as Model | undefined)?.chat === "function";
}

export function teacherSettings(teacher: Teacher): Json {
  if (isModel(teacher)) return teacher.settings;
  return typeof teacher === "object" ? contentHash(teacher.map(({ steps, score }) => [steps, score])) : teacher;
}

/** A log belongs to the one instance with its request, or where several have it, to the one with its id too. */
function fromLogs(logs: readonly Trajectory[], task: Task, train: Instance[]): Trajectory[] {
  const spaced = (text: string): string => text.trim().replace(/\s+/g, " ");
  const byInput = Map.groupBy(task.instances, ({ input }) => spaced(input));
  const training = new Set(train);
  const lessons = logs.flatMap((log) => {
    const alike = byInput.get(spaced(inputOf(log))) ?? [];
    const instance = alike.length === 1 ? alike[0] : alike.find(({ id }) => id === log.instance);
    const usable = instance && training.has(instance) && succeeded(log) !== false && log.missing === undefined;
    return usable ? [{ ...log, instance: instance.id }] : [];
  });
  if (lessons.length > 0)
    return [...Map.groupBy(lessons, ({ instance }) => instance).values()].map(([first]) => first!);
  throw new UserError(
    `None of the teacher's ${logs.length} trajectories is a success on a training instance of ${task.name}. Give logs whose first user message is an instance's input.`,
  );
}

async function fromModel({ run, task, caps }: Lab, model: Model, train: Instance[]): Promise<Trajectory[]> {
  const lessons: Trajectory[] = [];
  const count = Math.min(train.length, paidLessons.count);
  for (let done = 0; done < count && shareOf(run.used(), caps) < paidLessons.share;) {
    const batch = train.slice(done, Math.min(count, done + Math.min(4, done + 1)));
    const jobs = batch.map((instance) => ({
      task,
      model,
      harness: genericHarness,
      instance,
      trial: 1,
      split: "train" as const,
    }));
    for (const episode of await run.play(jobs)) if (succeeded(episode)) lessons.push(await run.trajectory(episode));
    done += batch.length;
  }
  return lessons;
}

async function fromSolver({ run, task, host }: Lab, train: Instance[]): Promise<Trajectory[]> {
  const lessons: Trajectory[] = [];
  for (const instance of train.slice(0, mostSolved)) {
    host.signal.throwIfAborted();
    const context = { signal: host.signal, meter: (judge: Model) => run.meter(judge, `reference ${instance.id}`) };
    lessons.push(await solveInstance(task, instance, context));
  }
  return lessons.filter((lesson) => succeeded(lesson));
}

export async function teach(lab: Lab, teacher: Teacher, train: Instance[]): Promise<Teaching> {
  lab.activity = "Gathering the teacher's trajectories";
  if (teacher === false) return { name: null, lessons: [] };
  if (teacher === "reference") return { name: "the task's reference solver", lessons: await fromSolver(lab, train) };
  if (isModel(teacher)) return { name: teacher.name, lessons: await fromModel(lab, teacher, train) };
  return { name: "the logs given", lessons: fromLogs(teacher, lab.task, train) };
}
