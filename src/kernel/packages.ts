import { readFileSync } from "node:fs";
import { createRequire, Module } from "node:module";

/** Node resolves `import()` only from the file that holds it, so this makes such a file in memory. */
function importFrom(importer: string, specifier: string): Promise<Record<string, unknown>> {
  const module = new Module(importer) as Module & { _compile(code: string, file: string): void };
  module._compile("module.exports = (specifier) => import(specifier);", importer);
  return module.exports(specifier);
}

/** Loads an ESM or CommonJS module, in the shape that TypeScript's CommonJS output expects from `require`. */
export async function loadPackage(specifier: string, importer: string): Promise<unknown> {
  const require = createRequire(importer);
  if (specifier.endsWith(".json")) return JSON.parse(readFileSync(require.resolve(specifier), "utf8"));
  // The kernel's own copy of the toolkit is the one that knows the cell's signal and displays.
  const namespace = await (specifier === "harness-lab"
    ? import(new URL("../index.js", import.meta.url).href)
    : importFrom(importer, specifier).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== "ERR_MODULE_NOT_FOUND" || specifier.startsWith(".")) throw error;
        return import(specifier).catch(() => Promise.reject(error));
      }));
  const isCommonJs =
    namespace.default && Object.values(require.cache).some((one) => one?.exports === namespace.default);
  return isCommonJs ? namespace.default : Object.defineProperty({ ...namespace }, "__esModule", { value: true });
}
