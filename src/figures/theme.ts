import type { Spec } from "./figure.js";
import { fontFamily, fontSize, widest } from "./fonts.js";

/** A spec is in screen pixels, and prints at two thirds of that in points: 11 px text is 7.3 pt. */
export const pointsPerPixel = 2 / 3;
export const padding = 3;
export const smallFont = 10;

export const ink = "#222222";
export const muted = "#666666";
export const faint = "#b5b5b5";
const blue = "#0072b2";
const orange = "#e69f00";
const vermilion = "#d55e00";

/** Okabe and Ito's palette, ordered so that neighbours differ in lightness too. */
const palette = [blue, orange, ink, "#56b4e9", vermilion, "#009e73", "#cc79a7"];
/** Vega's own diamond has half the area of its square. */
const diamond = "M0,-1.25L1.25,0L0,1.25L-1.25,0Z";
const shapes = [
  "circle",
  "square",
  "triangle-up",
  diamond,
  "triangle-down",
  "cross",
  "triangle-right",
  "triangle-left",
];

export interface Style {
  color: string;
  shape: string;
}

const before: Style = { color: "#a0a0a0", shape: "circle" };
const after: Style = { color: blue, shape: "square" };

/** These names look the same in every figure. */
const fixedStyles = new Map<string, Style>([
  ["generic", before],
  ["starting", before],
  ["before", before],
  ["dropped", before],
  ["dominated", before],
  ["one example", { color: orange, shape: "triangle-up" }],
  ["start", { color: ink, shape: "triangle-down" }],
  ["adapted", after],
  ["after", after],
  ["kept", after],
  ["Pareto frontier", after],
  ["frontier", { color: ink, shape: diamond }],
  ["frontier adapted", { color: vermilion, shape: "cross" }],
  ["chosen", { color: vermilion, shape: diamond }],
]);

/** Series differ in shape as well as colour, so that they stay apart in greyscale. */
function stylesOf(series: string[]): Style[] {
  if (series.every((name) => fixedStyles.has(name))) return series.map((name) => fixedStyles.get(name)!);
  return series.map((_, index) => ({
    color: palette[index % palette.length]!,
    shape: shapes[index % shapes.length]!,
  }));
}

/** A legend above the plot, with as many columns as fit. It starts over the axis's `gutter` when it needs that room. */
export function legendFor(names: string[], plotWidth: number, gutter = 0): Spec {
  const width = plotWidth + gutter;
  const inOneRow = names.reduce((total, name) => total + widest([name]) + 26, 0);
  const columns = inOneRow <= width ? names.length : Math.max(1, Math.floor(width / (widest(names) + 26)));
  const outdent = { orient: "none", legendX: -gutter, legendY: -6 - 13 * Math.ceil(names.length / columns) };
  return { title: null, columns, labelLimit: width - 26, ...(gutter && inOneRow > plotWidth ? outdent : {}) };
}

/** Encodes the `series` field. One series needs no legend. */
export function seriesEncoding(series: string[], legend: Spec | null): { color: Spec; shape: Spec } {
  const styles = stylesOf(series);

  const channel = (key: keyof Style): Spec => ({
    field: "series",
    type: "nominal",
    scale: { domain: series, range: styles.map((style) => style[key]) },
    legend: series.length > 1 ? legend : null,
  });
  return { color: channel("color"), shape: channel("shape") };
}

export function theme(): Spec {
  return {
    font: fontFamily,
    background: "white",
    padding,
    aria: false,
    view: { stroke: null },
    axis: {
      labelFontSize: fontSize,
      labelColor: ink,
      labelPadding: 3,
      titleFontSize: 12,
      titleFontWeight: "normal",
      titleColor: ink,
      titlePadding: 5,
      domainColor: muted,
      tickColor: muted,
      tickSize: 3,
      gridColor: "#ebebeb",
    },
    legend: {
      orient: "top",
      direction: "horizontal",
      offset: 6,
      columnPadding: 10,
      labelFontSize: fontSize,
      labelColor: ink,
      labelOffset: 3,
      symbolSize: 60,
      symbolOpacity: 1,
      symbolStrokeWidth: 0,
    },
    title: { anchor: "start", fontSize: 12, color: ink, subtitleFontSize: smallFont, subtitleColor: muted, offset: 6 },
    text: { fontSize, color: ink, baseline: "middle" },
    point: { filled: true, opacity: 1, size: 60 },
    line: { strokeWidth: 1.5 },
  };
}
