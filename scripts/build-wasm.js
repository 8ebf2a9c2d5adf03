// Compiles the all-pairs kernel, unless it is up to date: the compiler takes longer to load than the rest takes to build.
import { statSync } from "node:fs";

const source = "src/analysis/all-pairs.as.ts";
const target = "dist/analysis/all-pairs.wasm";
const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changed(target) < Math.max(changed(source), changed(import.meta.filename))) {
  const { main } = await import("assemblyscript/asc");
  const options = "-O3 --enable simd --runtime stub --importMemory --noExportMemory --noAssert".split(" ");
  const { error } = await main([source, "--outFile", target, ...options], { stderr: process.stderr });
  if (error) throw error;
}
