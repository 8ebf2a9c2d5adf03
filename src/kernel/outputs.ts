import { inspect } from "node:util";
import { toHtml, toText } from "../base/render.js";
import type { Block, Cell } from "../base/view.js";

/** One value in several forms, by MIME type. Binary forms are in base64. */
export type MimeBundle = Record<string, unknown>;

export interface CellError {
  ename: string;
  evalue: string;
  traceback: string[];
}

/** What a cell shows, in the terms of Jupyter's messages and files. */
export type Output =
  | { output_type: "stream"; name: "stdout" | "stderr"; text: string }
  | { output_type: "display_data" | "execute_result"; data: MimeBundle; metadata: object; execution_count?: number }
  | { output_type: "clear_output"; wait: boolean }
  | ({ output_type: "error" } & CellError);

export const displayKey = Symbol.for("Jupyter.display");

export const kernelSpec = { name: "harness-lab", display_name: "TypeScript (harness-lab)", language: "typescript" };
export const languageInfo = {
  name: "typescript",
  version: "5.0.4",
  mimetype: "text/typescript",
  file_extension: ".ts",
  codemirror_mode: "typescript",
  pygments_lexer: "typescript",
};

interface Frame {
  $isSeries: boolean;
  columns: string[];
  index: (string | number)[];
  values: unknown[];
}

/** Known by its shape, since danfo is slow to import and may be absent. */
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

/** Every form of a value, always with a plain-text one. Only a value that needs time gives a promise. */
export function bundleOf(value: unknown): MimeBundle | Promise<MimeBundle> {
  if (isFrame(value)) {
    const blocks = frameBlocks(value);
    return { "text/plain": toText(blocks), "text/html": toHtml(blocks) };
  }
  const withText = (own?: MimeBundle): MimeBundle => ({
    ...own,
    "text/plain": own?.["text/plain"] ?? inspect(value, { depth: 4, breakLength: 100 }),
  });
  const own = (value as { [displayKey]?: () => MimeBundle | Promise<MimeBundle> } | undefined)?.[displayKey]?.();
  return own instanceof Promise ? own.then(withText) : withText(own);
}
