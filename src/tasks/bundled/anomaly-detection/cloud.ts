import type { Environment, Grade } from "../../../agent/task.js";
import { openSql } from "../../../sandbox/sql.js";
import type { TaskSize } from "../shared/blueprint.js";
import { collectionTools } from "../shared/collections.js";
import { parseCsv, toCsv } from "../shared/csv.js";
import { allOrNothing } from "../shared/grading.js";
import { same } from "../shared/reading.js";
import { refuse, tool } from "../shared/tool.js";
import { type Plant, recordsOf } from "./plant.js";

const cloudRecords = {
  instance: "name zone machine_type",
  topic: "name",
  alert: "name condition",
  scheduled_job: "name schedule command",
  dashboard: "name query",
  service_account: "name role",
};

const header = "id,machine,value";
const notes = (rangesAt: string): string =>
  [
    "Each day's readings are in the table readings_YYYYMMDD. A later load (_v2, _v3) replaces the earlier ones.",
    `Permitted ranges, bounds included, are in ${rangesAt}.`,
    `A report is a CSV with the header ${header}.`,
  ].join("\n");

async function gradeReport(name: string, text: string | undefined, outliers: string[]): Promise<Grade> {
  if (text === undefined) return allOrNothing([`${name} was not uploaded.`]);
  const [titles, ...cells] = await parseCsv(text);
  if (!same(String(titles), header)) return allOrNothing([`${name} needs the header ${header}.`]);
  const rows = cells.map(([id, machine, value]) => [Number(id), machine, Number(value)].join());
  const hits = outliers.filter((outlier) => rows.includes(outlier)).length;
  if (hits >= 0.95 * Math.max(rows.length, outliers.length)) return allOrNothing([]);
  const stray = cells.find((_, index) => !outliers.includes(rows[index]!));
  return allOrNothing([
    `${name} has ${hits} of the ${outliers.length} outliers in ${rows.length} rows. Precision and recall must both reach 95%.`,
    ...(stray ? [`The row "${stray}" is not an outlier of that hour in the day's latest table.`] : []),
  ]);
}

export function openCloud(plant: Plant, size: TaskSize): Environment {
  const small = size === "small";
  const query = openSql();
  const maxRows = small ? 20 : 500;
  const { ranges, tables, outliers } = recordsOf(plant, size);
  const storage = new Map([["notes.txt", notes(small ? "the table ranges" : "the file config/ranges.csv")]]);
  if (small) {
    tables.push({
      name: "ranges",
      columns: ["machine TEXT", "sensor TEXT", "low INTEGER", "high INTEGER"],
      rows: ranges,
    });
  } else {
    storage.set("config/ranges.csv", toCsv([["machine", "sensor", "low", "high"], ...ranges]));
    storage.set("config/shifts.csv", "shift,start,end\nearly,06:00,14:00\nlate,14:00,22:00\n");
  }
  const logs = ["Nightly load finished."];
  const stored = (path: string): string => storage.get(path) ?? refuse(`No file "${path}" in storage.`);

  const tools = [
    tool("sql_list_tables", "List the warehouse's tables.", {}, () => tables.map(({ name }) => name)),
    tool("sql_describe_table", "Get a table's columns and first row.", { table: "string" }, ({ table }) => {
      const { columns, rows } = tables.find(({ name }) => same(name, table)) ?? refuse(`No table "${table}".`);
      return Object.fromEntries(columns.map((column, index) => [column.split(" ")[0], rows[0]![index]]));
    }),
    tool("sql_query", "Run a read-only SQLite query.", { sql: "string" }, async ({ sql }) => {
      const { columns, rows, truncated } = await query(tables, sql, maxRows);
      return toCsv([columns, ...rows]) + (truncated ? `Only the first ${maxRows} rows are shown.` : "");
    }),
    tool("storage_list", "List the files in storage.", {}, () => [...storage.keys()]),
    tool("storage_read", "Read a file from storage.", { path: "string" }, ({ path }) => stored(path)),
    tool("storage_upload", "Upload a file to storage.", { path: "string", text: "string" }, ({ path, text }) => {
      storage.set(path, text);
      return { uploaded: path };
    }),
    tool("storage_delete", "Delete a file from storage.", { path: "string" }, ({ path }) => {
      stored(path);
      return { deleted: storage.delete(path) };
    }),
    tool("logs_read", "Read the system log.", {}, () => logs.join("\n")),
    tool("logs_write", "Add a line to the system log.", { text: "string" }, ({ text }) => ({ lines: logs.push(text) })),
    ...(small ? [] : collectionTools("cloud", cloudRecords)),
  ];
  return { tools, grade: () => gradeReport(plant.report, storage.get(plant.report), outliers) };
}
