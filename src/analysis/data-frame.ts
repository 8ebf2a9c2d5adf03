import { loadOptional, UserError } from "../base/errors.js";
import { isObject } from "../base/json.js";
import { unique } from "../base/lists.js";
import { type Block, type Cell, columnsOf, type Table, viewOf } from "../base/view.js";
import { isTrajectory } from "../trajectory/record.js";
import { showTrajectories } from "../trajectory/show.js";

// biome-ignore lint/suspicious/noTsIgnore: only this form reaches the declarations, where danfo may be absent
/** @ts-ignore */
export type DataFrame = import("danfojs-node").DataFrame;

/** Nested fields become columns such as `usage.costUsd`, and lists become JSON. */
function cellsOf(row: object, prefix = ""): [string, Cell][] {
  return Object.entries(row).flatMap(([key, value]): [string, Cell][] => {
    if (isObject(value) && !(value instanceof Date)) return cellsOf(value, `${prefix}${key}.`);
    if (value instanceof Date) return [[prefix + key, value.toJSON()]];
    return [[prefix + key, Array.isArray(value) ? JSON.stringify(value) : value]];
  });
}

function tableOf(records: readonly unknown[]): Table {
  const rows = records.map((record) => Object.fromEntries(cellsOf(isObject(record) ? record : { value: record })));
  return { columns: columnsOf(unique(rows.flatMap(Object.keys))), rows };
}

/** danfo's own guess reads only the first rows, and takes ids such as "007" for numbers. */
function dtypeOf(cells: Cell[]): string {
  const known = cells.filter((cell) => cell !== null && cell !== undefined);
  if (known.every((cell) => typeof cell === "number"))
    return known.length && known.every((cell) => cell === (cell | 0)) ? "int32" : "float32";
  return known.every((cell) => typeof cell === "boolean") ? "boolean" : "string";
}

function tablesOf(result: object): Table[] {
  const isLog = Array.isArray(result) && result.length > 0 && result.every(isTrajectory);
  const blocks: Block[] = viewOf(isLog ? showTrajectories([...result]) : result) ?? [];
  const tables = blocks.flatMap((block) => ("table" in block ? block.table : []));
  return tables.length ? tables : [tableOf(Array.isArray(result) ? result : [result])];
}

/**
 * A result's table as a danfo DataFrame, with every row and unrounded numbers. It also takes lists of trajectories or
 * of plain rows. Where a result shows several tables, `table` picks one, counting from 0.
 */
export async function toDataFrame(result: object, { table = 0 }: { table?: number } = {}): Promise<DataFrame> {
  if (typeof result !== "object" || result === null || result instanceof Promise) {
    throw new UserError("toDataFrame takes a result or a list of rows. If it is a promise, await it first.");
  }
  const tables = tablesOf(result);
  if (!tables[table]) throw new UserError(`There is no table ${table}. Choose from 0 to ${tables.length - 1}.`);
  const { columns, rows } = tables[table];
  const { DataFrame } = await loadOptional(
    () => import("danfojs-node"),
    "toDataFrame",
    "danfojs-node@npm:danfojs@1.1.2",
  );
  // danfo reads row objects by the position of their keys, so it gets bare values.
  const names = columns.map(({ key }) => key);
  const values = rows.map((row) => names.map((name) => row[name] ?? null));
  return new DataFrame(values, { columns: names, dtypes: names.map((name) => dtypeOf(rows.map((row) => row[name]))) });
}
