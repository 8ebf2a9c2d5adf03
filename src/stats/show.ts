import { cellText } from "../base/render.js";
import type { Interval } from "../base/terms.js";
import { type Cell, columnsOf, present } from "../base/view.js";

/** Such as "0.42 (0.31 to 0.55)". */
export function intervalText({ estimate, low, high }: Interval, digits?: number): string {
  return `${cellText(estimate, digits)} (${cellText(low, digits)} to ${cellText(high, digits)})`;
}

/** Makes a flat result show itself as a table of one row, with its `note` beneath. */
export function presentRow<Result extends object>(heading: string, result: Result): Result {
  return present(result, () => {
    const { note, ...row } = result as Record<string, Cell>;
    const table = { columns: columnsOf(Object.keys(row)), rows: [row] };
    return [{ heading }, { table }, ...(note ? [{ text: String(note) }] : [])];
  });
}
