import { createRequire } from "node:module";
import { fontFile } from "../../src/figures/fonts.js";

const { openSync } = createRequire(import.meta.url)("fontkit");
const faces = [false, true].map((bold) => openSync(fontFile(bold)));

const entities: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"' };
const attribute = (tag: string, name: string) => new RegExp(` ${name}="([^"]*)"`).exec(tag)?.[1];

function shift(tag: string) {
  const moves = [...(attribute(tag, "transform") ?? "").matchAll(/translate\(([^,]+),([^)]+)\)/g)];
  return moves.map(([, x, y]) => ({ x: Number(x), y: Number(y) }));
}

/** Each visible line of text in Vega's SVG, with the box of its ink as the font's own shaper lays it out. */
export function textsOf(svg: string) {
  const origins = [{ x: 0, y: 0 }];
  const found: { text: string; left: number; right: number; top: number; bottom: number }[] = [];
  for (const [tag, body] of svg.matchAll(/<g\b[^>]*>|<\/g>|<text\b[^>]*>(.*?)<\/text>/g)) {
    if (tag === "</g>") origins.pop();
    if (tag === "</g>" || tag.endsWith("/>")) continue;
    const [move = { x: 0, y: 0 }, inner = { x: 0, y: 0 }] = shift(tag);
    const origin = { x: origins.at(-1)!.x + move.x, y: origins.at(-1)!.y + move.y };
    if (body === undefined) origins.push(origin);
    if (body === undefined || attribute(tag, "opacity") === "0") continue;
    const face = faces[Number(attribute(tag, "font-weight") === "bold")];
    const scale = Number.parseFloat(attribute(tag, "font-size")!) / face.unitsPerEm;
    const anchor = { start: 0, middle: 0.5, end: 1 }[attribute(tag, "text-anchor")!]!;
    let baseline = inner.y;
    for (const line of body.split("</tspan>").filter(Boolean)) {
      baseline += Number(attribute(line, "dy") ?? 0);
      const text = line.replace(/<[^>]*>/g, "").replace(/&(\w+);/g, (_, name) => entities[name]!);
      const { advanceWidth, bbox } = face.layout(text);
      const [from, to] = [bbox.minX, bbox.maxX].map((x) => inner.x + (x - anchor * advanceWidth) * scale);
      const [above, below] = [bbox.maxY, bbox.minY].map((y) => baseline - y * scale);
      const [left, right, top, bottom] = tag.includes("rotate(-90)")
        ? [above, below, -to!, -from!]
        : [from, to, above, below];
      found.push({
        text,
        left: origin.x + left!,
        right: origin.x + right!,
        top: origin.y + top!,
        bottom: origin.y + bottom!,
      });
    }
  }
  return found;
}

export function sizeOf(svg: string) {
  return { width: Number(attribute(svg, "width")), height: Number(attribute(svg, "height")) };
}

/** Texts that touch each other or leave the page. */
export function collisions(svg: string) {
  const { width, height } = sizeOf(svg);
  return textsOf(svg).flatMap((a, index, all) => [
    ...(a.left < 0 || a.top < 0 || a.right > width || a.bottom > height ? [`${a.text} leaves the page`] : []),
    ...all
      .slice(index + 1)
      .filter((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
      .map((b) => `${a.text} meets ${b.text}`),
  ]);
}
