import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import type { Compiler } from "./compiler.js";
import type { Interrupts } from "./interrupts.js";
import { loadPackage } from "./packages.js";
import type { Source, Tracebacks } from "./traceback.js";
import type { Transpiled } from "./transpile.js";

/** What transpiled code knows as `__kernel`. */
interface Runtime {
  interrupted: Int32Array;
  stop(): never;
  wait(line: number, value: unknown): Promise<unknown>;
  import(specifier: string): Promise<unknown>;
  meta: { url: string; filename: string; dirname: string };
}

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** Runs a function in a way that SIGINT can end, even inside a library's loop or a regular expression. */
const breakable = new Script("run()");

/** Runs cells and the local TypeScript files that they import. */
export class Modules {
  private readonly files = new Map<string, { code: string; exports: object }>();
  private readonly folder = process.cwd();

  constructor(
    private readonly compiler: Compiler,
    private readonly interrupts: Interrupts,
    private readonly tracebacks: Tracebacks,
  ) {}

  runCell(source: Source & Transpiled, scope: object): Promise<unknown> {
    // One edited file may be imported by any other, so all load afresh.
    const edited = [...this.files].some(([path, { code }]) => !isFile(path) || readFileSync(path, "utf8") !== code);
    if (edited) this.files.clear();
    return this.run(source, join(this.folder, "notebook.js"), scope);
  }

  private async run(source: Source & Transpiled, path: string, exports: object): Promise<unknown> {
    const { interrupts, tracebacks } = this;
    tracebacks.add(source);
    const loaded = new Map<string, PromiseSettledResult<unknown>>();
    for (const specifier of source.imports) {
      const [outcome] = await interrupts.guard(Promise.allSettled([this.load(specifier, path)]));
      loaded.set(specifier, outcome);
    }
    const require = (specifier: string): unknown => {
      const outcome = loaded.get(specifier);
      // A failure waits until here, where the code that asked can catch it.
      if (outcome?.status === "rejected") throw outcome.reason;
      return outcome ? outcome.value : createRequire(path)(specifier);
    };
    const runtime: Runtime = {
      interrupted: interrupts.flag,
      stop: () => interrupts.stop(),
      wait: (line, value) => interrupts.guard(value, (error) => tracebacks.passed(error, source, line)),
      import: async (specifier) => {
        const module = (await this.load(specifier, path)) as { __esModule?: boolean };
        return module.__esModule ? module : { ...module, default: module };
      },
      meta: { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) },
    };
    const code = `(async function (exports, require, __kernel) {\n${source.body}\n})`;
    const start = new Script(code, { filename: `<${source.name}>`, lineOffset: -1 }).runInThisContext();
    return breakable.runInNewContext({ run: () => start(exports, require, runtime) }, { breakOnSigint: true });
  }

  private async load(specifier: string, importer: string): Promise<unknown> {
    if (!specifier.startsWith(".") && !isAbsolute(specifier)) return loadPackage(specifier, importer);
    const base = resolve(dirname(importer), specifier);
    const endings = [".ts", ".js", "/index.ts", "/index.js"];
    const path = [base.replace(/js$/, "ts"), base, ...endings.map((ending) => base + ending)].find(isFile) ?? base;
    if (!/\.[cm]?ts$/.test(path))
      return loadPackage(path.endsWith(".json") ? path : pathToFileURL(path).href, importer);
    const known = this.files.get(path);
    if (known) return known.exports;
    const file = { code: readFileSync(path, "utf8"), exports: {} };
    this.files.set(path, file);
    try {
      const transpiled = await this.compiler("transpileModule", file.code);
      await this.run({ name: relative(this.folder, path), code: file.code, ...transpiled }, path, file.exports);
      return file.exports;
    } catch (error) {
      this.files.delete(path);
      throw error;
    }
  }
}
