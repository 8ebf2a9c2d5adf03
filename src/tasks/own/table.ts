import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/errors.js";
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { numberIn, placeOf, readTable } from "../../trajectory/table.js";
import { wholeNumeral } from "./answers.js";
import { type Row, splitNamed } from "./instances.js";

export interface Columns {
  /** The default is the first of input, question, prompt, problem, query, instruction and text. */
  inputColumn?: string;
  /** The default is the first of expected, answer, target, label, output, solution and their like. */
  expectedColumn?: string;
  /** The default is split. */
  splitColumn?: string;
}

const inputNames = ["input", "question", "prompt", "problem", "query", "instruction", "text", "sentence"];
const expectedNames = [
  "expected",
  "expected answer",
  "expected output",
  "answer",
  "answer key",
  "correct answer",
  "answers",
  "target",
  "label",
  "gold",
  "ground truth",
  "reference",
  "output",
  "solution",
];
const letters = [..."ABCDEFGHIJ"];

export const tableEnding = /\.(csv|tsv|txt|json|jsonl|ndjson)(\.gz)?$/i;

const isEmpty = (cell: Json | undefined): boolean => cell === undefined || cell === null || !String(cell).trim();
const textOf = (cell: Json | undefined): string => (typeof cell === "string" ? cell : JSON.stringify(cell));

/** A multiple-choice row's options: a list, a list under `text` as in ARC, or columns A, B, C and so on. */
function optionsOf(cells: JsonObject): string[] {
  const given = cells.choices ?? cells.options;
  const listed = isObject(given) ? (given.text ?? Object.values(given)) : given;
  const lettered =
    "A" in cells && "B" in cells ? letters.map((letter) => cells[letter]).filter((cell) => !isEmpty(cell)) : [];
  return (Array.isArray(listed) ? listed : lettered).map(textOf);
}

/** The right option's letter, from that letter, the option's own text or label, or its position counted from 0. */
function letterOf(cells: JsonObject, expected: Json, options: string[]): string {
  const labels = isObject(cells.choices) && Array.isArray(cells.choices.label) ? cells.choices.label : [];
  const text = textOf(expected).trim();
  const readings =
    typeof expected === "number"
      ? [expected]
      : [labels.indexOf(text), letters.indexOf(text.toUpperCase()), options.indexOf(text)];
  const at = readings.find((position) => position in options && position in letters);
  if (at === undefined)
    throw new UserError(`${placeOf(cells)}: the answer "${text}" is none of the options. Give its letter.`);
  return letters[at]!;
}

/** How spreadsheets dress a number: 0,5 or 1.200,5 or 1 200 or 5E-01, and (4) or 4- for a loss. */
const dressedNumber = /^-?\d+([.,][\d.,]*\d|(\s\d{3})+([.,]\d+)?|([.,]\d+)?E[+-]?\d+)$|^\([\d.,]+\)$/;

/** A cell of a column of numbers, as a reply would spell it. The whole column shows which mark is the decimal one. */
function plainNumber(cells: JsonObject, column: string): Json | undefined {
  const cell = cells[column];
  if (typeof cell !== "string") return cell;
  if (!dressedNumber.test(cell.trim())) return cell.replace(/^([\d.]+)-$/, "-$1");
  try {
    const value = numberIn(cells, column);
    return value === wholeNumeral(cell) ? cell : String(value);
  } catch (error) {
    // As an answer, "1,200" is 1200 unless its column says otherwise, and "1.2.3" is text.
    if (/^\s*-?\d+\.\d+\s*$/.test(cell)) throw error;
    return cell;
  }
}

function requireFilled(path: string, table: JsonObject[], column: string, role: "input" | "expected"): void {
  const empty = table.find((cells) => isEmpty(cells[column]));
  if (!empty) return;
  if (table.some((cells) => column in cells)) {
    throw new UserError(
      `${placeOf(empty)} has no ${role === "input" ? "question" : "answer"}. Fill it in or remove the row.`,
    );
  }
  const remedy = `Name one with --${role}-column (${role}Column).`;
  throw new UserError(`${path} has no "${column}" column, only ${Object.keys(empty).join(", ")}. ${remedy}`);
}

async function readFileRows(path: string, columns: Columns, needsExpected: boolean): Promise<(Row & JsonObject)[]> {
  const { inputColumn, expectedColumn, splitColumn } = columns;
  const [input, expected, split] = [inputColumn ?? "input", expectedColumn ?? "expected", splitColumn ?? "split"];
  const table = await readTable(path, {
    required: [inputColumn, expectedColumn, splitColumn].filter((name) => name !== undefined),
    optional: [
      ...(inputColumn ? [] : [inputNames.filter((name) => name !== expectedColumn)]),
      ...(expectedColumn ? [] : [expectedNames.filter((name) => name !== inputColumn)]),
      "split",
      "id",
      "choices",
      "options",
    ],
  });
  requireFilled(path, table, input, "input");
  if (needsExpected) requireFilled(path, table, expected, "expected");
  const last = table.at(-1)!;
  if (/^(grand )?totals?:?$/i.test(textOf(last[input]).trim())) {
    throw new UserError(`${placeOf(last)} is a total, not a question. Remove the row.`);
  }
  const answers = table.map((cells) => String(cells[expected]));
  // A column of (1), (2) and (3) holds labels.
  const numeric = answers.every((text) => /^[\s\d.,()E+-]*$/.test(text)) && answers.some((text) => !text.includes("("));
  return table.map((cells) => {
    const options = optionsOf(cells);
    const answer = numeric ? plainNumber(cells, expected) : cells[expected];
    const part = isEmpty(cells[split]) ? undefined : textOf(cells[split]);
    if (part && !splitNamed(part))
      throw new UserError(`${placeOf(cells)} has the split "${part}". Use train, validation or test.`);
    return {
      ...cells,
      id: isEmpty(cells.id) ? undefined : textOf(cells.id).trim(),
      input: [textOf(cells[input]).trim(), ...options.map((option, at) => `${letters[at]}. ${option}`)].join("\n"),
      expected: options.length && !isEmpty(answer) ? letterOf(cells, cells[expected]!, options) : answer,
      split: part,
    };
  });
}

/** Reads a task's rows from a table, or from a folder of train, validation and test tables. */
export async function readRows(
  path: string,
  columns: Columns = {},
  needsExpected = true,
): Promise<(Row & JsonObject)[]> {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return readFileRows(path, columns, needsExpected);
  const parts = readdirSync(path)
    .sort()
    .filter((file) => tableEnding.test(file) && !file.startsWith("."))
    .map((file) => ({
      file,
      split: file
        .split(/[^a-z]+/i)
        .map(splitNamed)
        .findLast(Boolean),
    }))
    .filter(({ split }) => split);
  if (!parts.length)
    throw new UserError(`${path} has no table named train, validation or test. Give one table's path.`);
  const tables = await Promise.all(parts.map(({ file }) => readFileRows(join(path, file), columns, needsExpected)));
  // Each file may number its rows from 1.
  return parts.flatMap(({ split }, at) =>
    tables[at]!.map((row) => ({ ...row, split, id: row.id && `${split}-${row.id}` })),
  );
}
