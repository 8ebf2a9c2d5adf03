import { buffer } from "node:stream/consumers";
import type { TopLevelSpec } from "vega-lite";
import { UserError } from "../base/errors.js";
import type { Spec } from "./figure.js";
import { firstMissingCharacter, fontFile, textWidth } from "./fonts.js";
import { pointsPerPixel } from "./theme.js";

interface TextItem {
  fontSize?: number;
  fontWeight?: string | number;
  limit?: number;
}

function measure({ fontSize, fontWeight, limit }: TextItem, text: unknown): number {
  const width = textWidth(String(text ?? "").trim(), fontSize, fontWeight === "bold" || Number(fontWeight) >= 600);
  return limit && limit > 0 ? Math.min(width, limit) : width;
}

export async function toSvg(spec: Spec): Promise<string> {
  const [vega, { compile }] = await Promise.all([import("vega"), import("vega-lite")]);
  // Without a canvas, Vega guesses widths that are about twice too large.
  (vega as unknown as { textMetrics: { width: typeof measure } }).textMetrics.width = measure;
  const view = new vega.View(vega.parse(compile(spec as unknown as TopLevelSpec).spec), { renderer: "none" });
  try {
    // Control characters in a name would make the XML unreadable.
    return (await view.toSVG()).replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");
  } finally {
    view.finalize();
  }
}

export async function toPng(svg: string, dotsPerInch = 300): Promise<Uint8Array> {
  const [{ renderAsync }, { compactPng }] = await Promise.all([import("@resvg/resvg-js"), import("./png.js")]);
  const image = await renderAsync(svg, {
    fitTo: { mode: "zoom", value: (pointsPerPixel * dotsPerInch) / 72 },
    font: { fontFiles: [fontFile(false), fontFile(true)], loadSystemFonts: firstMissingCharacter(svg) !== undefined },
  });
  return compactPng(image);
}

export async function toPdf(svg: string): Promise<Uint8Array> {
  const missing = firstMissingCharacter(svg);
  if (missing) throw new UserError(`The PDF's font has no "${missing}". Rename that label, or save the figure as SVG.`);
  const [{ default: PdfDocument }, { default: drawSvg }] = await Promise.all([
    import("pdfkit"),
    import("svg-to-pdfkit"),
  ]);
  const [width, height] = /viewBox="0 0 (\S+) (\S+)"/.exec(svg)!.slice(1).map(Number) as [number, number];
  const pdf = new PdfDocument({
    size: [width * pointsPerPixel, height * pointsPerPixel],
    // The file's id is a hash of this, so a fixed date makes a rerun identical.
    info: { CreationDate: new Date(0), Creator: "harness-lab" },
    font: fontFile(false),
  });
  pdf.scale(pointsPerPixel);
  drawSvg(pdf, svg, 0, 0, { width, height, assumePt: true, fontCallback: (_family, bold) => fontFile(bold) });
  pdf.end();
  return buffer(pdf);
}
