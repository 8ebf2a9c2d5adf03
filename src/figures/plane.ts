import { unique } from "../base/lists.js";
import type { Interval } from "../base/terms.js";
import { type Axis, layerOf, scaleFor } from "./axes.js";
import { type Caption, type Figure, type FigureOptions, figureOf, heightOf, type Spec, widthOf } from "./figure.js";
import { shorten, textWidth, widest } from "./fonts.js";
import { boxAround, emptiestCorner, type Obstacles, placeLabels, type Size, type Spot } from "./labels.js";
import { faint, legendFor, muted, seriesEncoding, smallFont } from "./theme.js";
import { type Estimate, extent, intervalOf } from "./values.js";

export interface Point {
  x: number;
  y: Estimate;
  series: string;
  label?: string;
  /** Not drawn: it only anchors its label. */
  hidden?: boolean;
}

export interface Line {
  path: Spot[];
  /** Takes the series' colour. Other lines are thin and grey. */
  series?: string;
  dashed?: boolean;
}

export interface Plane extends Caption {
  x: Axis;
  y: Axis;
  points: Point[];
  lines?: Line[];
  /** Goes in the emptiest corner. */
  note?: string[];
  /** False where labels name every series. */
  legend?: boolean;
}

const lineHeight = 12;
const markerSize = { width: 9, height: 9 };
/** More labels than this cannot be read at any width. */
const mostLabels = 60;

/** The path that keeps each value until the next. */
export function steps(path: Spot[]): Spot[] {
  return path.flatMap((spot, index) => (index ? [{ x: spot.x, y: path[index - 1]!.y }, spot] : [spot]));
}

type Marker = Omit<Point, "y"> & Omit<Interval, "estimate"> & Spot;

function obstaclesOf(markers: Marker[], lines: Line[], pixel: (spot: Spot) => Spot): Obstacles {
  const pairs = (path: Spot[]): [Spot, Spot][] => path.slice(1).map((to, index) => [pixel(path[index]!), pixel(to)]);
  const bars = markers
    .filter(({ low, high }) => low < high)
    .map(({ x, low, high }) => [low, high].map((y) => ({ x, y })));
  return {
    solid: markers.filter(({ hidden }) => !hidden).map((marker) => boxAround(pixel(marker), markerSize)),
    lines: [...lines.map(({ path }) => path), ...bars].flatMap(pairs),
  };
}

function noteLayer(note: string[], plot: Size, obstacles: Obstacles): Spec[] {
  if (!note.length) return [];
  const box = emptiestCorner({ width: widest(note), height: note.length * 13 }, plot, obstacles);
  obstacles.solid.push(box);
  const mark = { type: "text", align: "left", baseline: "top", lineHeight: 13 };
  const corner = { x: { value: box.left }, y: { value: box.top } };
  return [
    ...layerOf(
      [{}],
      { type: "rect", fill: "white" },
      { ...corner, x: { value: box.left - 3 }, x2: { value: box.right + 3 }, y2: { value: box.bottom } },
    ),
    ...layerOf([{}], mark, { ...corner, text: { value: note } }),
  ];
}

/** Offsets are in pixels, so a label stays with its point when the user changes a scale. */
function labelLayers(markers: Marker[], plot: Size, obstacles: Obstacles, pixel: (spot: Spot) => Spot): Spec[] {
  const named = markers
    .filter(({ label }) => label)
    .slice(0, mostLabels)
    .map(({ x, y, label }) => ({ x, y, label: shorten(label!, plot.width * 0.6, smallFont) }));
  const sizes = named.map((row) => ({ ...pixel(row), width: textWidth(row.label, smallFont) + 3, height: lineHeight }));
  const placed = placeLabels(sizes, plot, obstacles).flatMap((at, index) => (at ? [{ ...named[index]!, ...at }] : []));
  const leaders = placed.filter(({ leader }) => leader);
  const offsets = { x2Offset: { expr: "datum.leader.x" }, y2Offset: { expr: "datum.leader.y" } };
  return [
    ...layerOf(
      leaders,
      { type: "rule", color: muted, strokeWidth: 0.5, ...offsets },
      { x2: { field: "x" }, y2: { field: "y" } },
    ),
    ...layerOf(
      placed,
      { type: "text", fontSize: smallFont, dx: { expr: "datum.dx" }, dy: { expr: "datum.dy" } },
      { text: { field: "label" } },
    ),
  ];
}

