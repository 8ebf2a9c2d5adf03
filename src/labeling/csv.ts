import { existsSync, writeFileSync } from "node:fs";
import { type Code, readCodebook } from "../analysis/failures/codebook.js";
import { type Label, saysSomething, slotOf } from "../analysis/failures/labels.js";
import { UserError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { unique } from "../base/lists.js";
import { present } from "../base/view.js";
import { toCsv } from "../figures/csv.js";
import { numberIn, placeOf, readTable } from "../trajectory/table.js";
import { findCode, noCode } from "./codebook.js";
import { type Item, isEdit } from "./items.js";
import { sameOpinion } from "./opinion.js";
import { type Collection, raterName, storedLabels } from "./ratings.js";
import type { NewLabel } from "./store.js";

const columns = [
  "item",
  "name",
  "rater",
  "by",
  "step",
  "modes",
  "root_cause",
  "strategies",
  "note",
  "blind",
  "settles",
  "at",
];

const otherNames: Record<string, string[]> = {
  name: ["trajectory", "trajectory_id", "id"],
  rater: ["annotator", "labeller", "labeler"],
  modes: ["mode", "failure_modes", "failure_mode"],
  strategies: ["strategy"],
  note: ["notes", "comment", "comments"],
};

const namesFor = (column: string): string[] => [column, ...(otherNames[column] ?? [])];

/** The apostrophe that keeps a spreadsheet from running a text. */
const guard = /^'(?='*\s*[=+\-@])/;

/** One row for each rater and item. */
export function exportCsv(collection: Collection, path?: string): string {
  const names = new Map(collection.items.map(({ key, name }) => [key, name]));
  const rows = storedLabels(collection).map((label) => ({
    ...label,
    name: names.get(label.item),
    modes: label.noFault ? noCode : label.modes.join("; "),
    root_cause: label.rootCause,
    strategies: label.strategies.join("; "),
    // A note's own apostrophe is doubled, since reading takes one away.
    note: label.note.replace(guard, "''"),
  }));
  const csv = toCsv({ columns: columns.map((key) => ({ key })), rows });
  if (path && existsSync(path)) {
    throw new UserError(`${path} exists, and may hold labels that were typed into it. Remove it or name another file.`);
  }
  if (path) writeFileSync(path, csv);
  return csv;
}

function textIn(row: JsonObject, column: string): string {
  const cell = row[column] ?? "";
  return (Array.isArray(cell) ? cell.join(";") : String(cell)).replace(guard, "").trim();
}

function refusal(row: JsonObject, cause: string): UserError {
  return new UserError(`${placeOf(row)}: ${cause} Nothing was imported.`);
}

function namesIn(row: JsonObject, column: string): string[] {
  return textIn(row, column)
    .split(/[;,|\n]/)
    .map((name) => name.trim())
    .filter(Boolean);
}

function codesIn(row: JsonObject, column: string, codes: Code[]): string[] {
  const names = namesIn(row, column).filter((name) => name.toLowerCase() !== noCode);
  return names.flatMap((name) => {
    const found = (findCode(codes, name) ? [name] : name.split(/\s+/)).map((part) => findCode(codes, part)?.name);
    if (found.every((code) => code !== undefined)) return found;
    throw refusal(
      row,
      `"${name}" is not one of ${codes.map((code) => code.name).join(", ")}. Mend it, or add it to the codebook.`,
    );
  });
}

function flagIn(row: JsonObject, column: string): true | undefined {
  const text = textIn(row, column);
  if (/^(true|yes|y|1)$/i.test(text)) return true;
  if (/^(false|no|n|0|)$/i.test(text)) return undefined;
  throw refusal(row, `${column} is "${text}". Give true or false.`);
}

