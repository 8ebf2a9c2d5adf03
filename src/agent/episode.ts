import { messageOf, UserError } from "../base/errors.js";
import { contentHash } from "../base/json.js";
import { type Model, Outage } from "../models/contract.js";
import { answerOf, type Trajectory } from "../trajectory/record.js";
import { perform } from "./assemble.js";
import { type Harness, harnessId, parseHarness } from "./harness.js";
import type { Environment, Instance, Task } from "./task.js";

export interface EpisodeOptions {
  task: Task;
  instance: Instance;
  harness: Harness;
  model: Model;
  trial: number;
  signal?: AbortSignal;
  /** Puts a judge's calls in the run's journal and budget. */
  meter?: (model: Model) => Model;
}

/** Wraps a judge so that a failure of the run, such as a spent budget, is not taken for a grader's crash. */
function watched(judge: Model, onFailure: (error: unknown) => void): Model {
  return {
    ...judge,
    chat: (request, signal) =>
      judge.chat(request, signal).catch((error) => {
        onFailure(error);
        throw error;
      }),
  };
}

async function gradeInto(record: Trajectory, environment: Environment): Promise<void> {
  try {
    // An agent that was cut short gave no answer, though what it did to the environment still counts.
    const { score, feedback } = await environment.grade(record.stop === "finished" ? answerOf(record) : "");
    if (typeof score !== "number" || !(score >= 0 && score <= 1)) throw new Error(`its score ${score} is not 0 to 1`);
    Object.assign(record, { score, feedback });
  } catch (error) {
    if (error instanceof UserError) throw error;
    record.missing = `The grader failed: ${messageOf(error)}`;
  }
}

/** One graded episode in a fresh environment. An outage or a grader's crash is missing data. Other errors pass. */
export async function runEpisode(options: EpisodeOptions): Promise<Trajectory> {
  const { task, instance, model, trial, signal, meter = (judge) => judge } = options;
  const harness = parseHarness(options.harness);
  const names = { task: task.name, instance: instance.id, trial, model: model.name, harness: harnessId(harness) };
  const record: Trajectory = { id: contentHash(names), ...names, steps: [], usage: {} };
  const judgeFailures: unknown[] = [];
  let environment: Environment | undefined;
  try {
    environment = await task.start(instance, {
      signal,
      meter: (judge) => watched(meter(judge), (error) => judgeFailures.push(error)),
    });
    const { instructions, maxSteps, maxOutputTokens } = task;
    const { tools } = environment;
    await perform(
      { model, harness, instructions, input: instance.input, tools, maxSteps, maxOutputTokens, trial, signal },
      record,
    );
    await gradeInto(record, environment);
    signal?.throwIfAborted();
    if (record.missing && judgeFailures.length > 0) throw judgeFailures[0];
  } catch (error) {
    if (!(error instanceof Outage)) throw error;
    record.missing = error.message;
  } finally {
    await environment?.close?.();
  }
  return record;
}
