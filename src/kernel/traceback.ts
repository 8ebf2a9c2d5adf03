import { SourceMap, type SourceMapping } from "node:module";
import { inspect, types } from "node:util";
import type { CellError } from "./outputs.js";
import type { TypeFault } from "./tslab.js";

/** A cell or a local TypeScript file. Its name is the one that stack traces use. */
export interface Code {
  name: string;
  code: string;
}

export interface Source extends Code {
  sourceMap: string;
}

function quote({ name, code }: Code, line: number): string {
  return `  at ${name}, line ${line + 1}:\n    ${code.split("\n")[line] ?? ""}`;
}

export function typeError(source: Code, faults: TypeFault[]): CellError {
  const lines = source.code.split("\n");
  const traceback = faults.map(({ line, column, length, message }, at) => {
    // The parts of one explanation arrive as faults at the same place.
    if (faults[at + 1]?.line === line && faults[at + 1]?.column === column) return `TypeScript: ${message}`;
    const text = lines[line] ?? "";
    const marker = "^".repeat(Math.max(1, Math.min(length, text.length - column)));
    return `TypeScript: ${message}\n${quote(source, line)}\n    ${text.slice(0, column).replace(/\S/g, " ")}${marker}`;
  });
  return { ename: "TypeScript", evalue: `${faults[0]!.message} (line ${faults[0]!.line + 1})`, traceback };
}

/** Explains errors by the user's own lines, and leaves out the frames of the kernel and of libraries. */
export class Tracebacks {
  private readonly sources = new Map<string, Source>();
  private readonly awaits = new WeakMap<object, Set<string>>();

  add(source: Source): void {
    this.sources.set(source.name, source);
  }

  /** Notes an `await` that the error passed through, since a rejection's own stack rarely reaches the cell. */
  passed(error: unknown, source: Source, line: number): void {
    if (typeof error !== "object" || error === null) return;
    this.awaits.set(error, (this.awaits.get(error) ?? new Set<string>()).add(quote(source, line)));
  }

  describe(error: unknown): CellError {
    const isError = types.isNativeError(error) || error instanceof Error;
    const ename = isError ? error.name : "Thrown";
    const evalue = isError
      ? error.message.replace(/\(0 , exports\.([\w$]+)\)|\bexports\.(?=\w)/g, "$1")
      : inspect(error);
    const frames = isError ? (error.stack ?? "").split("\n").flatMap((frame) => this.locate(frame)) : [];
    const places = new Set([...frames, ...(this.awaits.get(error as object) ?? [])]);
    const cause = isError && error.cause instanceof Error ? [`Caused by ${String(error.cause)}`] : [];
    return { ename, evalue, traceback: [`${ename}: ${evalue}`, ...places, ...cause] };
  }

  private locate(frame: string): string[] {
    const [, name = "", line, column] = /<([^<>]+)>:(\d+):(\d+)\)?$/.exec(frame) ?? [];
    const source = this.sources.get(name);
    if (!source) return [];
    const entry = new SourceMap(JSON.parse(source.sourceMap)).findEntry(Number(line) - 1, Number(column) - 1);
    return "originalLine" in entry ? [quote(source, (entry as SourceMapping).originalLine)] : [];
  }
}
