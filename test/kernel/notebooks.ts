import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { cli } from "../support/cli.js";
import { root, scratch } from "../support/files.js";

type TestCell = string | { source: string; tags?: string[]; type?: string };

export function notebook(...cells: TestCell[]) {
  return JSON.stringify({
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kernelspec: { name: "harness-lab", display_name: "TypeScript", language: "typescript" } },
    cells: cells
      .map((cell) => (typeof cell === "string" ? { source: cell } : cell))
      .map(({ source, tags = [], type = "code" }) => ({
        cell_type: type,
        source,
        metadata: { tags },
        ...(type === "code" && { outputs: [], execution_count: null }),
      })),
  });
}

export interface StoredCell {
  cell_type: string;
  source: string[];
  metadata: { tags?: string[] };
  execution_count?: number | null;
  outputs?: { output_type: string; text?: string[]; data?: Record<string, string[]> }[];
}

export function readCells(path: string): StoredCell[] {
  return JSON.parse(readFileSync(path, "utf8")).cells;
}

export const committedNotebooks = readdirSync(join(root, "notebooks")).filter((name) => name.endsWith(".ipynb"));

export const python = process.env.HARNESS_LAB_PYTHON ?? "python3";

/** An environment in which Jupyter sees none of the user's own kernels and settings. */
export function emptyJupyter() {
  return { ...process.env, JUPYTER_DATA_DIR: scratch(), JUPYTER_CONFIG_DIR: scratch() };
}

export async function jupyterWithKernel() {
  const env = emptyJupyter();
  await cli(["kernel", "install"], { env });
  return env;
}

/** Runs a notebook in place on the kernel that it names. A failing cell rejects. */
export function nbconvert(path: string, env: NodeJS.ProcessEnv) {
  const options = ["--execute", "--to", "notebook", "--inplace"];
  return promisify(execFile)(python, ["-m", "jupyter", "nbconvert", ...options, path], { env });
}
