import Papa from "papaparse";
import type { Table } from "../base/view.js";

/** Text that a spreadsheet would run. It is written with an apostrophe in front. */
const formula = /^\s*[=+\-@]|^[\t\r]/;

/** RFC 4180 text with exact numbers. Unknown cells are empty. */
export function toCsv({ columns, rows }: Table): string {
  const header = columns.map(({ key, label }) => label ?? key);
  const body = rows.map((row) => columns.map(({ key }) => row[key]));
  return `${Papa.unparse([header, ...body], { escapeFormulae: formula, newline: "\n" })}\n`;
}
