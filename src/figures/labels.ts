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

const distances = [6, 9, 14, 20, 28, 40, 58];
const leaderFrom = 12;
const leftOutCost = 1000;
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
      // An upright leader would pass for an error bar.
      if (reach >= leaderFrom && angle % 180 === 90) return [];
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
      const rivals = leader ? 0 : anchors.filter((other) => other !== label && distance(other, box) < own + 5).length;
      const pierced = leader ? solid.filter((other) => distance(label, other) > 0 && crosses(leader, other)).length : 0;
      const crossed = lines.filter((line) => crosses(line, box)).length;
      const cost = reach + rank / 2 + 45 * crossed + 25 * rivals + 30 * pierced;
      return [{ placement: { dx, dy, ...(leader && { leader: tip }) }, box, leader, cost }];
    }),
  );
}

function clash(a: Option, b: Option): boolean {
  const pierces = ({ leader }: Option, { box }: Option): boolean => leader !== undefined && crosses(leader, box);
  return overlap(a.box, b.box) || pierces(a, b) || pierces(b, a);
}

/**
 * Gives each label the best free spot near its point, or none where there is no room. A label takes another's spot when
 * that one can move and the two are better off together. Each move lowers the total cost, so the search ends.
 */
export function placeLabels(labels: (Spot & Size)[], plot: Size, obstacles: Obstacles): (Placement | undefined)[] {
  const options = labels.map((label) => optionsFor(label, labels, plot, obstacles).sort((a, b) => a.cost - b.cost));
  const seats: (Option | undefined)[] = labels.map(() => undefined);
  const costOf = (seat?: Option): number => seat?.cost ?? leftOutCost;
  const inTheWay = (option: Option, ...ignored: number[]): number[] =>
    [...seats.keys()].filter((other) => seats[other] && !ignored.includes(other) && clash(option, seats[other]));
  const improve = (index: number): boolean => {
    for (const option of options[index]!) {
      const saving = costOf(seats[index]) - option.cost;
      if (saving <= 0) break;
      const [rival, another] = inTheWay(option, index);
      if (another !== undefined) continue;
      if (rival !== undefined) {
        const moved = options[rival]!.find((spot) => !clash(spot, option) && !inTheWay(spot, index, rival).length);
        if (costOf(moved) - costOf(seats[rival]) >= saving) continue;
        seats[rival] = moved;
      }
      seats[index] = option;
      return true;
    }
    return false;
  };
  while (labels.filter((_, index) => improve(index)).length);
  return seats.map((seat) => seat?.placement);
}

/** The corner of the plot in which a note of this size covers least. */
export function emptiestCorner(note: Size, plot: Size, { solid, lines }: Obstacles): Box {
  const [x, y] = [note.width / 2 + 6, note.height / 2 + 5];
  const corners = [
    { x: plot.width - x, y },
    { x, y },
    { x: plot.width - x, y: plot.height - y },
    { x, y: plot.height - y },
  ];
  const covered = (box: Box): number =>
    3 * solid.filter((other) => overlap(box, other)).length + lines.filter((line) => crosses(line, box)).length;
  const withMargin = { width: note.width + 30, height: note.height + 30 };
  const crowding = (centre: Spot): number =>
    10 * covered(boxAround(centre, note)) + covered(boxAround(centre, withMargin));
  return boxAround(maxBy(corners, (centre) => -crowding(centre))!, note);
}
