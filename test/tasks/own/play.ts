import { runEpisode } from "../../../src/agent/episode.js";
import { genericHarness, type Task } from "../../../src/index.js";
import { type Scripted, scriptedModel } from "../../support/scripted-model.js";

/** One episode of the real loop, in which the agent says what it is told to. */
export function play(task: Task, script: Scripted[], at = 0) {
  return runEpisode({
    task,
    instance: task.instances[at]!,
    harness: genericHarness,
    model: scriptedModel(script),
    trial: 1,
  });
}

export const resultsOf = ({ steps }: Awaited<ReturnType<typeof play>>) =>
  steps.flatMap((step) => step.calls.map((call) => call.result));
