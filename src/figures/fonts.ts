import { createRequire } from "node:module";
import type { Font } from "fontkit";

const require = createRequire(import.meta.url);

/** Arimo has the same metrics as the others, so an SVG keeps its layout wherever it is shown. */
export const fontFamily = "Arimo, Arial, Liberation Sans, Helvetica, sans-serif";
export const fontSize = 11;

export function fontFile(bold: boolean): string {
  const face = bold ? "700Bold" : "400Regular";
  return require.resolve(`@expo-google-fonts/arimo/${face}/Arimo_${face}.ttf`);
}

const fonts = new Map<boolean, Font>();

/** Figures are laid out synchronously, so the font is required, not imported, on first use. */
function font(bold: boolean): Font {
  return fonts.getOrInsertComputed(bold, () => require("fontkit").openSync(fontFile(bold)));
}

/** Without kerning, which only narrows text. A character that the font lacks counts as one em. */
export function textWidth(text: string, size = fontSize, bold = false): number {
  const face = font(bold);
  let ems = 0;
  for (const character of text) {
    const glyph = face.glyphForCodePoint(character.codePointAt(0)!);
    ems += glyph.id ? glyph.advanceWidth / face.unitsPerEm : 1;
  }
  return ems * size;
}

export function widest(texts: readonly string[], size = fontSize): number {
  return Math.ceil(texts.reduce((most, text) => Math.max(most, textWidth(text, size)), 0));
}

export function firstMissingCharacter(text: string): string | undefined {
  return text.match(/[^\s -~]/gu)?.find((character) => !font(false).hasGlyphForCodePoint(character.codePointAt(0)!));
}

/** Breaks text into lines after spaces, hyphens, slashes and underscores. */
export function wrap(text: string, width: number, size = fontSize, bold = false): string[] {
  const lines = [""];
  for (const word of text.replace(/\s+/g, " ").split(/(?<=[ \-/_])/)) {
    const line = lines.at(-1)!;
    if (line && textWidth((line + word).trim(), size, bold) > width) lines.push(word);
    else lines[lines.length - 1] = line + word;
  }
  return lines.map((line) => line.trim());
}

/** Cuts the middle out of a name that is too wide, since names often differ only at one end. */
export function shorten(text: string, width: number, size = fontSize): string {
  const characters = [...text.replace(/\s+/g, " ")];
  let shown = characters.join("");
  for (let keep = Math.min(100, characters.length >> 1); keep > 0 && textWidth(shown, size) > width; keep--) {
    shown = `${characters.slice(0, keep).join("")}…${characters.slice(-keep).join("")}`;
  }
  return shown;
}