function lineLayers(lines: Line[], color: Spec): Spec[] {
  return [false, true].flatMap((coloured) =>
    layerOf(
      lines.flatMap(({ path, series, dashed }, line) =>
        coloured === (series !== undefined)
          ? path.map((spot, order) => ({ ...spot, series, dashed, line, order }))
          : [],
      ),
      {
        type: "line",
        strokeDash: { expr: "datum.dashed ? [4, 3] : null" },
        ...(!coloured && { color: faint, strokeWidth: 1 }),
      },
      { detail: { field: "line" }, order: { field: "order" }, ...(coloured && { color }) },
    ),
  );
}

/** Points with intervals, lines and labels between two numeric axes. */
export function plane(plane: Plane, options: FigureOptions): Figure {
  const { points, lines = [], note = [] } = plane;
  const markers = points.map(({ y, ...point }): Marker => {
    const { estimate, low, high } = intervalOf(y);
    return { ...point, y: estimate, low, high };
  });
  const spots = [...markers, ...lines.flatMap(({ path }) => path)];
  const width = widthOf(options);
  const [, top] = extent(spots.map((spot) => spot.y));
  const tickRoom = plane.y.domain || (top >= 5 && top <= 900) ? 25 : 40;
  const plot = {
    width: width - tickRoom - 18,
    height: heightOf(options, Math.round(Math.min(270, 150 + width * 0.18)), 110),
  };
  const x = scaleFor(
    "x",
    plane.x,
    spots.map((spot) => spot.x),
    plot.width,
    { grid: false },
  );
  const y = scaleFor(
    "y",
    plane.y,
    spots.map((spot) => spot.y),
    plot.height,
    { minExtent: tickRoom, maxExtent: tickRoom },
  );
  const pixel = (spot: Spot): Spot => ({ x: x.pixel(spot.x), y: plot.height - y.pixel(spot.y) });

  const drawn = markers.filter(({ hidden }) => !hidden);
  const series = unique([...drawn, ...lines].flatMap((item) => item.series ?? []));
  const { color, shape } = seriesEncoding(series, plane.legend === false ? null : legendFor(series, plot.width));
  const tooltip = [{ field: "label" }, { field: "x", title: plane.x.title }, { field: "y", title: plane.y.title }];
  const obstacles = obstaclesOf(markers, lines, pixel);
  const noted = noteLayer(note, plot, obstacles);
  const labels = labelLayers(markers, plot, obstacles, pixel);
  const layer = [
    ...noted,
    ...lineLayers(lines, color),
    ...layerOf(
      drawn.filter(({ low, high }) => low < high),
      { type: "rule" },
      { y: { field: "low" }, y2: { field: "high" }, color },
    ),
    ...labels,
    ...layerOf(
      drawn,
      { type: "point", stroke: "white", strokeWidth: 0.5, size: 70 },
      { color, shape, tooltip: tooltip as unknown as Spec },
    ),
  ];
  const shown = (labels.at(-1)?.data as { values: unknown[] } | undefined)?.values.length ?? 0;
  const leftOut = markers.filter(({ label }) => label).length - shown;
  const remark = [plane.remark, leftOut && `No room for ${leftOut} of the labels.`].filter(Boolean).join(" ");
  const chart = { ...plot, encoding: { x: x.channel, y: y.channel }, layer };
  return figureOf(chart, { description: plane.description, remark }, width, options);
}
