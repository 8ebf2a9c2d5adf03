import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { UserError } from "../base/errors.js";
import { replaceFile } from "../base/files.js";
import { currentHost } from "../base/host.js";
import { startCompiler } from "./compiler.js";
import { Executor } from "./executor.js";
import { injectParameters } from "./injection.js";
import { addOutput, type CellRun, hasTag, type NotebookCell, notebookText, parseNotebook } from "./notebook-file.js";
import type { Output } from "./outputs.js";

export interface RunOptions {
  /** Where the notebook goes with its outputs. It may be the file itself. */
  out?: string;
  /** As typed on a command line. */
  parameters: Record<string, string>;
  /** Gets the notebook's headings and each output's plain text, as they come. */
  print(text: string, stream: "stdout" | "stderr"): void;
}

function echo(output: Output, print: RunOptions["print"]): void {
  if (output.output_type === "stream") print(output.text, output.name);
  if (output.output_type === "error") print(`${output.traceback.join("\n")}\n`, "stderr");
  if ("data" in output) print(`${output.data["text/plain"]}\n\n`, "stdout");
}

/** Runs a notebook in this process, from the notebook's folder, up to the first cell that fails. */
export async function runNotebook(file: string, { out, parameters, print }: RunOptions): Promise<void> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new UserError(`There is no notebook at ${file}. Give the path of an .ipynb file.`);
  }
  const path = resolve(file);
  const target = out === undefined ? undefined : resolve(out);
  const inPlace = target !== undefined && existsSync(target) && realpathSync(target) === realpathSync(path);
  if (target && !inPlace && !target.endsWith(".ipynb")) throw new UserError(`Give --out a name that ends in .ipynb.`);
  const original = readFileSync(path);
  const notebook = parseNotebook(original, file);

  process.chdir(dirname(path));
  const compiler = await startCompiler();
  const injection = await injectParameters(notebook, parameters, compiler);
  const executor = new Executor(compiler, Object.keys(parameters));
  const { onProgress } = currentHost();
  const runs = new Map<NotebookCell, CellRun>();
  let failure: string | undefined;
  for (const cell of notebook.cells) {
    const heading = cell.cell_type === "markdown" && /^#+ .*/.exec(cell.source);
    if (heading) executor.screen.bypass(() => print(`${heading[0]}\n\n`, "stdout"));
    if (cell === injection?.cell) injection.fill(executor.scope);
    if (cell.cell_type !== "code" || !cell.source.trim() || hasTag(cell, "skip-execution")) continue;
    const run: CellRun = { count: runs.size + 1, outputs: [] };
    runs.set(cell, run);
    const onOutput = (output: Output): void => {
      addOutput(run.outputs, output);
      echo(output, print);
    };
    const error = await executor.execute({ code: cell.source, count: run.count, onOutput, onProgress });
    if (error && !hasTag(cell, "raises-exception")) {
      failure = `Cell [${run.count}] of ${file} failed. ${error.ename}: ${error.evalue}`;
      break;
    }
  }
  executor.close();

  // A failed run in place would swap the outputs that the file has for fewer.
  if (target && !(inPlace && failure)) {
    const text = await notebookText(notebook, runs);
    if (inPlace && !(existsSync(path) && readFileSync(path).equals(original))) {
      const copy = `${path.replace(/\.ipynb$/, "")}.run-${process.pid}.ipynb`;
      replaceFile(copy, text);
      throw new UserError(`${file} was edited while it ran, so it was left alone. This run is in ${copy}.`);
    }
    replaceFile(target, text);
  }
  if (failure) throw new UserError(failure);
}
