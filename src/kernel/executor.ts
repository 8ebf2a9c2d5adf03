import { setImmediate } from "node:timers/promises";
import { type Progress, withHost } from "../base/host.js";
import type { Compiler } from "./compiler.js";
import { Interrupts } from "./interrupts.js";
import { Modules } from "./modules.js";
import { bundleOf, type CellError, type Output } from "./outputs.js";
import { EnvironmentParameters } from "./parameters.js";
import { Screen } from "./screen.js";
import { type Code, Tracebacks, typeError } from "./traceback.js";

export interface CellRequest {
  code: string;
  count: number;
  /** Also gets what is printed after the cell has ended, until the next one starts. */
  onOutput(output: Output): void;
  onProgress(progress: Progress): void;
}

/** Runs cells one after another, for the kernel and the headless runner. It takes over the process's output. */
export class Executor {
  /** The values that cells have declared. */
  readonly scope: Record<string, unknown> = Object.create(null);
  readonly interrupts = new Interrupts();
  readonly screen = new Screen();
  private readonly tracebacks = new Tracebacks();
  private readonly modules: Modules;
  private readonly parameters: EnvironmentParameters;

  /** The environment does not set the parameters named in `given`. */
  constructor(
    private readonly compiler: Compiler,
    given: string[] = [],
  ) {
    this.parameters = new EnvironmentParameters(compiler, given);
    this.modules = new Modules(compiler, this.interrupts, this.tracebacks);
    // Deep library calls would otherwise push the cell's own frame off the stack trace.
    Error.stackTraceLimit = 50;
    process.on("uncaughtException", (error) => {
      console.error(`Uncaught ${this.tracebacks.describe(error).traceback.join("\n")}`);
    });
    // The toolkit loads while the compiler starts. A failure shows when a cell imports it.
    import(new URL("../index.js", import.meta.url).href).catch(() => {});
  }

  /** Resolves to the cell's error, if it has one, which is also its last output. */
  async execute(cell: CellRequest): Promise<CellError | undefined> {
    const { screen } = this;
    screen.onOutput = cell.onOutput;
    const onProgress = (progress: Progress): void => screen.bypass(() => cell.onProgress(progress));
    const error = await this.interrupts
      .during((signal) => withHost({ signal, onProgress }, () => this.runWithParameters(cell, signal)))
      .catch((thrown) => this.tracebacks.describe(thrown));
    // Rejections that nobody handled are reported at the end of this turn, and belong to this cell.
    await setImmediate();
    screen.skipBacklog();
    if (error) screen.show({ output_type: "error", ...error });
    return error;
  }

  /** Gives the process its output back. */
  close(): void {
    this.screen.release();
    this.parameters.warnOfUnused();
  }

  private async runWithParameters({ code, count }: CellRequest, signal: AbortSignal): Promise<CellError | undefined> {
    const error = await this.run({ name: `cell [${count}]`, code }, count, signal);
    if (error) return error;
    for (const setting of await this.parameters.after(code, this.scope)) {
      const refusal = await this.run(setting, count, signal);
      if (refusal) return refusal;
      // The saved notebook must show that its outputs do not follow from the cell's own value.
      console.log(`${setting.code} // from ${setting.name}`);
    }
  }

  private async run(source: Code, count: number, signal: AbortSignal): Promise<CellError | undefined> {
    const { code } = source;
    const faults = await this.compiler("check", code);
    if (faults.length) return typeError(source, faults);
    const transpiled = await this.compiler("transpileCell", code);
    signal.throwIfAborted();
    try {
      const value = await this.modules.runCell({ ...source, ...transpiled }, this.scope);
      if (value === undefined) return undefined;
      const data = await this.interrupts.guard(bundleOf(value));
      this.screen.show({ output_type: "execute_result", data, metadata: {}, execution_count: count });
    } finally {
      await this.screen.flush();
    }
  }
}
