// A V8 start-up snapshot holds the compiler with Node's and zod's types already parsed, which halves a kernel's start.
// A code cache alone gains little over stock tslab in bench/kernel.ts.
import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type TS from "@tslab/typescript-for-tslab";
import { cachePath } from "../base/cache.js";

/** What a process that starts from the snapshot finds in `globalThis.compilerSnapshot`. */
export interface Snapshot {
  ts: typeof TS;
  files: Map<string, { file: TS.SourceFile; modified: number }>;
}

interface Recipe {
  typescriptPath: string;
  toolkitIndex: string;
  options: TS.CompilerOptions;
}

/** Its source text is the whole script that builds the snapshot, so it can use nothing else from this file. */
function fillSnapshot({ typescriptPath, toolkitIndex, options }: Recipe): void {
  const fs = process.getBuiltinModule("node:fs");
  const loaded = { exports: {} };
  const parameters = ["module", "require", "__filename", "__dirname"];
  const load = process.getBuiltinModule("node:vm").compileFunction(fs.readFileSync(typescriptPath, "utf8"), parameters);
  load(loaded, require, typescriptPath, process.getBuiltinModule("node:path").dirname(typescriptPath));
  const ts = loaded.exports as typeof TS;

  // Compiling a sample also leaves the compiler's own bytecode in the snapshot.
  const sample = `import { spearman } from "./index.js";
    export const rows = await Promise.all([1, 2].map(async (n) => ({ n, ...spearman([n], [n]) })));
    for (const { n } of rows) if (n > 1) console.log(n);`;
  const samplePath = toolkitIndex.replaceAll("\\", "/").replace(/index\.d\.ts$/, "sample.ts");
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => (path === samplePath ? sample : ts.sys.readFile(path));
  const program = ts.createProgram([samplePath], { ...options, declaration: true }, host);
  program.getSemanticDiagnostics(program.getSourceFile(samplePath));
  program.emit(program.getSourceFile(samplePath), () => {});
  ts.transpileModule(sample, { compilerOptions: { module: ts.ModuleKind.CommonJS, target: options.target } });

  const files: Snapshot["files"] = new Map();
  for (const file of program.getSourceFiles()) {
    const isPackage = /\/node_modules\/(?!harness-lab\/).*\.d\.[cm]?ts$/.test(file.fileName);
    if (isPackage) files.set(file.fileName, { file, modified: fs.statSync(file.fileName).mtimeMs });
  }
  Object.assign(globalThis, { compilerSnapshot: { ts, files } satisfies Snapshot });
  const { createRequire } = process.getBuiltinModule("node:module");
  const runMain = (): unknown => createRequire(typescriptPath)(process.argv.at(-1)!);
  process.getBuiltinModule("node:v8").startupSnapshot.setDeserializeMainFunction(runMain);
}

/** A snapshot loads only under the V8 flags that built it. A large young generation suits a compiler. */
export const compilerFlags = ["--no-warnings", "--max-semi-space-size=64"];

export function snapshotPath(): string {
  const key = hash("sha256", [process.version, import.meta.resolve("tslab"), fillSnapshot].join()).slice(0, 16);
  return join(cachePath("compiler"), `${key}.blob`);
}

/** Each Node version and each install has its own 50 MB, and one that is still in use is soon built again. */
async function removeOld(folder: string): Promise<void> {
  const weekAgo = Date.now() - 7 * 86_400_000;
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    if (/^\w{16}\.blob/.test(name) && (await stat(path)).mtimeMs < weekAgo) await rm(path, { recursive: true });
  }
}

export async function buildSnapshot(recipe: Recipe): Promise<void> {
  const path = snapshotPath();
  await mkdir(dirname(path), { recursive: true });
  const cwd = await mkdtemp(`${path}-`);
  try {
    await writeFile(join(cwd, "fill.cjs"), `(${fillSnapshot})(${JSON.stringify(recipe)});`);
    await promisify(execFile)(process.execPath, [...compilerFlags, "--build-snapshot", "fill.cjs"], { cwd });
    await rename(join(cwd, "snapshot.blob"), path);
  } finally {
    await rm(cwd, { recursive: true });
  }
  await removeOld(dirname(path));
}
