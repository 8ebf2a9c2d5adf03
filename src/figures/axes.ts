import type { Interval } from "../base/terms.js";
import type { Spec } from "./figure.js";
import { textWidth } from "./fonts.js";
import { extent } from "./values.js";

export interface Axis {
  title: string;
  /** By default from zero, or on a log scale from the least value, to the greatest. */
  domain?: [number, number];
  log?: boolean;
  ticks?: number[];
  /** Ticks only at whole numbers. */
  whole?: boolean;
}

export interface Scale {
  channel: Spec;
  /** From 0 at the axis's start to its length at the end. */
  pixel(value: number): number;
}

export const scoreAxis: Axis = { title: "Score (%)", domain: [0, 100] };

/** A log scale where the amounts span more than a factor of ten, and none is zero. */
export function amountAxis(title: string, amounts: number[]): Axis {
  const [low, high] = extent(amounts);
  const log = low > 0 && high > 10 * low;
  return { title: log ? `${title}, log scale` : title, log, domain: usualDomain(amounts, log) };
}

/** For differences: it holds zero and every bound. */
export function differenceAxis(title: string, intervals: Interval[]): Axis {
  return { title, domain: extent([0, 1, ...intervals.flatMap(({ low, high }) => [low, high])]) };
}

/** Room at each end for a marker, half a tick label, or a label above a point at the top. */
const insets = { x: [10, 10], y: [7, 16] } as const;

function logTicks(low: number, high: number): number[] {
  const decades = Math.log10(high / low);
  const steps = decades > 3.5 ? [1] : decades > 2 ? [1, 3] : [1, 2, 5];
  const ticks: number[] = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
    ticks.push(...steps.map((step) => Number(`${step}e${power}`)));
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}

function usualDomain(values: number[], log?: boolean): [number, number] {
  const [low, high] = extent(values);
  return log ? [low / 1.4, high * 1.4] : [Math.min(0, low), high > 0 ? high * 1.05 : 1];
}

/** The domain is settled here, not by Vega, so that labels can be placed before anything is drawn. */
export function scaleFor(field: "x" | "y", axis: Axis, values: number[], length: number, style: Spec = {}): Scale {
  const [warp, unwarp] = axis.log ? [Math.log, Math.exp] : [Number, Number];
  const [from, to] = (axis.domain ?? usualDomain(values, axis.log)).map((bound) => warp(bound)) as [number, number];
  const [start, end] = insets[field];
  const perPixel = (to - from) / (length - start - end);
  const domain = [from - start * perPixel, to + end * perPixel].map((bound) =>
    Number(unwarp(bound).toPrecision(6)),
  ) as [number, number];
  const short = Math.max(...domain.map(Math.abs)) >= 4000;
  const pixel = (value: number): number => start + (warp(value) - from) / perPixel;
  // A label that passed the axis's end would be hidden, and leave its tick bare.
  const fits = (tick: number): boolean =>
    field === "y" || Math.min(pixel(tick), length - pixel(tick)) >= textWidth(short ? "100M" : String(tick)) / 2;
  const ticks = axis.ticks ?? (axis.log ? logTicks(...domain).filter(fits) : undefined);
  return {
    pixel,
    channel: {
      field,
      type: "quantitative",
      scale: { type: axis.log ? "log" : "linear", domain, nice: false, ...(!axis.log && { zero: false }) },
      axis: {
        title: axis.title,
        titleLimit: length + 30,
        ...(ticks
          ? { values: ticks }
          : {
              tickCount: Math.max(2, Math.min(6, Math.round(length / (field === "x" && domain[1] < 0.02 ? 70 : 42)))),
            }),
        ...(axis.whole && { tickMinStep: 1 }),
        labelExpr: `replace(format(datum.value, '${short ? "~s" : ",~r"}'), 'G', 'B')`,
        labelOverlap: "greedy",
        labelSeparation: 4,
        ...(field === "x" && { labelFlush: false, labelBound: 1 }),
        ...style,
      },
    },
  };
}

/** A layer with its own rows, or none when there are no rows, since Vega warns of empty data. */
export function layerOf(values: readonly object[], mark: Spec, encoding: Record<string, Spec> = {}): Spec[] {
  return values.length ? [{ data: { values }, mark, encoding }] : [];
}

/** A position that the rows give in pixels. */
export function pixels(field: string): Spec {
  return { field, type: "quantitative", scale: null };
}
