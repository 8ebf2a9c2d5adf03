import { inspect } from "node:util";
import { toHtml, toText } from "../base/render.js";
import { viewByShape } from "./shapes.js";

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

/** Every form of a value, always with a plain-text one. Only a value that needs time gives a promise. */
export function bundleOf(value: unknown): MimeBundle | Promise<MimeBundle> {
  // A form that is not JSON fails here, in the cell, and not later on the wire.
  const withText = (own: MimeBundle = {}): MimeBundle => ({
    ...JSON.parse(JSON.stringify(own)),
    "text/plain": own["text/plain"] ?? inspect(value, { depth: 4, breakLength: 100 }),
  });
  const own = (value as { [displayKey]?: () => MimeBundle | Promise<MimeBundle> } | undefined)?.[displayKey]?.();
  if (own) return own instanceof Promise ? own.then(withText) : withText(own);
  const blocks = viewByShape(value);
  return blocks ? { "text/plain": toText(blocks), "text/html": toHtml(blocks) } : withText();
}
