import { expect } from "vitest";
import { solveInstance } from "../../src/agent/reference.js";

export const sizes = ["small", "full"] as const;

/** The grade of an agent that runs `act` on an instance. */
export function play(task, act, index = 0) {
  const solve = async (instance, call) => (await act(call, instance)) ?? "Done.";
  return solveInstance({ ...task, solve }, task.instances[index]);
}

/** The reference solver, with `alter` choosing each call's arguments. It skips a call for which that gives nothing. */
export function playAltered(task, alter, index = 0) {
  const altered = (call) => (name, args) => {
    const changed = alter(name, args ?? {});
    return changed ? call(name, changed) : "";
  };
  return play(task, (call, instance) => task.solve(instance, altered(call)), index);
}

/** The reference solver, and then `act`. */
export function playAfter(task, act, index = 0) {
  return play(task, (call, instance) => task.solve(instance, call).then(() => act(call, instance)), index);
}

export async function expectSolvable(task, idleInstances = task.instances.length) {
  for (const [index, instance] of task.instances.entries()) {
    expect(await solveInstance(task, instance), instance.id).toMatchObject({ score: 1, feedback: "Correct." });
    if (index < idleInstances) expect((await play(task, () => "", index)).score, instance.id).toBe(0);
  }
}
