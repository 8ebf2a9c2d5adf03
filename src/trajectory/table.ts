import { UserError } from "../base/errors.js";
import { isObject, type Json, type JsonObject } from "../base/json.js";
import { checkNesting, limits } from "../base/limits.js";
import { firstRepeat, maxBy, unique } from "../base/lists.js";
import { clip } from "../base/render.js";
import { textOf } from "./fields.js";
import { countNewlines, type Entry, readJson, readText } from "./json-file.js";
import { type DecimalMark, isBlank, provenMark, spelledNumber } from "./numbers.js";

/** A column's name, or its name followed by the other names that it goes by. */
export type ColumnName = string | readonly string[];

/** Columns are matched whatever their case, spaces, dashes and underscores, and come back under the name given here. */
export interface TableOptions {
  required?: readonly ColumnName[];
  optional?: readonly ColumnName[];
}

interface Sheet {
  rows: { cells: JsonObject; place: string }[];
  /** Semicolons are what spreadsheets write where the decimal mark is a comma. */
  semicolons?: boolean;
}

interface Origin extends Pick<Sheet, "semicolons"> {
  place: string;
  markOf(column: string): DecimalMark | undefined;
}

const origins = new WeakMap<JsonObject, Origin>();

const namesOf = (column: ColumnName): readonly string[] => (typeof column === "string" ? [column] : column);
export const foldedName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");

/** The headers that match the first of a column's names that any does. */
function matching(headers: string[], column: ColumnName): string[] {
  const matches = namesOf(column).map((name) => headers.filter((header) => foldedName(header) === foldedName(name)));
  return matches.find((found) => found.length) ?? [];
}

interface Line {
  cells: string[];
  line: number;
  fault?: string;
}

async function splitLines(text: string, delimiter: string, preview = 0): Promise<Line[]> {
  const { default: papa } = await import("papaparse");
  const lines: Line[] = [];
  let [line, start] = [1, 0];
  papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    preview,
    step: ({ data, errors, meta }) => {
      if (errors.length || data.some((cell) => cell.trim()))
        lines.push({ cells: data, line, fault: errors[0]?.message });
      line += countNewlines(text, start, meta.cursor);
      start = meta.cursor;
    },
  });
  return lines;
}

const filled = ({ cells }: Line): number => cells.filter((cell) => cell.trim()).length;

/** The line that names most of the wanted columns, or else the first that is as full as a usual row. */
function findHeader(lines: Line[], wanted: ColumnName[]): { header: Line; named: number; width: number } | undefined {
  const top = lines.slice(0, 30);
  const width = top.map(filled).sort((a, b) => a - b)[top.length >> 1] ?? 0;
  const named = ({ cells }: Line): number => wanted.filter((column) => matching(cells, column).length).length;
  const header = maxBy(top, (line) => 2 * named(line) + Number(filled(line) >= width));
  return header && { header, named: named(header), width: Math.min(width, filled(header)) };
}

async function readDelimited(path: string, wanted: ColumnName[]): Promise<Sheet> {
  const text = (await readText(path)).replace(/\r\n?/g, "\n").replace(/^"?sep=."?$/im, (line, at) => (at ? line : ""));
  const guesses = await Promise.all(
    (/\.tsv(\.gz)?$/i.test(path) ? ["\t", ",", ";", "|"] : [",", "\t", ";", "|"]).map(async (delimiter) => ({
      delimiter,
      ...findHeader(await splitLines(text, delimiter, 100), wanted),
    })),
  );
  const { delimiter, header } = maxBy(guesses, ({ named = 0, width = 0 }) => named * 1e6 + width)!;
  if (!header) return { rows: [] };
  const names = header.cells.map((name) => name.trim());
  const twice = names.find((name, index) => name && names.indexOf(name) < index);
  if (twice) throw new UserError(`${path} line ${header.line} names the column "${twice}" twice. Rename one.`);

  const body = (await splitLines(text, delimiter)).filter(({ line, fault }) => line > header.line || fault);
  const width = names.findLastIndex(Boolean) + 1;
  const rows: Sheet["rows"] = [];
  for (const { cells, line, fault } of body) {
    const place = `${path} line ${line}`;
    if (fault) throw new UserError(`${place} has a stray or unclosed quote. Double each quote inside a quoted cell.`);
    // Files joined end to end repeat their header.
    if (names.every((name, index) => name === cells[index]?.trim())) continue;
    if (cells.length < width || cells.slice(names.length).some((cell) => cell.trim())) {
      const remedy = `Quote cells that hold ${JSON.stringify(delimiter)}, and remove notes below the table.`;
      throw new UserError(`${place} has ${cells.length} cells, but the header has ${width}. ${remedy}`);
    }
    const pairs = names.flatMap((name, index) => (name ? [[name, cells[index]]] : []));
    rows.push({ cells: Object.fromEntries(pairs), place });
  }
  return { rows, semicolons: delimiter === ";" };
}

