// All contact with tslab's internals, which are not public: hence the exact version in package.json.
import { basename } from "node:path";
import type TS from "@tslab/typescript-for-tslab";
import type * as Tslab from "tslab/dist/converter.js";
import { newerBuiltIns } from "./built-ins.js";
import { ToolkitTypes } from "./toolkit-types.js";
import { cellOptions, typeResolver } from "./type-resolution.js";
import { modifiedAt, parsedFiles, requireFromTslab, ts, typescriptPath } from "./typescript.js";

export interface TypeFault {
  /** Both from 0. */
  line: number;
  column: number;
  length: number;
  message: string;
}

export interface Completions {
  start: number;
  end: number;
  candidates: string[];
}

/** tslab's names for the cell, and for the declarations of the cells before it. */
const isCell = (path: string): boolean => basename(path) === "__tslab__.ts";
const isVirtual = (path: string): boolean => isCell(path) || basename(path) === "__prev__.d.ts";
const builtInsPath = "/harness-lab-built-ins.d.ts";
const missingModule = 2792;

/** A notebook may leave types out, and keeps the better inference that `noImplicitAny` brings. */
const isImplicitAny = ({ code }: TS.Diagnostic): boolean => code >= 7000 && code < 7100;

const toolkit = new ToolkitTypes();
const watched = new Map<string, { modified: number | undefined; notify: () => void }>();

/** Leaves tslab only checking and declaring to do: its JavaScript has no source map, and misreads `{ shorthand }`. */
const createProgram: TS.CreateProgram<TS.BuilderProgram> = (roots, options, host, old) => {
  const withParsed: TS.CompilerHost = {
    ...host!,
    getSourceFile: (name, ...rest) => parsedFiles.get(name) ?? host!.getSourceFile(name, ...rest),
    getSourceFileByPath: (name, ...rest) => parsedFiles.get(name) ?? host!.getSourceFileByPath!(name, ...rest),
  };
  const builder = ts.createAbstractBuilder(roots, options, withParsed, old);
  const program = builder.getProgram();
  const { bindSourceFile } = ts as unknown as { bindSourceFile: (file: TS.SourceFile, options: unknown) => void };
  const cell = program.getSourceFile(roots!.find(isCell)!)!;
  // A cell with `await (` is parsed twice, and TypeScript 5.0 crashes on following this link back to the first try.
  Object.assign(cell, { original: undefined });
  bindSourceFile(cell, options);
  builder.getAllDependencies = (file) => [file.fileName];
  // The last, unpublished argument writes declarations even where a type has no name, which then becomes `any`.
  builder.emit = (file, write, _token, _onlyTypes, transformers) =>
    Reflect.apply(program.emit, program, [file, write, undefined, true, transformers, true]);
  return builder;
};

function createWatchCompilerHost(roots: string[], options: TS.CompilerOptions, system: TS.System): object {
  const ignore = (): void => {};
  // Modules are found by `typeResolver`. Only under Classic may a declaration name a type by its path in node_modules,
  // and without a name the type would be `any` in later cells.
  const settings = { ...options, ...cellOptions, moduleResolution: ts.ModuleResolutionKind.Classic };
  const host = ts.createWatchCompilerHost([...roots, builtInsPath], settings, system, createProgram, ignore, ignore);
  const { readFile, fileExists, watchFile } = host;
  host.fileExists = (path) => path === toolkit.path || fileExists(path);
  host.readFile = (path) => {
    if (path === builtInsPath) return newerBuiltIns;
    return path === toolkit.path ? toolkit.text : readFile(path);
  };
  // Files are polled before each request. Watchers fire at any time, which wedges tslab's rebuild timer.
  host.watchDirectory = () => ({ close: ignore });
  host.watchFile = (path, callback) => {
    if (isVirtual(path)) return watchFile(path, callback);
    watched.set(path, { modified: modifiedAt(path), notify: () => callback(path, ts.FileWatcherEventKind.Changed) });
    return { close: () => void watched.delete(path) };
  };
  const resolve = typeResolver({ ...ts.sys, fileExists: host.fileExists });
  host.hasInvalidatedResolutions = () => false;
  host.resolveModuleNames = (names, importer) =>
    names.map((name) => resolve(name === "harness-lab" && isVirtual(importer) ? toolkit.path : name, importer));
  return host;
}

function getPreEmitDiagnosticsOfFiles(program: TS.Program, [cell]: TS.SourceFile[]): readonly TS.Diagnostic[] {
  const syntax = program.getSyntacticDiagnostics(cell);
  return (syntax.length ? syntax : program.getSemanticDiagnostics(cell)).filter((fault) => !isImplicitAny(fault));
}

requireFromTslab.cache[typescriptPath] = {
  loaded: true,
  exports: { ...ts, createWatchCompilerHost, getPreEmitDiagnosticsOfFiles, transpileModule: () => ({}) },
} as NodeJS.Module;
const tslab = requireFromTslab("./converter.js") as typeof Tslab;
const { printQuickInfo } = requireFromTslab("./inspect.js") as { printQuickInfo: (info: TS.QuickInfo) => string };

let converter = tslab.createConverter();
let declarations = "";

/** Takes in edited files, and the toolkit's types for the names in `code`, or for all names. */
function refresh(code?: string): void {
  if (toolkit.include(code)) watched.get(toolkit.path)?.notify();
  for (const [path, file] of watched) {
    const modified = modifiedAt(path);
    if (modified !== file.modified) file.notify();
    file.modified = modified;
  }
}

/** Type-checks a cell. When it has no faults, later cells see what it declares. */
export function check(code: string): TypeFault[] {
  refresh(code);
  let result = converter.convert(declarations, code);
  if (result.diagnostics.some((fault) => fault.code === missingModule)) {
    // The package or file may have been added since it was last looked for.
    converter.close();
    converter = tslab.createConverter();
    result = converter.convert(declarations, code);
  }
  declarations = result.declOutput ?? declarations;
  return result.diagnostics.map(({ start, end, code, messageText }) => ({
    line: start.line,
    column: start.character,
    length: end.offset - start.offset,
    message: code === missingModule ? messageText.replace(/Did you.*/, "Install it, or check its path.") : messageText,
  }));
}

export function complete(code: string, position: number): Completions {
  refresh();
  const { start, end, candidates } = converter.complete(declarations, code, position);
  return { start, end, candidates };
}

export function inspect(code: string, position: number): string | undefined {
  refresh(code);
  const info = converter.inspect(declarations, code, position);
  return info && printQuickInfo(info);
}

export function isComplete(code: string): { completed: boolean; indent?: string } {
  return tslab.isCompleteCode(code);
}
