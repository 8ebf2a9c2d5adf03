import { UserError } from "../base/errors.js";
import { contentHash } from "../base/json.js";
import type { Model } from "../models/contract.js";
import type { Step, Trajectory } from "../trajectory/record.js";
import type { CallTool, EpisodeContext, Instance, Task } from "./task.js";
import { execute, specOf } from "./toolbox.js";

/** The graded trajectory of the task's reference solver, which works through the agent's own tools. */
export async function solveInstance(
  task: Task,
  instance: Instance,
  context: EpisodeContext = { meter: (judge: Model) => judge },
): Promise<Trajectory> {
  if (!task.solve) throw new UserError(`The task ${task.name} has no reference solver. Give it a solve function.`);
  const environment = await task.start(instance, context);
  const steps: Step[] = [
    { role: "system", text: task.instructions, calls: [] },
    { role: "user", text: instance.input, calls: [] },
  ];
  const call: CallTool = async (name, args = {}) => {
    const request = { id: `call${steps.length}`, name, arguments: JSON.parse(JSON.stringify(args)) };
    const outcome = await execute(environment.tools, request, context.signal);
    steps.push({ role: "agent", text: "", calls: [outcome] });
    if (outcome.isError) throw new Error(`${name} failed: ${outcome.result}`);
    return outcome.result;
  };
  try {
    const answer = await task.solve(instance, call);
    steps.push({ role: "agent", text: answer, calls: [] });
    const names = { task: task.name, instance: instance.id, model: "reference solver" };
    const grade = await environment.grade(answer);
    const tools = environment.tools.map(specOf);
    return { id: contentHash(names), ...names, tools, steps, usage: {}, stop: "finished", ...grade };
  } finally {
    await environment.close?.();
  }
}
