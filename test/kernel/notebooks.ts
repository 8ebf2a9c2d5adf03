import { readFileSync } from "node:fs";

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
  source: string[];
  metadata: { tags?: string[] };
  execution_count?: number | null;
  outputs?: { output_type: string; text?: string[]; data?: Record<string, string[]> }[];
}

export function readCells(path: string): StoredCell[] {
  return JSON.parse(readFileSync(path, "utf8")).cells;
}
