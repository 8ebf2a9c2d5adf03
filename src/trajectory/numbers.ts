export type DecimalMark = "." | ",";

const blank = /^(|-|–|—|n\/?a|#n\/a|nan|null|none)$/i;
const truths: Record<string, number> = { true: 1, yes: 1, pass: 1, false: 0, no: 0, fail: 0 };

const spellings: Record<DecimalMark, RegExp> = {
  ".": /^[+-]?(?=\.?\d)(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?(e[+-]?\d+)?$/i,
  ",": /^[+-]?(?=,?\d)(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?(e[+-]?\d+)?$/i,
};

export function isBlank(text: string): boolean {
  return blank.test(text.trim());
}

/** The number that a cell spells under one decimal mark, or undefined. `85%` is 0.85, and `true` is 1. */
export function spelledNumber(cell: string, mark: DecimalMark): number | undefined {
  const text = cell.trim().toLowerCase();
  if (Object.hasOwn(truths, text)) return truths[text];
  const digits = text
    .replace(/\s/g, " ")
    .replace("−", "-")
    .replace("’", "'")
    .replace(/^\((.*)\)$/, "-$1")
    .replace(/^(-?)\$ ?| ?[%$]$/g, "$1");
  if (!spellings[mark].test(digits)) return undefined;
  const number = Number(digits.replace(mark === "." ? /[,' ]/g : /[.' ]/g, "").replace(",", "."));
  if (!Number.isFinite(number)) return undefined;
  return text.endsWith("%") ? Number((number / 100).toPrecision(15)) : number;
}

/** The decimal mark that these cells prove, as `0,5` does and `1,234` does not. */
export function provenMark(cells: string[]): DecimalMark | undefined {
  const proves = (mark: DecimalMark, other: DecimalMark): boolean =>
    cells.some((cell) => spelledNumber(cell, mark) !== undefined && spelledNumber(cell, other) === undefined);
  const [point, comma] = [proves(".", ","), proves(",", ".")];
  return point === comma ? undefined : point ? "." : ",";
}
