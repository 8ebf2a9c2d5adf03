import { UserError } from "../../base/errors.js";
import { type JsonObject, tryJson } from "../../base/json.js";
import { type Field, label } from "../fields.js";
import type { Step } from "../record.js";
import { placeOf } from "../table.js";
import { columns, described } from "./described.js";
import type { Draft, RecordFormat } from "./format.js";

const isNames = (value: Field): value is string[] =>
  Array.isArray(value) && value.every((name) => typeof name === "string");

/** Rows repeat the same few names, and building their steps anew would take longer than parsing them. */
const sharedSteps = new Map<string, Step>();

function stepOf(name: string): Step {
  let step = sharedSteps.get(name);
  if (!step) {
    const call = Object.freeze({ id: "", name, arguments: Object.freeze({}) });
    step = Object.freeze({ role: "agent", text: "", calls: [call] });
    if (sharedSteps.size < 10_000) sharedSteps.set(name, step);
  }
  return step;
}

/** Agents' settings also have a `tools` list, of the tools on offer. */
const isSettings = (row: JsonObject): boolean =>
  (row.instance ?? row.reward ?? row.score) === undefined &&
  (row.name ?? row.description ?? row.system_prompt ?? row.instructions ?? row.temperature) !== undefined;

/** Plain rows that name the tools called, in order. */
export const sequences: RecordFormat = {
  name: "sequences",
  matches: (row) => isNames(row.tools) && !isSettings(row),
  read: (row) => described(row, (row.tools as string[]).map(stepOf)),
};

/** What `readTable` looks for in a results table. */
export const resultColumns = [["tools"], ...Object.values(columns)];

function isTotal(row: JsonObject): boolean {
  return /^\s*(grand )?(totals?|sum|mean|average|overall):?\s*$/i.test(
    Object.values(row).map(label).find(Boolean) ?? "",
  );
}

/** A spreadsheet's last rows often sum up the others. Takes those off, and says where each stood. */
export function dropTotals(rows: JsonObject[]): string[] {
  const dropped: string[] = [];
  while (rows.length > 1 && isTotal(rows.at(-1)!)) dropped.push(`${placeOf(rows.pop()!)}, a row of totals`);
  return dropped;
}

/** In a table's cell, a list is JSON, Python's print of one, or names between spaces, commas or arrows. */
function namesIn(cell: Field): string[] {
  const value = typeof cell === "string" ? (tryJson(cell) ?? cell) : cell;
  if (isNames(value)) return value;
  if (typeof value !== "string") throw new UserError("tools is not a list of names. Give the tools called, in order.");
  return value.split(/(?:->|[\s,;|>→[\]'"])+/).filter(Boolean);
}

/** A row of a results table, which has steps only if it has a `tools` column. */
export function readResult(row: JsonObject): Draft {
  const listed = row.tools !== undefined && row.tools !== null;
  const draft = described(row, listed ? namesIn(row.tools).map(stepOf) : []);
  draft.instance ??= label(row.id);
  draft.source = { format: listed ? sequences.name : "results" };
  delete draft.meta?.tools;
  return draft;
}
