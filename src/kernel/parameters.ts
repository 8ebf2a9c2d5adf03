import { UserError } from "../base/errors.js";
import { tryJson } from "../base/json.js";
import type { Compiler } from "./compiler.js";
import { hasTag, type Notebook, type NotebookCell } from "./notebook-file.js";

interface Injection {
  cell: NotebookCell;
  /** Writes the cell's code, once the defaults have run and show which parameters are text. */
  fill(defaults: Record<string, unknown>): void;
}

/** As papermill does, adds a cell after the one tagged `parameters`, in place of any that was added before. */
export async function injectParameters(
  notebook: Notebook,
  values: Record<string, string>,
  compiler: Compiler,
): Promise<Injection | undefined> {
  if (!Object.keys(values).length) return undefined;
  const defaults = notebook.cells.find((cell) => cell.cell_type === "code" && hasTag(cell, "parameters"));
  if (!defaults) throw new UserError('The notebook takes no parameters. Give the tag "parameters" to a cell.');
  const types = new Map((await compiler("variables", defaults.source)).map(({ name, type }) => [name, type]));
  const unknown = Object.keys(values).find((name) => !types.has(name));
  if (unknown) throw new UserError(`The notebook has no parameter "${unknown}". Use: ${[...types.keys()].join(", ")}.`);

  const cell: NotebookCell = { cell_type: "code", source: "", metadata: { tags: ["injected-parameters"] } };
  notebook.cells = notebook.cells
    .filter((other) => !hasTag(other, "injected-parameters"))
    .flatMap((other) => (other === defaults ? [other, cell] : [other]));
  const declaration = (name: string, text: string, usual: unknown): string => {
    const isText = typeof usual === "string" || /^string( \||$)/.test(types.get(name) ?? "");
    const parsed = isText ? undefined : tryJson(typeof usual === "boolean" ? text.toLowerCase() : text);
    // With the default's type written out, the type check refuses `live=no`, which would count as true.
    const type = types.get(name) ?? (["boolean", "number"].includes(typeof usual) ? typeof usual : undefined);
    return `let ${name}${type ? `: ${type}` : ""} = ${JSON.stringify(parsed === undefined ? text : parsed)};`;
  };
  return {
    cell,
    fill: (scope) => {
      const declarations = Object.entries(values).map(([name, text]) => declaration(name, text, scope[name]));
      cell.source = declarations.join("\n");
    },
  };
}
