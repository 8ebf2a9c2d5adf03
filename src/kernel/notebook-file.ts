import { stringify } from "safe-stable-stringify";
import { z } from "zod";
import { parseWith, UserError } from "../base/errors.js";
import { contentHash, tryJson } from "../base/json.js";
import { checkNesting } from "../base/limits.js";
import { toPng } from "../figures/render.js";
import { pointsPerPixel } from "../figures/theme.js";
import { kernelSpec, languageInfo, type MimeBundle, type Output } from "./outputs.js";

const cellSchema = z.looseObject({
  cell_type: z.enum(["code", "markdown", "raw"]),
  id: z.string().optional(),
  source: z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(""))]),
  metadata: z.looseObject({ tags: z.array(z.string()).optional() }).default({}),
});

const notebookSchema = z.looseObject({
  nbformat: z.literal(4, "only format 4 can be read"),
  nbformat_minor: z.number().default(5),
  metadata: z.looseObject({ kernelspec: z.looseObject({ language: z.string().optional() }).optional() }).default({}),
  cells: z.array(cellSchema),
});

export type Notebook = z.output<typeof notebookSchema>;
export type NotebookCell = Notebook["cells"][number];

export function hasTag(cell: NotebookCell, tag: string): boolean {
  return cell.metadata.tags?.includes(tag) ?? false;
}

export function parseNotebook(bytes: Uint8Array, file: string): Notebook {
  const json = tryJson(new TextDecoder().decode(bytes));
  if (json === undefined) throw new UserError(`${file} is not a notebook: it is not JSON. Give an .ipynb file.`);
  checkNesting(json, file);
  const notebook = parseWith(notebookSchema, json, `The notebook ${file}`);
  const language = notebook.metadata.kernelspec?.language ?? "typescript";
  if (!/^(type|java)script$/i.test(language)) {
    throw new UserError(`${file} is a ${language} notebook, and this command runs TypeScript. Run it with Jupyter.`);
  }
  return notebook;
}

/** Adds an output as Jupyter would: text joins the stream before it, and clearing empties the list. */
export function addOutput(outputs: Output[], output: Output): void {
  const last = outputs.at(-1);
  if (output.output_type === "clear_output") outputs.length = 0;
  else if (output.output_type === "stream" && last?.output_type === "stream" && last.name === output.name) {
    last.text += output.text;
  } else outputs.push({ ...output });
}

function lines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** In a notebook that it has not run itself, JupyterLab shows neither Vega-Lite nor SVG. A PNG takes the spec's place. */
async function storedForms(data: MimeBundle): Promise<MimeBundle> {
  const { "application/vnd.vegalite.v5+json": spec, ...still } = data;
  const svg = data["image/svg+xml"];
  if (!spec || typeof svg !== "string") return data;
  return { ...still, "image/png": Buffer.from(await toPng(svg, 72 / pointsPerPixel)).toString("base64") };
}

async function storedOutput(output: Output): Promise<object> {
  if (output.output_type === "stream") return { ...output, text: lines(output.text) };
  if (!("data" in output)) return output;
  const forms = Object.entries(await storedForms(output.data)).map(([type, form]) => [
    type,
    typeof form === "string" && /^text\/|svg/.test(type) ? lines(form) : form,
  ]);
  return { ...output, data: Object.fromEntries(forms) };
}

export interface CellRun {
  count: number;
  outputs: Output[];
}

/** The notebook with the outputs of this run alone, laid out as Jupyter saves it, and the same on every machine. */
export async function notebookText(notebook: Notebook, runs: Map<NotebookCell, CellRun>): Promise<string> {
  const pending = notebook.cells.map(async (cell, at) => {
    const { execution: _timestamps, ...metadata } = cell.metadata;
    const id = cell.id ?? contentHash([at, cell.source]).slice(0, 8);
    const stored = { ...cell, id, metadata, source: lines(cell.source) };
    if (cell.cell_type !== "code") return stored;
    const run = runs.get(cell);
    const outputs = await Promise.all(run?.outputs.map(storedOutput) ?? []);
    return { ...stored, execution_count: run?.count ?? null, outputs };
  });
  const cells = await Promise.all(pending);
  const metadata = { ...notebook.metadata, kernelspec: kernelSpec, language_info: languageInfo };
  return `${stringify({ ...notebook, nbformat_minor: Math.max(5, notebook.nbformat_minor), metadata, cells }, null, 1)}\n`;
}
