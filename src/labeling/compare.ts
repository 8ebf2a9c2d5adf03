import { align } from "../analysis/distance.js";
import { canonical } from "../base/json.js";
import { instanceKeyOf } from "../stats/instances.js";
import { inputOf, type Step, succeeded, type Trajectory } from "../trajectory/record.js";
import { type Item, isTrajectory, type TrajectoryItem } from "./items.js";
import type { Comparison } from "./protocol.js";
import { stepView } from "./views.js";

const [rowsBefore, rowsAfter] = [40, 80];

/** Finds a successful run of an item's instance, by the same model if there is one. */
export function successFinder(items: Item[]): (item: TrajectoryItem) => Trajectory | undefined {
  const instanceOf = (trajectory: Trajectory): string => instanceKeyOf(trajectory) ?? inputOf(trajectory);
  const passed = items.filter(isTrajectory).flatMap(({ copies }) => copies.filter(succeeded));
  const successes = Map.groupBy(passed, instanceOf);
  return ({ trajectory, copies }) => {
    const others = successes.get(instanceOf(trajectory))?.filter((success) => !copies.includes(success));
    return others?.find(({ model }) => model === trajectory.model) ?? others?.[0];
  };
}

/**
 * Aligns two runs by who speaks and which tools are called. Wording always varies, so they diverge at the first call
 * that differs in name or arguments, or failing that at the agent's first different words.
 */
export function compare(own: Trajectory, success: Trajectory): Comparison {
  const outline = ({ steps }: Trajectory): string[] =>
    steps.map(({ role, calls }) => `${role} ${calls.map(({ name }) => name)}`);
  const deeds = (step?: Step): string => canonical(step?.calls.map((call) => [call.name, call.arguments]) ?? []);
  const words = (step?: Step): string => (step?.role === "agent" ? step.text : "");
  const aligned = align(outline(own), outline(success));
  const differing = (read: (step?: Step) => string): boolean[] =>
    aligned.map(({ a, b }) => read(own.steps[a ?? -1]) !== read(success.steps[b ?? -1]));
  const differs = [differing(deeds), differing(words)].find((flags) => flags.includes(true)) ?? [];
  const divergence = differs.indexOf(true);
  const from = Math.max(0, divergence - rowsBefore);
  const rows = aligned.slice(from, divergence + rowsAfter).map(({ a, b }, at) => ({
    own: a === null ? undefined : stepView(own, a + 1),
    other: b === null ? undefined : stepView(success, b + 1),
    same: !differs[from + at],
  }));
  return {
    name: success.id,
    rows,
    divergence: divergence - from,
    omitted: [from, aligned.length - from - rows.length],
  };
}
