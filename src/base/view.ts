import { inspect } from "node:util";
import { toHtml, toText } from "./render.js";

export type Cell = string | number | boolean | null | undefined;

export interface Column {
  key: string;
  /** Defaults to the key. */
  label?: string;
  /** Decimal places shown. Rows keep the exact number. */
  digits?: number;
}

/** Columns that are labelled by their keys. */
export function columnsOf(keys: readonly string[], digits?: number): Column[] {
  return keys.map((key) => (digits === undefined ? { key } : { key, digits }));
}

export interface Table {
  columns: Column[];
  rows: Record<string, Cell>[];
}

/** What a result looks like, said once for notebooks, terminals, HTML files and DataFrames. All strings are text. */
export type Block =
  | { heading: string }
  | { text: string }
  | { facts: Record<string, Cell> }
  | { table: Table }
  | { code: string; language?: "diff" }
  | { svg: string; alt: string };

const viewKey = Symbol.for("harness-lab.view");

/** Makes plain data show itself. Its keys and its JSON stay as they were. */
export function present<Value extends object>(value: Value, view: () => Block[]): Value {
  const hidden = (method: () => unknown): PropertyDescriptor => ({ value: method, configurable: true });
  return Object.defineProperties(value, {
    [viewKey]: hidden(view),
    [inspect.custom]: hidden(() => toText(view())),
    [Symbol.for("Jupyter.display")]: hidden(() => {
      const blocks = view();
      return { "text/plain": toText(blocks), "text/html": toHtml(blocks) };
    }),
  });
}

export function viewOf(value: unknown): Block[] | undefined {
  return (value as { [viewKey]?: () => Block[] } | null | undefined)?.[viewKey]?.();
}
