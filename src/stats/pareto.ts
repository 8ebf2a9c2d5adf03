import { extent, sum } from "simple-statistics";
import { UserError } from "../base/errors.js";
import { maxBy } from "../base/lists.js";
import { isKnown, type Sample } from "./samples.js";

/** Which fields count, and which way is better, such as `{ score: "max", tokens: "min" }`. Unknown counts as worst. */
export type Objectives<Item> = { [Key in keyof Item]?: "max" | "min" };

/** The item's objectives, signed so that more is better. */
function meritsOf<Item>(item: Partial<Record<keyof Item, unknown>>, objectives: Objectives<Item>): number[] {
  const keys = Object.keys(objectives) as (keyof Item)[];
  if (!keys.length || keys.some((key) => objectives[key] !== "max" && objectives[key] !== "min")) {
    throw new UserError('Say which way each objective is better, as in { score: "max", tokens: "min" }.');
  }
  return keys.map((key) => {
    const value = item[key] as Sample[number];
    return isKnown(value) ? (objectives[key] === "max" ? value : -value) : -Infinity;
  });
}

function dominates(a: number[], b: number[]): boolean {
  return a.every((merit, axis) => merit >= b[axis]!) && a.some((merit, axis) => merit > b[axis]!);
}

/** The items that no other beats on one objective without losing on another, in their given order. */
export function paretoFront<Item extends object>(items: readonly Item[], objectives: Objectives<Item>): Item[] {
  const points = items.map((item) => meritsOf(item, objectives));
  let front: number[] = [];
  for (const [index, point] of points.entries()) {
    if (front.some((member) => dominates(points[member]!, point))) continue;
    front = [...front.filter((member) => !dominates(point, points[member]!)), index];
  }
  return front.map((index) => items[index]!);
}

/** The volume of the union of boxes from the origin to each corner, slice by slice along one axis. */
function volume(corners: number[][], axis: number): number {
  const sorted = corners.toSorted((a, b) => b[axis]! - a[axis]!);
  if (axis === 0) return sorted[0]?.[0] ?? 0;
  const thickness = (index: number): number => sorted[index]![axis]! - (sorted[index + 1]?.[axis] ?? 0);
  return sum(sorted.map((_, index) => thickness(index) * volume(sorted.slice(0, index + 1), axis - 1)));
}

/** The volume that the items dominate, measured from `reference`, the worst point of interest (Zitzler, 1998). */
export function hypervolume<Item extends object>(
  items: readonly Item[],
  objectives: Objectives<Item>,
  reference: { [Key in keyof Item]?: number },
): number {
  const origin = meritsOf(reference, objectives);
  if (origin.includes(-Infinity)) throw new UserError("The reference point needs a value for every objective.");
  const corners = paretoFront(items, objectives)
    .map((item) => meritsOf(item, objectives).map((merit, axis) => merit - origin[axis]!))
    .filter((corner) => corner.every((side) => side > 0));
  return volume(corners, origin.length - 1);
}

/**
 * The best compromise: the member of the front nearest to the ideal point, once each objective is scaled to the front's
 * range. A tie goes to the better on the first objective. Undefined when there are no items.
 */
export function knee<Item extends object>(items: readonly Item[], objectives: Objectives<Item>): Item | undefined {
  const front = paretoFront(items, objectives)
    .map((item) => ({ item, merits: meritsOf(item, objectives) }))
    .sort((a, b) => b.merits[0]! - a.merits[0]! || 0);
  const ranges = Object.keys(objectives).map((_, axis) => {
    const known = front.map(({ merits }) => merits[axis]!).filter(Number.isFinite);
    return known.length ? extent(known) : [0, 0];
  });
  const shortfall = (merit: number, axis: number): number => {
    const [worst, best] = ranges[axis] as [number, number];
    return Math.min(1, (best - merit) / (best - worst || 1));
  };
  return maxBy(front, ({ merits }) => -Math.hypot(...merits.map(shortfall)))?.item;
}
