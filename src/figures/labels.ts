import { maxBy } from "../base/lists.js";

/** All in pixels, with y growing downwards. */
export interface Spot {
  x: number;
  y: number;
}

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Size {
  width: number;
  height: number;
}

/** The label's centre from its point and, where the two are far apart, the end of the line that joins them. */
export interface Placement {
  dx: number;
  dy: number;
  leader?: Spot;
}

export interface Obstacles {
  /** Markers and text. No label covers one. */
  solid: Box[];
  /** Lines and error bars. A label crosses one only for want of room. */
  lines: [Spot, Spot][];
}

const distances = [6, 9, 16, 26, 40, 58];
const leaderFrom = 12;
/** In order of preference: beside, above and below, then the diagonals. */
const angles = [0, 180, 270, 90, 315, 225, 45, 135, 340, 200, 20, 160, 290, 250, 70, 110];

export function boxAround({ x, y }: Spot, { width, height }: Size): Box {
  return { left: x - width / 2, top: y - height / 2, right: x + width / 2, bottom: y + height / 2 };
}

function overlap(a: Box, b: Box): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

function crosses([from, to]: [Spot, Spot], box: Box): boolean {
  const span = boxAround(
    { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 },
    { width: Math.abs(to.x - from.x), height: Math.abs(to.y - from.y) },
  );
  if (!overlap(span, box)) return false;
  const side = (x: number, y: number): boolean => (to.x - from.x) * (y - from.y) > (to.y - from.y) * (x - from.x);
  const { left, top, right, bottom } = box;
  return new Set([side(left, top), side(right, top), side(left, bottom), side(right, bottom)]).size > 1;
}

function distance({ x, y }: Spot, box: Box): number {
  return Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
}

interface Option {
  placement: Placement;
  box: Box;
  leader?: [Spot, Spot];
  cost: number;
}

function optionsFor(label: Spot & Size, anchors: Spot[], plot: Size, { solid, lines }: Obstacles): Option[] {
  return distances.flatMap((reach) =>
    angles.flatMap((angle, rank): Option[] => {
      const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
      const edge = (direction: number): number => Math.max(-1, Math.min(1, direction * 1.5));
      const tip = { x: Math.round(cos * reach), y: Math.round(sin * reach) };
      const dx = Math.round(tip.x + (edge(cos) * label.width) / 2);
      const dy = Math.round(tip.y + (edge(sin) * label.height) / 2);
      const box = boxAround({ x: label.x + dx, y: label.y + dy }, label);
      if (box.left < 0 || box.top < 0 || box.right > plot.width || box.bottom > plot.height) return [];
      if (solid.some((other) => overlap(box, other))) return [];
      const leader: Option["leader"] =
        reach < leaderFrom ? undefined : [label, { x: label.x + tip.x, y: label.y + tip.y }];
      // Without a leader, a label seems to belong to whichever point is nearest.
      const own = distance(label, box);
      const rivals = leader ? 0 : anchors.filter((other) => other !== label && distance(other, box) < own + 3).length;
      const pierced = leader ? solid.filter((other) => distance(label, other) > 0 && crosses(leader, other)).length : 0;
      const crossed = lines.filter((line) => crosses(line, box)).length;
      const cost = reach + rank / 2 + 45 * crossed + 25 * rivals + 30 * pierced;
      return [{ placement: { dx, dy, ...(leader && { leader: tip }) }, box, leader, cost }];
    }),
  );
}

/**
 * Gives each label the best free spot near its point, the one with the fewest choices first. A label with no free spot
 * gets none.
 */
export function placeLabels(labels: (Spot & Size)[], plot: Size, obstacles: Obstacles): (Placement | undefined)[] {
  const placed: (Placement | undefined)[] = labels.map(() => undefined);
  const taken: Option[] = [];
  const queue = labels
    .map((label, index) => ({ index, options: optionsFor(label, labels, plot, obstacles) }))
    .map((entry) => ({ ...entry, ease: entry.options.reduce((total, { cost }) => total + 1 / cost ** 2, 0) }))
    .sort((a, b) => a.ease - b.ease);
  const clash = (a: Option, b: Option): boolean =>
    overlap(a.box, b.box) || (!!a.leader && crosses(a.leader, b.box)) || (!!b.leader && crosses(b.leader, a.box));
  for (const { index, options } of queue) {
    const free = options.filter((option) => !taken.some((other) => clash(option, other)));
    const best = maxBy(free, ({ cost }) => -cost);
    if (!best) continue;
    taken.push(best);
    placed[index] = best.placement;
  }
  return placed;
}

/** The corner of the plot in which a note of this size covers least. */
export function emptiestCorner(note: Size, plot: Size, { solid, lines }: Obstacles): Box {
  const [x, y] = [note.width / 2 + 6, note.height / 2 + 5];
  const corners = [
    { x: plot.width - x, y },
    { x: plot.width - x, y: plot.height - y },
    { x, y: plot.height - y },
    { x, y },
  ].map((centre) => boxAround(centre, note));
  const covered = (box: Box): number =>
    3 * solid.filter((other) => overlap(box, other)).length + lines.filter((line) => crosses(line, box)).length;
  return maxBy(corners, (box) => -covered(box))!;
}
