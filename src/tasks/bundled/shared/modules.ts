import type TypeScript from "@typescript/typescript6";
import { loadOptional } from "../../../base/errors.js";
import type { Files } from "../../../sandbox/shell.js";

export type Compiler = typeof TypeScript;

export async function loadCompiler(): Promise<Compiler> {
  return (await loadOptional(() => import("@typescript/typescript6"), "This task", "@typescript/typescript6")).default;
}

const loader = `
  const packages = {};
  const loaded = {};
  function load(path) {
    if (loaded[path]) return loaded[path].exports;
    const require = (name) => {
      if (!name.startsWith(".")) {
        if (packages[name]) return packages[name];
        throw new Error("Cannot find the package " + name);
      }
      const parts = path.split("/").slice(0, -1);
      for (const part of name.split("/")) part === ".." ? parts.pop() : part !== "." && parts.push(part);
      const stem = parts.join("/").replace(/\\.[jt]s$/, "");
      return load([".ts", ".js", "/index.ts"].map((end) => stem + end).find((file) => file in sources) ?? name);
    };
    if (!(path in sources)) throw new Error("Cannot find the module " + path);
    const module = (loaded[path] = { exports: {} });
    new Function("require", "exports", "module", sources[path])(require, module.exports, module);
    return module.exports;
  }`;

/** Code for QuickJS that defines `load(path)` over a folder's modules, and `packages` for what they may import. */
export async function linkModules(files: Files): Promise<string> {
  const ts = await loadCompiler();
  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
  const sources = Object.entries(files)
    .filter(([path]) => /\.[cm]?[jt]s$/.test(path) && !/\.d\.[cm]?ts$/.test(path))
    .map(([path, text]) => {
      // As a .ts file, so that every ending gives CommonJS.
      const { outputText, diagnostics } = ts.transpileModule(text, { compilerOptions, reportDiagnostics: true });
      const [fault] = diagnostics ?? [];
      if (!fault) return [path, outputText];
      const line = text.slice(0, fault.start).split("\n").length;
      const message = `${path}:${line}: ${ts.flattenDiagnosticMessageText(fault.messageText, " ")}`;
      return [path, `throw new SyntaxError(${JSON.stringify(message)})`];
    });
  return `const sources = ${JSON.stringify(Object.fromEntries(sources))};${loader}`;
}
