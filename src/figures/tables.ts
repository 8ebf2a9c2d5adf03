import { UserError } from "../base/errors.js";
import { unique } from "../base/lists.js";
import { cellText } from "../base/render.js";
import { present } from "../base/view.js";
import { toCsv } from "./csv.js";
import { saveAs } from "./files.js";
import { toLatex } from "./latex.js";
import { type Section, type Sheet, sheetsOf, tableOf } from "./sheets.js";

export function escapeMarkdown(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").replace(/[\\`*_[\]<>|~$&#]/g, "\\$&");
}

function markdownSection({ heading, columns, rows }: Section, headed: boolean): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |\n`;
  return [
    headed && heading ? `**${escapeMarkdown(heading.trim())}**\n\n` : "",
    line(columns.map(({ key, label }) => escapeMarkdown(label ?? key))),
    line(columns.map(({ key }) => (rows.some((row) => typeof row[key] === "number") ? "--:" : "---"))),
    ...rows.map((row) => line(columns.map(({ key, digits }) => escapeMarkdown(cellText(row[key], digits))))),
  ].join("");
}

/** A CSV file holds one table, so several are stacked, with a first column that names each row's table. */
function stacked(sections: Section[]): Section {
  if (sections.length === 1) return sections[0]!;
  const names = unique(sections.flatMap(({ columns }) => columns.map(({ key, label }) => label ?? key)));
  const rows = sections.flatMap(({ heading, columns, rows }, index) =>
    rows.map((row) => ({
      table: heading ?? index + 1,
      ...Object.fromEntries(columns.map(({ key, label }) => [names.indexOf(label ?? key), row[key]])),
    })),
  );
  return { columns: [{ key: "table" }, ...names.map((label, index) => ({ key: String(index), label }))], rows };
}

const writers = {
  md: (sheets: Sheet[]): string =>
    sheets
      .flatMap(({ sections }) => sections)
      .map((section, _, all) => markdownSection(section, all.length > 1))
      .join("\n"),
  csv: (sheets: Sheet[]): string => toCsv(stacked(sheets.flatMap(({ sections }) => sections))),
  tex: (sheets: Sheet[]): string => sheets.map(toLatex).join("\n\\medskip\n\n"),
};

/** Makes rows show themselves as a table, of all their fields or of the chosen ones. */
export function table<Row extends object>(rows: readonly Row[], ...columns: (keyof Row & string)[]): Row[] {
  const shown = tableOf(rows, columns);
  return present([...rows], () => [{ table: shown }]);
}

/** The tables of any result that shows some, or of a list of rows, as Markdown, CSV or booktabs LaTeX. */
export function tableText(result: object, format: "md" | "csv" | "tex"): string {
  if (!Object.hasOwn(writers, format))
    throw new UserError(`There is no table format "${format}". Give md, csv or tex.`);
  return writers[format](sheetsOf(result));
}

/** Writes `tableText` to each path, in the format of its extension, and gives the result back. */
export async function saveTable<Result extends object>(result: Result, ...paths: string[]): Promise<Result> {
  const sheets = sheetsOf(result);
  await saveAs(
    paths,
    Object.fromEntries(Object.entries(writers).map(([format, write]) => [`.${format}`, () => write(sheets)])),
  );
  return result;
}
