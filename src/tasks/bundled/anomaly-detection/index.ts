import type { CallTool } from "../../../agent/task.js";
import { type BundledTask, bundle } from "../shared/blueprint.js";
import { parseCsv } from "../shared/csv.js";
import { extract } from "../shared/reading.js";
import { openCloud } from "./cloud.js";
import { generate } from "./plant.js";

/** SQL that makes a table of a file of ranges. */
async function rangesFrom(csv: string): Promise<string> {
  const [header, ...rows] = await parseCsv(csv);
  const values = rows.map(([machine, sensor, low, high]) => `('${machine}','${sensor}',${low},${high})`);
  return `WITH ranges(${header}) AS (VALUES ${values}) `;
}

async function solve(input: string, call: CallTool): Promise<string> {
  const [path] = JSON.parse(await call("storage_list"));
  const rangesFile = /the file (\S+\.csv)/.exec(await call("storage_read", { path }))?.[1];
  const stamp = extract(input, /(\d{4}-\d\d-\d\d)/).replaceAll("-", "");
  const tables: string[] = JSON.parse(await call("sql_list_tables"));
  const table = tables.findLast((name) => name.includes(stamp));
  await call("sql_describe_table", { table });
  let ranges = "";
  if (rangesFile) ranges = await rangesFrom(await call("storage_read", { path: rangesFile }));
  else await call("sql_describe_table", { table: "ranges" });
  const hour = extract(input, /from (\d\d):/);
  const text = await call("sql_query", {
    sql: `${ranges}SELECT id, machine, value FROM ${table} JOIN ranges USING (machine, sensor) WHERE time LIKE '${hour}:%' AND value NOT BETWEEN low AND high`,
  });
  const report = extract(input, /(\w+\.csv)/);
  await call("storage_upload", { path: report, text });
  return `I uploaded the outliers as ${report}.`;
}

export const anomalyDetection: BundledTask = bundle({
  name: "anomaly-detection",
  description: "Query a warehouse for one hour's out-of-range sensor readings, and upload them as a CSV.",
  version: 1,
  instructions:
    "You analyse a factory's data in its cloud account. Use the tools to get the facts and do the whole job, and never guess. Then reply briefly.",
  limits: (size) =>
    size === "small" ? { maxSteps: 11, maxOutputTokens: 160 } : { maxSteps: 40, maxOutputTokens: 4096 },
  generate,
  start: openCloud,
  solve,
});
