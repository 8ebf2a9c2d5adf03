import { statSync } from "node:fs";
import { createRequire } from "node:module";
import type TS from "@tslab/typescript-for-tslab";
import type { Snapshot } from "./snapshot.js";

const snapshot = (globalThis as { compilerSnapshot?: Snapshot }).compilerSnapshot;

export const requireFromTslab = createRequire(import.meta.resolve("tslab"));
export const typescriptPath = requireFromTslab.resolve("@tslab/typescript-for-tslab");

/** The compiler that tslab ships. */
export const ts: typeof TS = snapshot?.ts ?? requireFromTslab(typescriptPath);
// TypeScript remembers the first answer, which in a snapshot is the folder where that was built.
ts.sys.getCurrentDirectory = () => process.cwd();

export function modifiedAt(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs;
}

const unchanged = [...(snapshot?.files ?? [])].filter(([path, { modified }]) => modifiedAt(path) === modified);

export const parsedFiles = new Map(unchanged.map(([path, { file }]) => [path, file]));
export const snapshotIsCurrent = parsedFiles.size === snapshot?.files.size;
