import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import type TS from "@tslab/typescript-for-tslab";
import { replaceFile } from "./replace-file.js";

export const requireFromTslab = createRequire(import.meta.resolve("tslab"));
export const typescriptPath = requireFromTslab.resolve("@tslab/typescript-for-tslab");

const cacheFile = join(
  process.env.XDG_CACHE_HOME || join(homedir(), ".cache"),
  "harness-lab",
  `compiler-${hash("sha256", typescriptPath + process.version).slice(0, 16)}.bin`,
);

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

const cachedData = readCache();
const source = `(function (module, require, __filename, __dirname) {${readFileSync(typescriptPath, "utf8")}\n})`;
const script = new Script(source, { filename: typescriptPath, cachedData });
const loaded = { exports: {} };
script.runInThisContext()(loaded, requireFromTslab, typescriptPath, dirname(typescriptPath));

/** The compiler that tslab ships. It is 8 MB of JavaScript, so it is loaded through a V8 code cache. */
export const ts = loaded.exports as typeof TS;

let cached = cachedData !== undefined && !script.cachedDataRejected;

/** Call after some real work, since V8 caches only the functions that have run. */
export function saveCodeCache(): void {
  if (cached) return;
  cached = true;
  try {
    replaceFile(cacheFile, script.createCachedData());
  } catch {
    // A read-only home costs only a slower start.
  }
}
