import { createRequire, isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import type TS from "@tslab/typescript-for-tslab";
import { toolkitIndex } from "./toolkit-types.js";
import { ts, typescriptPath } from "./typescript.js";

// The types of Node 26 ask for TypeScript 5.6, so cells get those that tslab brings.
const nodeTypes = createRequire(import.meta.url).resolve("@types/node/package.json", {
  paths: [join(typescriptPath, "../../../../tslab")],
});

export const cellOptions: TS.CompilerOptions = {
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Node10,
  strict: true,
  useUnknownInCatchVariables: false,
  allowImportingTsExtensions: true,
  lib: ["lib.es2023.d.ts"],
  types: ["node"],
  typeRoots: [dirname(dirname(nodeTypes))],
};

/**
 * Finds a module's types where the cell will find its code: beside the importer, then beside the toolkit.
 * Node10 rules come first because this compiler misreads some packages under the rules that obey `exports`.
 */
export function typeResolver(
  host: TS.ModuleResolutionHost,
): (name: string, importer: string) => TS.ResolvedModuleFull | undefined {
  const rules = [ts.ModuleResolutionKind.Node10, ts.ModuleResolutionKind.Bundler].map((moduleResolution) => {
    const options = { moduleResolution, allowJs: true, resolveJsonModule: true };
    return { options, cache: ts.createModuleResolutionCache(process.cwd(), (name) => name, options) };
  });
  const find = (name: string, importer: string): TS.ResolvedModuleFull | undefined => {
    let untyped: TS.ResolvedModuleFull | undefined;
    for (const { options, cache } of rules) {
      const found = ts.resolveModuleName(name, importer, options, host, cache).resolvedModule;
      if (found?.extension.endsWith("ts")) return found;
      untyped ??= found;
    }
    return untyped;
  };
  return (name, importer) => {
    // Node's types declare these themselves.
    if (isBuiltin(name) || name.startsWith("node:")) return undefined;
    if (name === "harness-lab") return find("./index.js", toolkitIndex);
    return find(name, importer) ?? (name.startsWith(".") ? undefined : find(name, toolkitIndex));
  };
}