function itemFinder(items: Item[]): (row: JsonObject) => Item {
  const byKey = new Map(items.map((item) => [item.key, item]));
  const named = items.flatMap((item) =>
    (isEdit(item) ? [item.name] : item.copies.map(({ id }) => id)).map((name) => ({ name, item })),
  );
  const byName = Map.groupBy(named, ({ name }) => name);
  return (row) => {
    const [key, name] = [textIn(row, "item").toLowerCase(), textIn(row, "name")];
    const found = key ? [byKey.get(key)] : unique(byName.get(name)?.map(({ item }) => item) ?? []);
    if (found.length > 1)
      throw refusal(row, `${found.length} trajectories are named "${name}". Load only one of their logs.`);
    if (found[0]) return found[0];
    throw refusal(
      row,
      `"${key || name}" is not among the trajectories. Load its log, or give an id such as "${items[0]?.name}" in a "name" column.`,
    );
  };
}

export interface Imported {
  added: number;
  unchanged: number;
  /** Rows left out because their label was changed after they were exported. */
  outdated: number;
}

/** Checks every row before it writes any. `rater` stands in for a missing rater column. */
export async function importCsv({ items, store }: Collection, path: string, rater?: string): Promise<Imported> {
  const rows = await readTable(path, {
    required: [namesFor("modes")],
    optional: columns.filter((column) => column !== "modes").map(namesFor),
  });
  const codebook = readCodebook(store.dir);
  const itemIn = itemFinder(items);
  const labelIn = (row: JsonObject): NewLabel => {
    const item = itemIn(row);
    const by = textIn(row, "by").toLowerCase() || "person";
    if (by !== "person" && by !== "model") throw refusal(row, `by is "${by}". Give person or model.`);
    const name = textIn(row, "rater") || rater;
    if (!name) throw refusal(row, `No rater is named. Fill a "rater" column, or pass a rater.`);
    const step = numberIn(row, "step");
    const last = isEdit(item) ? 0 : item.trajectory.steps.length;
    if (step !== undefined && !(Number.isInteger(step) && step >= 1 && step <= last)) {
      throw refusal(row, `${item.name} has no step ${step}. Its ${last} steps count from 1.`);
    }
    const [rootCause] = codesIn(row, "root_cause", codebook.modes);
    const modes = unique([...codesIn(row, "modes", codebook.modes), ...(rootCause ? [rootCause] : [])]);
    const strategies = unique(codesIn(row, "strategies", codebook.strategies));
    const noFault = (!modes.length && !strategies.length && namesIn(row, "modes").length > 0) || undefined;
    const opinion = { step, modes, rootCause, strategies, note: textIn(row, "note"), noFault };
    return {
      item: item.key,
      name: item.name,
      rater: by === "person" ? raterName(name) : name,
      by,
      ...opinion,
      blind: flagIn(row, "blind"),
      settles: flagIn(row, "settles"),
    };
  };

  const current = new Map(store.labels().map((label): [string, Label] => [slotOf(label), label]));
  const seen = new Map<string, NewLabel>();
  const result = { added: 0, unchanged: 0, outdated: 0 };
  const fresh = rows.flatMap((row) => {
    const label = labelIn(row);
    if (!saysSomething(label)) return [];
    const [twin, stored] = [seen.get(slotOf(label)), current.get(slotOf(label))];
    // A column that the sheet lacks erases nothing.
    if (stored && row.note === undefined) label.note = stored.note.trim();
    if (stored && row.step === undefined) label.step = stored.step;
    if (stored && row.strategies === undefined && !label.noFault) label.strategies = stored.strategies;
    if (twin && !sameOpinion(twin, label))
      throw refusal(row, `${label.rater} labels ${label.name} twice, differently. Keep one row.`);
    seen.set(slotOf(label), label);
    const same = twin || (stored && sameOpinion({ ...stored, note: stored.note.trim() }, label));
    const outcome = same ? "unchanged" : stored && Date.parse(stored.at) > exportedAt(row) ? "outdated" : "added";
    result[outcome]++;
    return outcome === "added" ? label : [];
  });
  store.append(fresh);
  return present(result, () => [{ facts: result }]);
}

/** Not a number, and so neither earlier nor later than any time, unless the cell is as it was exported. */
function exportedAt(row: JsonObject): number {
  return /^\d{4}-.*\.\d{3}Z$/.test(textIn(row, "at")) ? Date.parse(textIn(row, "at")) : Number.NaN;
}
