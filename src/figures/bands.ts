import { unique } from "../base/lists.js";
import type { Interval } from "../base/terms.js";
import { type Axis, layerOf, scaleFor } from "./axes.js";
import { type Caption, type Figure, type FigureOptions, figureOf, heightOf, type Spec, widthOf } from "./figure.js";
import { fontSize, shorten, widest, wrap } from "./fonts.js";
import { ink, legendFor, muted, seriesEncoding, smallFont } from "./theme.js";
import { refuseRepeats } from "./values.js";

export interface Band extends Interval {
  row: string;
  /** Each row has a line for each series. */
  series: string;
  panel?: string;
  /** Printed at the end of the line. */
  text?: string;
}

export interface Bands extends Caption {
  x: Axis;
  bands: Band[];
  bars?: boolean;
  /** Marks zero, for differences. */
  zero?: boolean;
}

const panelGap = 16;
const narrowestPanel = 130;

/** A y channel that names rows by position, so that two names cut to the same text stay two rows. `tall` rows take two lines. */
export function rowChannel(names: string[], room: number, tall: boolean): Spec {
  const lines = names.map((name) => {
    const wrapped = wrap(name, room - 6);
    const [first, ...rest] = wrapped.length > 1 && /^\S+, /.test(name) ? name.split(/(?<=,) /) : wrapped;
    const halves =
      tall && rest.length ? [first!, name.replace(/\s+/g, " ").trim().slice(first!.length).trim()] : [name];
    return halves.map((half) => shorten(half, room - 6));
  });
  const labels = JSON.stringify(lines);
  // Vega centres only the first line.
  const labelOffset = { expr: `${JSON.stringify(lines.map(({ length }) => 6 - 6 * length))}[datum.value]` };
  const axis = { title: null, ticks: false, domain: false, labelPadding: 6, labelLimit: 0, minExtent: room };
  return {
    field: "position",
    type: "ordinal",
    scale: { type: "band", domain: names.map((_, index) => index), paddingInner: 0, paddingOuter: 0 },
    axis: { ...axis, labelOffset, labelLineHeight: 12, labelExpr: `${labels}[datum.value]` },
  };
}

export function rowRoom(names: string[], width: number): number {
  return Math.min(widest(names) + 7, Math.round(width * 0.42));
}

/** Lays panels out in rows of equal length, giving `draw` each panel's width and whether it starts a row. */
export function panelGrid(
  names: (string | undefined)[],
  room: number,
  draw: (name: string | undefined, width: number, first: boolean) => Spec,
  narrowest = narrowestPanel,
): Spec {
  const rowCount = Math.ceil(names.length / Math.max(1, Math.floor((room + panelGap) / (narrowest + panelGap))));
  const columns = Math.ceil(names.length / rowCount);
  const width = Math.floor((room + panelGap) / columns) - panelGap;
  if (names.length === 1) return draw(names[0], width, true);
  const panels = names.map((name, index) => ({
    title: { text: wrap(name ?? "", width, fontSize, true), fontSize, frame: "group", limit: width, offset: 4 },
    ...draw(name, width, index % columns === 0),
  }));
  const rows = Map.groupBy(panels.keys(), (index) => Math.floor(index / columns)).values();
  return { vconcat: [...rows].map((row) => ({ hconcat: row.map((index) => panels[index]!), spacing: panelGap - 1 })) };
}

/** Named rows of estimates with their intervals, as dots or bars. */
export function bands({ x, bands, bars, zero, ...caption }: Bands, options: FigureOptions): Figure {
  refuseRepeats(bands.map(({ panel, row, series }) => [panel, row, series]));
  const [rows, series] = [unique(bands.map(({ row }) => row)), unique(bands.map((band) => band.series))];
  const panels = Map.groupBy(bands, ({ panel }) => panel);
  const width = widthOf(options, panels.size > 1 ? "double" : "single");
  const gutter = rowRoom(rows, width);
  const texts = bands.flatMap(({ text }) => text ?? []);
  const textRoom = texts.length ? widest(texts, smallFont) + 4 : 0;
  // Where a row has one series only, the series take no room of their own.
  const dodged = Map.groupBy(bands, ({ panel, row }) => JSON.stringify([panel, row])).size < bands.length;
  const pitch = !dodged ? 14 : texts.length ? 11 : 8;
  const height = heightOf(options, rows.length * ((dodged ? series.length : 1) * pitch + 8));
  const rowHeight = height / rows.length;
  const named = bands.every((band) => band.row === band.series);
  const { color, shape } = seriesEncoding(
    series,
    named ? null : legendFor(series, width - gutter, panels.size > 1 ? 0 : gutter),
  );
  const yOffset = { expr: "datum.offset" };

  const draw = (panel: string | undefined, panelWidth: number, first: boolean): Spec => {
    const values = panels.get(panel)!.map(({ estimate, ...band }) => ({
      ...band,
      x: estimate,
      position: rows.indexOf(band.row),
      offset: dodged ? (series.indexOf(band.series) - (series.length - 1) / 2) * pitch : 0,
    }));
    const plot = { width: panelWidth - textRoom, height };
    const y = { ...rowChannel(rows, gutter, rowHeight >= 28), ...(!first && { axis: null }) };
    const stripes = rows.flatMap((_, position) => (dodged && position % 2 === 0 ? [{ position }] : []));
    const spread = values.filter(({ low, high }) => low < high);
    const scale = scaleFor(
      "x",
      x,
      bands.flatMap(({ low, high }) => [low, high]),
      plot.width,
      { domain: !bars },
    );
    const layer = [
      ...layerOf(stripes, { type: "rect", fill: "black", opacity: 0.04 }, { y }),
      ...layerOf(zero ? [{ x: 0 }] : [], { type: "rule", color: muted }, { x: scale.channel }),
      ...layerOf(
        bars ? values : [],
        {
          type: "bar",
          height: dodged ? pitch - 1 : Math.round(rowHeight * 0.6),
          fillOpacity: spread.length ? 0.65 : 1,
          yOffset,
        },
        { x: { ...scale.channel, stack: null }, x2: { datum: 0 }, y, color },
      ),
      ...layerOf(
        spread,
        { type: "rule", yOffset, ...(bars ? { color: ink } : { strokeWidth: 1.3 }) },
        { x: { ...scale.channel, field: "low" }, x2: { field: "high" }, y, ...(!bars && { color }) },
      ),
      ...layerOf(
        bars ? [] : values,
        { type: "point", yOffset, size: dodged ? 42 : 60 },
        { x: scale.channel, y, color, shape },
      ),
      ...layerOf(
        values.filter(({ text }) => text),
        { type: "text", align: "right", fontSize: smallFont, yOffset },
        { x: { value: panelWidth }, y, text: { field: "text" } },
      ),
    ];
    return { ...plot, layer };
  };
  return figureOf(panelGrid([...panels.keys()], width - gutter, draw), caption, width, options);
}
