import { tryJson } from "../base/json.js";
import type { Compiler } from "./compiler.js";
import type { Code } from "./traceback.js";
import type { Variable } from "./transpile.js";

const prefix = "HARNESS_LAB_SET_";

/** Declares a variable anew with a value as typed on a command line. Its usual value shows whether that is text. */
export function declaration({ name, type: written }: Variable, text: string, usual: unknown): string {
  const isText = typeof usual === "string" || /^string( \||$)/.test(written ?? "");
  const parsed = isText ? undefined : tryJson(typeof usual === "boolean" ? text.toLowerCase() : text);
  // With the default's type written out, the type check refuses `live=no`, which would count as true.
  const type = written ?? (["boolean", "number"].includes(typeof usual) ? typeof usual : undefined);
  return `let ${name}${type ? `: ${type}` : ""} = ${JSON.stringify(parsed === undefined ? text : parsed)};`;
}

/**
 * Parameters from variables such as `HARNESS_LAB_SET_live`. Jupyter tells a kernel nothing of a cell's tags, so each
 * applies after the first cell that declares its name, whenever that same code runs.
 */
export class EnvironmentParameters {
  private readonly values = new Map<string, { text: string; cell?: string }>();

  constructor(
    private readonly compiler: Compiler,
    except: string[],
  ) {
    for (const [key, text = ""] of Object.entries(process.env)) {
      const name = key.slice(prefix.length);
      if (key.startsWith(prefix) && !except.includes(name)) this.values.set(name, { text });
    }
  }

  /** The code to run after `cell`, which has just filled `scope`. Each piece is named by its environment variable. */
  async after(cell: string, scope: Record<string, unknown>): Promise<Code[]> {
    if (!this.values.size) return [];
    return (await this.compiler("variables", cell)).flatMap((variable) => {
      const value = this.values.get(variable.name);
      if (!value || (value.cell ?? cell) !== cell) return [];
      value.cell = cell;
      return [{ name: prefix + variable.name, code: declaration(variable, value.text, scope[variable.name]) }];
    });
  }

  /** Names a variable that is likely misspelt. */
  warnOfUnused(): void {
    for (const [name, { cell }] of this.values) {
      if (!cell) console.error(`warning: ${prefix}${name} had no effect, since no cell declared "${name}".`);
    }
  }
}
