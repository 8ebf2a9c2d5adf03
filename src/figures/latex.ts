import { cellText } from "../base/render.js";
import type { Cell, Column } from "../base/view.js";
import type { Sheet } from "./sheets.js";

const greek =
  "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho - sigma tau upsilon phi chi psi omega";

/** What pdflatex would obey, misprint or refuse. */
const spellings = new Map<string, string>([
  ...[..."&%#_{}"].map((character) => [character, `\\${character}`] as const),
  // After a row's closing \\ these would be read as its options.
  ...[..."[]*"].map((character) => [character, `{${character}}`] as const),
  ...Object.entries({
    "\\": "\\textbackslash{}",
    // Outside a formula, it comes from a bitmap font, which publishers refuse.
    $: "$\\$$",
    "~": "\\textasciitilde{}",
    "^": "\\textasciicircum{}",
    "<": "\\textless{}",
    ">": "\\textgreater{}",
    "|": "\\textbar{}",
    '"': "\\texttt{\\char34}",
    "`": "\\textasciigrave{}",
    "−": "$-$",
    "≤": "$\\le$",
    "≥": "$\\ge$",
    "≈": "$\\approx$",
    "≠": "$\\ne$",
    "∞": "$\\infty$",
    Δ: "$\\Delta$",
    "✓": "$\\surd$",
  }),
  ...greek
    .split(" ")
    .flatMap((name, index) => (name === "-" ? [] : [[String.fromCharCode(0x3b1 + index), `$\\${name}$`] as const])),
]);

/** Cells longer than this share the line's width, and wrap. */
const longCell = 45;

function escapeLatex(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/[^\p{ASCII}]|[^a-z\d]/giu, (character) => spellings.get(character) ?? character)
    .replace(/-(?=-)/g, "-{}");
}

function latexCell(cell: Cell, { digits }: Column): string {
  const text = cellText(cell, digits);
  return typeof cell === "number" ? text.replace(/^-/, "$-$") : escapeLatex(text);
}

/** A header over narrow numbers breaks into two lines, as near its middle as it can. */
function latexHeader({ key, label = key }: Column, numeric: boolean): string {
  const breaks = [...label.matchAll(/[ -](?=\S)/g)].map(({ index }) => index + 1);
  const [at] = breaks.sort((a, b) => Math.abs(a - label.length / 2) - Math.abs(b - label.length / 2));
  if (!numeric || label.length <= 10 || !at) return escapeLatex(label);
  const lines = [label.slice(0, at), label.slice(at)].map((line) => escapeLatex(line.trim()));
  return `\\begin{tabular}[b]{@{}r@{}}${lines.join("\\\\")}\\end{tabular}`;
}

/** A `tabular` that needs only booktabs, to `\input` inside the user's own `table` and caption. */
export function toLatex({ columns, sections }: Sheet): string {
  const rows = sections.flatMap((section) => section.rows);
  const numeric = columns.map(({ key }) => rows.some((row) => typeof row[key] === "number"));
  const long = columns.map(({ key }) => rows.some((row) => cellText(row[key]).length > longCell));
  const share = (0.44 / long.filter(Boolean).length).toFixed(2);
  const layout = columns.map((_, index) => (long[index] ? `p{${share}\\linewidth}` : numeric[index] ? "r" : "l"));
  const line = (cells: string[]): string => `${cells.join(" & ")} \\\\`;
  const body = sections.flatMap((section) => [
    "\\midrule",
    ...(sections.length > 1 && section.heading
      ? [line([`\\multicolumn{${columns.length}}{@{}l}{\\textit{${escapeLatex(section.heading)}}}`])]
      : []),
    ...section.rows.map((row) => line(section.columns.map((column) => latexCell(row[column.key], column)))),
  ]);
  const header = line(columns.map((column, index) => latexHeader(column, numeric[index]!)));
  return [
    `\\begin{tabular}{@{}${layout.join(columns.length > 8 ? "@{\\quad}" : "")}@{}}`,
    "\\toprule",
    header,
    ...body,
    "\\bottomrule",
    "\\end{tabular}\n",
  ].join("\n");
}
