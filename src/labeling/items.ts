import { detect, type Finding } from "../analysis/failures/detect.js";
import { contentKey } from "../analysis/failures/labels.js";
import { failureContext } from "../analysis/failures/norms.js";
import { contentHash } from "../base/json.js";
import { succeeded, type Trajectory } from "../trajectory/record.js";

/** A change to a harness. A search's candidates are these. */
export interface HarnessEdit {
  id: string;
  index: number;
  parents: string[];
  proposer: string;
  reason: string;
  outcome: string;
  diff: string;
}

/** The group's name when nothing sets trajectories apart. */
export const soleGroup = "all";

interface Listed {
  key: string;
  name: string;
  /** The groups that it belongs to, once for each copy of it. */
  groups: string[];
  findings: Finding[];
  /** What the stratified queue balances, and the estimates weight by. */
  stratum: string;
}

/** Trajectories with the same content are one item, and share its labels. */
export interface TrajectoryItem extends Listed {
  trajectory: Trajectory;
  copies: Trajectory[];
}

export interface EditItem extends Listed {
  edit: HarnessEdit;
}

export type Item = TrajectoryItem | EditItem;

export function isEdit(item: Item): item is EditItem {
  return "edit" in item;
}

export function isTrajectory(item: Item): item is TrajectoryItem {
  return "trajectory" in item;
}

/** Includes a trajectory without a score, which may have failed. */
export function notPassed(trajectory: Trajectory): boolean {
  return !succeeded(trajectory);
}

export function isFailure(item: Item): item is TrajectoryItem {
  return isTrajectory(item) && notPassed(item.trajectory);
}

/** The catch-all, when it has no call to point at. It cites the last step only for want of a better one. */
export function isGuess({ detector, tool }: Finding): boolean {
  return detector === "wrong-answer" && tool === undefined;
}

/** A run's episodes have hashes for ids, which tell a reader nothing. */
export function titleOf(item: Item): string {
  if (isEdit(item)) return item.name;
  const { source, instance } = item.trajectory;
  return source?.format === "harness-lab" && instance ? `${instance} · ${item.groups[0]}` : item.name;
}

function trajectoryItems(trajectories: Trajectory[], groupOf: (trajectory: Trajectory) => string): TrajectoryItem[] {
  const context = failureContext(trajectories);
  const usable = trajectories.filter(({ missing, steps }) => missing === undefined && steps.length);
  return [...Map.groupBy(usable, contentKey)].map(([key, copies]) => {
    const trajectory = copies.find(notPassed) ?? copies[0]!;
    const findings = detect(trajectory, context);
    const stratum = findings[0]?.detector ?? "no finding";
    return { key, name: trajectory.id, groups: copies.map(groupOf), findings, stratum, trajectory, copies };
  });
}

function editItem(edit: HarnessEdit): EditItem {
  const key = contentHash(["edit", edit.parents, edit.id]);
  return { key, name: `edit ${edit.index}`, groups: [], findings: [], stratum: edit.outcome, edit };
}

/**
 * In order of key. Keys are hashes, so this order is random, is the same for every rater, and keeps its sequence when
 * logs are added.
 */
export function itemsOf(
  trajectories: Trajectory[],
  edits: HarnessEdit[],
  groupOf: (trajectory: Trajectory) => string,
): Item[] {
  return [...trajectoryItems(trajectories, groupOf), ...edits.map(editItem)].sort((a, b) => (a.key < b.key ? -1 : 1));
}
