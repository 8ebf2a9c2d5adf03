import { inspect } from "node:util";
import { UserError } from "../base/errors.js";
import { isObject } from "../base/json.js";
import { unique } from "../base/lists.js";
import { saveAs } from "./files.js";
import { wrap } from "./fonts.js";
import { toPdf, toPng, toSvg } from "./render.js";
import { padding, pointsPerPixel, smallFont, theme } from "./theme.js";

/** A Vega-Lite spec or a part of one. Vega-Lite's own types would add seconds to a notebook's first cell. */
export interface Spec {
  [key: string]: unknown;
  layer?: Spec[];
  hconcat?: Spec[];
  vconcat?: Spec[];
  encoding?: Record<string, Spec>;
  mark?: Spec;
  axis?: Spec | null;
  scale?: Spec | null;
  config?: Spec;
}

export interface FigureOptions {
  /** A column of a two-column paper (240 pt), both columns (504 pt), or a number of points. */
  width?: "single" | "double" | number;
  /** Of the plot between the axes, in points. */
  height?: number;
  title?: string;
  subtitle?: string;
}

const gap = 36;
const resolve = { scale: { color: "independent", shape: "independent" } };

/** The pixels that a chart may fill, axes included. */
export function widthOf({ width }: FigureOptions, usual: "single" | "double" = "single"): number {
  const chosen = width ?? usual;
  const points = chosen === "single" ? 240 : chosen === "double" ? 504 : chosen;
  if (!(points >= 150 && points <= 5000)) {
    throw new UserError(`A figure cannot be ${width} wide. Give "single", "double", or 150 to 5000 points.`);
  }
  // Vega rounds bounds outwards, and a line on the plot's edge reaches a pixel past it.
  return Math.floor(points / pointsPerPixel) - 2 * padding - 2;
}

/** The pixels of a plot's height. `least` is what its labels need. */
export function heightOf({ height }: FigureOptions, usual: number, least = usual): number {
  if (height === undefined) return usual;
  if (!(height > 0 && height <= 5000)) throw new UserError(`A plot cannot be ${height} high. Give up to 5000 points.`);
  return Math.max(least, Math.round(height / pointsPerPixel));
}

export class Figure {
  /** Change it freely: every output is drawn from it anew. */
  spec: Spec;

  constructor(spec: Spec) {
    this.spec = { $schema: "https://vega.github.io/schema/vega-lite/v6.json", ...spec, config: spec.config ?? theme() };
  }

  /** What the figure shows, for captions and alternative text. */
  get description(): string {
    return String(this.spec.description ?? "");
  }

  svg(): Promise<string> {
    return toSvg(this.spec);
  }

  /** Writes each path as SVG, PNG at 300 dpi or vector PDF, by its extension. */
  async save(...paths: string[]): Promise<this> {
    const svg = await this.svg();
    await saveAs(paths, { ".svg": () => svg, ".png": () => toPng(svg), ".pdf": () => toPdf(svg) });
    return this;
  }

  [inspect.custom](): string {
    return `[Figure: ${this.description}]`;
  }

  /** JupyterLab knows Vega-Lite only up to version 5, and GitHub shows the SVG. */
  async [Symbol.for("Jupyter.display")](): Promise<Record<string, unknown>> {
    return {
      "application/vnd.vegalite.v5+json": { ...this.spec, $schema: "https://vega.github.io/schema/vega-lite/v5.json" },
      "image/svg+xml": await this.svg(),
      "text/plain": inspect(this),
    };
  }
}

export interface Caption {
  description: string;
  /** Printed above the chart, to say what it leaves out. */
  remark?: string;
}

/** Vega refuses a label that is the name of a property of every object, but draws it with a space after it. */
const reserved = new RegExp(`(?<=")(then|${Object.getOwnPropertyNames(Object.prototype).join("|")})(?=\\\\?")`, "g");

export function figureOf(drawn: Spec, { description, remark }: Caption, width: number, options: FigureOptions): Figure {
  const chart: Spec = JSON.parse(JSON.stringify(drawn).replace(reserved, "$1 "));
  const { title } = options;
  const subtitle = [options.subtitle, remark].filter(Boolean).join(" ");
  if (!title && !subtitle) return new Figure({ description, ...chart });
  const small = subtitle ? wrap(subtitle, width, smallFont) : undefined;
  const heading = title
    ? { text: wrap(title, width, 12, true), ...(small && { subtitle: small }) }
    : { text: small, fontSize: smallFont, fontWeight: "normal" };
  return new Figure({ description, title: { ...heading, limit: width, frame: "bounds" }, ...chart });
}

/** The pixels that a chart's legend and subtitle take. */
function headroom({ layer = [], title }: Spec): number {
  const color = layer.find(({ encoding }) => encoding?.color?.legend)?.encoding?.color;
  const entries =
    color && ((color.scale?.domain as string[] | undefined)?.length ?? 0) / ((color.legend as Spec).columns as number);
  const subtitle = isObject(title) && Array.isArray(title.subtitle) ? title.subtitle.length : 0;
  return (entries ? 13 * Math.ceil(entries) + 6 : 0) + (subtitle && 12 * subtitle + 1);
}

function rowOf(figures: Figure[]): Spec {
  const hconcat = figures.map(({ spec: { $schema, config, ...chart } }) => structuredClone(chart));
  // Vega lines up the plots, so a title over less is raised to the level of the others.
  const most = Math.max(...hconcat.map(headroom));
  for (const chart of hconcat) {
    if (isObject(chart.title)) chart.title.offset = 6 + most - headroom(chart);
  }
  return { hconcat, spacing: gap + 2 * padding, resolve };
}

function describe(figures: Figure[]): string {
  return unique(figures.map(({ description }) => description)).join(" ");
}

/** Sets figures in a row. Two of single width fill a double column. */
export function sideBySide(...figures: Figure[]): Figure {
  return new Figure({ description: describe(figures), ...rowOf(figures) });
}

/** Sets panels two abreast, unless they are `wide`. Each is drawn to the points that it is given. */
export function panels(drawers: ((points: number) => Figure)[], options: FigureOptions, wide = false): Figure {
  const width = widthOf(options, "double");
  const columns = wide || width < 600 ? 1 : 2;
  const figures = drawers.map((draw) => draw(((width + 2 * padding + 2 + gap) / columns - gap) * pointsPerPixel));
  const rows = [...Map.groupBy(figures.keys(), (index) => Math.floor(index / columns)).values()];
  const chart = { vconcat: rows.map((row) => rowOf(row.map((index) => figures[index]!))), resolve };
  return figureOf(chart, { description: describe(figures) }, width, options);
}