/** The rows of one JSON document: a list, an object around one list, or one of the layouts that pandas writes. */
function unwrap(document: Json, wanted: ColumnName[]): Json[] {
  if (!isObject(document)) return Array.isArray(document) ? document : [document];
  const { columns, data } = document;
  if (Array.isArray(columns) && Array.isArray(data) && data.every(Array.isArray)) {
    return (data as Json[][]).map((row) =>
      Object.fromEntries(columns.map((name, index) => [textOf(name), row[index]])),
    );
  }
  const fields = Object.entries(document);
  const indexed = (value: unknown): boolean =>
    typeof value === "object" && value !== null && /^\d+$/.test(Object.keys(value)[0] ?? "");
  if (fields.length > 1 && fields.every(([, value]) => indexed(value))) {
    const byColumn = fields as [string, JsonObject][];
    const keys = unique(byColumn.flatMap(([, column]) => Object.keys(column)));
    return keys.map((key) => Object.fromEntries(byColumn.map(([name, column]) => [name, column[key]])));
  }
  const lists = Object.values(document).filter((value) => Array.isArray(value) && value.some(isObject));
  const named = (row: Json | undefined): number =>
    isObject(row) ? wanted.filter((column) => matching(Object.keys(row), column).length).length : 0;
  const list = lists.length === 1 ? (lists[0] as Json[]) : undefined;
  return list && named(list[0]) >= named(document) ? list : [document];
}

async function readRecords(path: string, wanted: ColumnName[]): Promise<Sheet> {
  const batches: Entry[][] = [];
  let size = 0;
  for await (const batch of readJson(path)) {
    for (const { text } of batch) size += text.length;
    if (size > limits.documentBytes)
      throw new UserError(`${path} is over the limit of ${limits.documentBytes / 1e6} MB for a table. Split it.`);
    batches.push(batch);
  }
  const entries = batches.flat();
  const oneDocument = entries.length === 1 && (Array.isArray(entries[0]!.value) || /\.json(\.gz)?$/i.test(path));
  const found = oneDocument
    ? unwrap(entries[0]!.value, wanted).map((value, index) => ({ value, place: `${path} row ${index + 1}` }))
    : entries.map(({ value, line }) => ({ value, place: `${path} line ${line}` }));
  return {
    rows: found.map(({ value, place }) => {
      if (!isObject(value)) throw new UserError(`${place} is not an object. Give each row as {"column": value}.`);
      checkNesting(value, place);
      return { cells: value, place };
    }),
  };
}

/**
 * Reads a CSV, TSV, JSON or JSONL table, gzipped or not. Cells of CSV and TSV stay text, so that `007` stays `007`:
 * read numbers with `numberIn`, and name a row in an error with `placeOf`.
 */
export async function readTable(
  path: string,
  { required = [], optional = [] }: TableOptions = {},
): Promise<JsonObject[]> {
  if (/\.(xlsx?|ods|parquet)$/i.test(path))
    throw new UserError(`${path} is not a text table. Save it as CSV or JSONL.`);
  const wanted = [...required, ...optional];
  const sheet = await (/\.(json|jsonl|ndjson)(\.gz)?$/i.test(path) ? readRecords : readDelimited)(path, wanted);
  if (!sheet.rows.length) throw new UserError(`${path} has no rows. Give a header and at least one row.`);

  const headers = unique(sheet.rows.flatMap(({ cells }) => Object.keys(cells)));
  const absent = required.find((column) => !matching(headers, column).length);
  if (absent) {
    const names = namesOf(absent).map((name) => `"${name}"`);
    throw new UserError(
      `${path} has no column ${names.join(" or ")}, only ${clip(headers.join(", "), 200)}. Rename or add one.`,
    );
  }
  const renamed = new Map(
    wanted.flatMap((column) => matching(headers, column).map((from) => [from, namesOf(column)[0]!])),
  );

  const marks = new Map<string, DecimalMark | undefined>();
  const markOf = (column: string): DecimalMark | undefined => {
    if (!marks.has(column))
      marks.set(column, provenMark(rows.map((row) => row[column]).filter((cell) => typeof cell === "string")));
    return marks.get(column);
  };
  const rows = sheet.rows.map(({ cells, place }) => {
    const pairs = Object.entries(cells).map(([name, cell]) => [renamed.get(name) ?? name, cell] as const);
    const row: JsonObject = Object.fromEntries(pairs);
    if (Object.keys(row).length < pairs.length) {
      const [name] = firstRepeat(pairs, ([name]) => name)!;
      throw new UserError(`${place} has two columns that both mean "${name}". Remove or rename one.`);
    }
    origins.set(row, { place, markOf, semicolons: sheet.semicolons });
    return row;
  });
  return rows;
}

/** Where a row of `readTable` stands, such as `results.csv line 7`. */
export function placeOf(row: JsonObject): string {
  return origins.get(row)?.place ?? "A row";
}

/**
 * A cell as a number, or undefined when it is empty or says NA. It reads `0,5`, `1,234.5`, `85%`, `$1.20` and `true`.
 * `1,234` is refused unless other cells of its column show which mark is the decimal one.
 */
export function numberIn(row: JsonObject, column: string): number | undefined {
  const cell = row[column];
  if (typeof cell === "number" || typeof cell === "boolean") return Number(cell);
  if (cell === undefined || cell === null) return undefined;
  const text = typeof cell === "string" ? cell : JSON.stringify(cell);
  if (isBlank(text)) return undefined;
  const refusal = (cause: string): UserError =>
    new UserError(`${origins.has(row) ? `${placeOf(row)}: ` : ""}${column} is "${clip(text, 40)}", ${cause}`);

  const [point, comma] = [spelledNumber(text, "."), spelledNumber(text, ",")];
  if (point === undefined && comma === undefined)
    throw refusal("which is not a number. Give a number or leave it empty.");
  if (point === undefined || comma === undefined || point === comma) return point ?? comma;
  const origin = origins.get(row);
  const mark = origin?.markOf(column) ?? (text.includes(".") && !origin?.semicolons ? "." : undefined);
  if (!mark)
    throw refusal(
      `which could be ${point} or ${comma}. Save numbers with a decimal point and no thousands mark, between commas.`,
    );
  return mark === "." ? point : comma;
}
