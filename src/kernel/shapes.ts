// Values that carry no view of their own, and are known by their shape.
import { inspect } from "node:util";
import type { Task } from "../agent/task.js";
import { isObject } from "../base/json.js";
import { clip } from "../base/render.js";
import { type Block, type Cell, viewOf } from "../base/view.js";
import { isTrajectory } from "../trajectory/record.js";
import { showTrajectories, showTrajectory } from "../trajectory/show.js";

interface Frame {
  $isSeries: boolean;
  columns: string[];
  index: (string | number)[];
  values: unknown[];
}

/** danfo is slow to import, and may be absent. */
function isFrame(value: unknown): value is Frame {
  return typeof value === "object" && value !== null && "$isSeries" in value && "values" in value;
}

function frameBlocks({ $isSeries, columns, index, values }: Frame): Block[] {
  const cell = (value: unknown): Cell => (Object(value) === value ? inspect(value) : (value as Cell));
  const rows = values.map((row, at) => [index[at], ...($isSeries ? [row] : (row as unknown[]))].map(cell));
  // A frame holds the user's own data, so a column keeps up to six decimals, not a summary's three digits.
  const decimals = (value: Cell): number =>
    typeof value === "number" ? (/\.\d*[1-9]/.exec(value.toFixed(6))?.[0].length ?? 1) - 1 : 0;
  const header = ["", ...columns].map((label, column) => ({
    key: String(column),
    label,
    digits: rows.reduce((most, row) => Math.max(most, decimals(row[column])), 0) || undefined,
  }));
  return [{ table: { columns: header, rows: rows.map((row) => Object.fromEntries(row.entries())) } }];
}

function isTask(value: unknown): value is Task {
  return isObject(value) && Array.isArray(value.instances) && typeof value.start === "function";
}

function taskBlocks({ name, instructions, instances }: Task): Block[] {
  const rows = instances.slice(0, 5).map(({ id, input }) => ({ id, input: clip(input, 200) }));
  return [
    { heading: `Task ${name}` },
    { facts: { instances: instances.length, instructions: clip(instructions, 1000) } },
    { table: { columns: [{ key: "id" }, { key: "input" }], rows } },
  ];
}

/** A filtered list or an edited copy has lost the view of the original, and gets it back here. */
export function viewByShape(value: unknown): Block[] | undefined {
  if (isFrame(value)) return frameBlocks(value);
  if (isTask(value)) return taskBlocks(value);
  if (isTrajectory(value)) return viewOf(showTrajectory({ ...value }));
  const isLog = Array.isArray(value) && value.length > 0 && value.every(isTrajectory);
  return isLog ? viewOf(showTrajectories(value.map((one) => ({ ...one })))) : undefined;
}
