import { UserError } from "../base/errors.js";
import type { Compiler } from "./compiler.js";
import { hasTag, type Notebook, type NotebookCell } from "./notebook-file.js";
import { declaration } from "./parameters.js";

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
  return {
    cell,
    fill: (scope) => {
      cell.source = Object.entries(values)
        .map(([name, text]) => declaration({ name, type: types.get(name) }, text, scope[name]))
        .join("\n");
    },
  };
}
