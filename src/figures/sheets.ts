import { UserError } from "../base/errors.js";
import { unique } from "../base/lists.js";
import { type Block, type Cell, type Column, columnsOf, type Table, viewOf } from "../base/view.js";

export interface Section extends Table {
  heading?: string;
}

/** Tables with the same columns, which are written as one. */
export interface Sheet {
  columns: Column[];
  sections: Section[];
}

/** A view's tables under their headings or, where it has none, its facts. */
function sectionsIn(blocks: Block[]): Section[] {
  const tabular = blocks.some((block) => "table" in block);
  let heading: string | undefined;
  return blocks.flatMap((block): Section[] => {
    if ("heading" in block) heading = block.heading;
    if ("table" in block) return [{ ...block.table, heading }];
    if (tabular || !("facts" in block)) return [];
    const rows = Object.entries(block.facts).map(([measure, value]) => ({ measure, value }));
    return [{ columns: [{ key: "measure" }, { key: "value" }], rows, heading }];
  });
}

export function tableOf(given: readonly object[], chosen: string[] = []): Table {
  const rows = given as Record<string, Cell>[];
  const keys = chosen.length ? chosen : unique(rows.flatMap((row) => Object.keys(row)));
  const nested = keys.find((key) => rows.some((row) => typeof row[key] === "object" && row[key] !== null));
  if (nested) throw new UserError(`The column "${nested}" holds objects. Give each cell a number or text.`);
  return { columns: columnsOf(keys), rows };
}

function plainSections(value: object): Section[] {
  if (Array.isArray(value)) return value.length ? [tableOf(value)] : [];
  return "columns" in value && "rows" in value ? [value as Table] : [];
}

export function sheetsOf(value: object): Sheet[] {
  const view = viewOf(value);
  const sections = view ? sectionsIn(view) : plainSections(Object(value));
  if (!sections.length)
    throw new UserError("There is no table to write. Give a result that shows one, or a list of rows.");
  const alike = Map.groupBy(sections, ({ columns }) => JSON.stringify(columns.map(({ key, label }) => [key, label])));
  return [...alike.values()].map((own) => ({ columns: own[0]!.columns, sections: own }));
}
