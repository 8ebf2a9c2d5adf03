import { unique } from "../base/lists.js";
import { layerOf } from "./axes.js";
import { panelGrid, rowChannel, rowRoom } from "./bands.js";
import { type Figure, type FigureOptions, figureOf, heightOf, type Spec, widthOf } from "./figure.js";
import { shorten, wrap } from "./fonts.js";
import { missingRemark } from "./results.js";
import { ink, smallFont } from "./theme.js";
import { type Estimate, nonEmpty, percent, refuseRepeats } from "./values.js";

export interface GridRow {
  row: string;
  column: string;
  panel?: string;
  /** From 0 to 1. Null when it was not measured. */
  score: Estimate | null;
  missing?: number;
}

export interface GridOptions extends FigureOptions {
  columnTitle?: string;
  rowTitle?: string;
  /** What the cells hold, where it is not the score. */
  quantity?: string;
}

/** Lightness falls steadily with the score, so the shades survive greyscale. */
const shades = ["#f4f8fb", "#8dc0e0", "#004f80"];
const narrowestCell = 38;

/** Shaded cells, each with its value over its interval. */
export function grid(data: readonly GridRow[], options: GridOptions): Figure {
  const cells = nonEmpty(data, "rows of row, column and score", ["row", "column"]);
  refuseRepeats(cells.map(({ panel, row, column }) => [panel, row, column]));
  const [rows, columns] = [unique(cells.map(({ row }) => row)), unique(cells.map(({ column }) => column))];
  const panels = Map.groupBy(cells, ({ panel }) => panel);
  const width = widthOf(options, panels.size > 1 || columns.length > 6 ? "double" : "single");
  const [gutter, titleRoom] = [rowRoom(rows, width), options.rowTitle ? 18 : 0];

  const draw = (panel: string | undefined, panelWidth: number, first: boolean): Spec => {
    const cellWidth = panelWidth / columns.length;
    const values = panels.get(panel)!.map(({ row, column, score }) => {
      const place = { position: rows.indexOf(row), column: columns.indexOf(column) };
      if (score === null) return { ...place, score: null, text: "–", range: "" };
      const { estimate, low, high } = percent(score, `The score of ${row}, ${column}`);
      const range = low < high && cellWidth >= narrowestCell ? `${low.toFixed(0)}–${high.toFixed(0)}` : "";
      return { ...place, score: estimate, text: estimate.toFixed(0), range };
    });
    const labels = columns.map((name) => wrap(name, cellWidth - 4).map((line) => shorten(line, cellWidth - 2)));
    const x = {
      field: "column",
      type: "ordinal",
      scale: { type: "band", domain: [...columns.keys()], paddingInner: 0, paddingOuter: 0 },
      axis: {
        title: options.columnTitle ?? null,
        ticks: false,
        domain: false,
        labelAngle: 0,
        labelExpr: `${JSON.stringify(labels)}[datum.value]`,
      },
    };
    const y = rowChannel(rows, gutter, true);
    const color = { expr: `datum.score > 68 ? 'white' : '${ink}'` };
    const fill = {
      field: "score",
      type: "quantitative",
      scale: { domain: [0, 50, 100], range: shades, interpolate: "lab" },
      legend: null,
    };
    const layer = [
      ...layerOf(
        values.filter(({ score }) => score !== null),
        { type: "rect", stroke: "white", strokeWidth: 1 },
        { fill },
      ),
      ...layerOf(
        values,
        { type: "text", fontWeight: "bold", color, dy: { expr: "datum.range ? -6 : 0" } },
        { text: { field: "text" } },
      ),
      ...layerOf(
        values.filter(({ range }) => range),
        { type: "text", fontSize: smallFont, color, dy: 7 },
        { text: { field: "range" } },
      ),
    ];
    const axis = first ? { ...y.axis, title: options.rowTitle ?? null } : null;
    return {
      width: panelWidth,
      height: heightOf(options, rows.length * 32),
      encoding: { x, y: { ...y, axis } },
      layer,
    };
  };
  const chart = panelGrid([...panels.keys()], width - gutter - titleRoom, draw, columns.length * narrowestCell);
  const spread = cells.some(({ score }) => typeof score === "object" && score !== null);
  const description = `${options.quantity ?? "Score"} (%) in each setting${spread ? ", with its 95% interval" : ""}.`;
  return figureOf(
    chart,
    { description, remark: `${description} ${missingRemark(cells) ?? ""}`.trim() },
    width,
    options,
  );
}
