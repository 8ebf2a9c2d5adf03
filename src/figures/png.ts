import type { RenderedImage } from "@resvg/resvg-js";
import { encode } from "fast-png";
import { maxBy } from "../base/lists.js";

/** The share of pixels that may take a neighbouring colour. They are the rarest blends on the edges of marks. */
const mostChanged = 0.002;

const channelsOf = (pixel: number): number[] => [pixel & 255, (pixel >> 8) & 255, (pixel >> 16) & 255];

function distance(a: number[], b: number[]): number {
  return Math.hypot(...a.map((channel, index) => channel - b[index]!));
}

/** A chart has few colours, and with a palette its file is a third of the size. Other images keep all of theirs. */
export function compactPng(image: RenderedImage): Uint8Array {
  const pixels = new Int32Array(Uint8Array.from(image.pixels).buffer);
  const counts = new Map<number, number>();
  for (let start = 0, end = 1; start < pixels.length; end++) {
    if (pixels[end] === pixels[start]) continue;
    counts.set(pixels[start]!, (counts.get(pixels[start]!) ?? 0) + end - start);
    start = end;
  }
  const colours = [...counts].sort((a, b) => b[1] - a[1]).map(([colour]) => colour);
  const changed = colours.slice(256).reduce((total, colour) => total + counts.get(colour)!, 0);
  if (changed > mostChanged * pixels.length || colours.some((colour) => colour >>> 24 < 255)) return image.asPng();

  const palette = colours.slice(0, 256).map(channelsOf);
  const nearest = (own: number[]): number => maxBy(palette.keys(), (entry) => -distance(palette[entry]!, own))!;
  const entries = new Map(colours.map((colour, rank) => [colour, rank < 256 ? rank : nearest(channelsOf(colour))]));
  const data = new Uint8Array(pixels.length);
  for (let at = 0; at < pixels.length; at++) {
    data[at] = pixels[at] === pixels[at - 1] ? data[at - 1]! : entries.get(pixels[at]!)!;
  }
  return encode({ width: image.width, height: image.height, channels: 1, data, palette }, { zlib: { level: 7 } });
}
