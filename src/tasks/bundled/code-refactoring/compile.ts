import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type TypeScript from "@typescript/typescript6";
import type { Files } from "../../../sandbox/shell.js";
import { type Compiler, loadCompiler } from "../shared/modules.js";

export interface Compiled {
  ts: Compiler;
  program: TypeScript.Program;
  errors: string[];
}

const libraryFolder = "/library/";
const libraries = new Map<string, TypeScript.SourceFile>();
const maxCharacters = 200_000;
const maxSeconds = 20;

/** Type-checks the TypeScript in `files`. The compiler can read only those and its own library, and runs nothing. */
export async function compile(files: Files): Promise<Compiled> {
  const ts = await loadCompiler();
  const sources = new Map(
    Object.entries(files).flatMap(([path, text]) => (path.endsWith(".ts") ? [[`/${path}`, text]] : [])),
  );
  const tooLarge = [...sources.values()].join("").length > maxCharacters;
  const options = {
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    types: [],
    lib: ["lib.es2022.d.ts"],
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
  };

  function library(path: string): TypeScript.SourceFile | undefined {
    const name = path.slice(libraryFolder.length);
    if (!path.startsWith(libraryFolder) || !/^lib\.[\w.]+\.d\.ts$/.test(name)) return undefined;
    const real = join(dirname(ts.getDefaultLibFilePath(options)), name);
    if (!libraries.has(name) && existsSync(real)) {
      libraries.set(name, ts.createSourceFile(path, readFileSync(real, "utf8"), options.target));
    }
    return libraries.get(name);
  }

  const host: TypeScript.CompilerHost = {
    getSourceFile: (path) =>
      sources.has(path) ? ts.createSourceFile(path, sources.get(path)!, options.target, true) : library(path),
    fileExists: (path) => sources.has(path),
    readFile: (path) => sources.get(path),
    writeFile() {},
    getDefaultLibFileName: () => `${libraryFolder}lib.d.ts`,
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (path) => path,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
  };
  const program = ts.createProgram(tooLarge ? [] : [...sources.keys()], options, host);
  if (tooLarge) return { ts, program, errors: [`The sources are over ${maxCharacters} characters.`] };

  const started = process.cpuUsage();
  const token = {
    isCancellationRequested: () => process.cpuUsage(started).user > maxSeconds * 1e6,
    throwIfCancellationRequested() {
      if (this.isCancellationRequested()) throw new ts.OperationCanceledException();
    },
  };
  try {
    const found = ts.getPreEmitDiagnostics(program, undefined, token);
    return { ts, program, errors: found.map((error) => ts.formatDiagnostic(error, host).trim()) };
  } catch (error) {
    if (!(error instanceof ts.OperationCanceledException)) throw error;
    return { ts, program, errors: [`Compiling took over ${maxSeconds} seconds.`] };
  }
}
