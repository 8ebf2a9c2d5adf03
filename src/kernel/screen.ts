import { Console } from "node:console";
import { StringDecoder } from "node:string_decoder";
import { attachScreen } from "./display.js";
import type { Output } from "./outputs.js";

/** Gathers all that the process prints and displays, and passes it on in order. */
export class Screen {
  onOutput: (output: Output) => void = () => {};
  private backlog: Promise<void> | undefined;
  private failure: { error: unknown } | undefined;
  private capturing = true;

  constructor() {
    for (const name of ["stdout", "stderr"] as const) {
      const stream = process[name];
      const write = stream.write;
      const decoder = new StringDecoder();
      stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
        if (!this.capturing) return Reflect.apply(write, stream, [chunk, ...rest]);
        this.show({ output_type: "stream", name, text: typeof chunk === "string" ? chunk : decoder.write(chunk) });
        const done = rest.at(-1);
        if (typeof done === "function") process.nextTick(done);
        return true;
      };
    }
    // A notebook's outputs must not depend on whether a terminal ran it.
    globalThis.console = new Console({ stdout: process.stdout, stderr: process.stderr, colorMode: false });
    attachScreen((output) => this.show(output));
  }

  /** An output that is not ready holds back those after it. Others go at once, also from a loop that never yields. */
  show(output: Output | Promise<Output>): void {
    const pass = (ready: Output): void => this.bypass(() => this.onOutput(ready));
    if (!this.backlog && !(output instanceof Promise)) {
      pass(output);
      return;
    }
    const backlog = Promise.allSettled([this.backlog, output]).then(([, outcome]) => {
      if (outcome.status === "fulfilled") pass(outcome.value);
      else this.failure ??= { error: outcome.reason };
      if (this.backlog === backlog) this.backlog = undefined;
    });
    this.backlog = backlog;
  }

  /** Waits for every output so far, and throws if one could not be made. */
  async flush(): Promise<void> {
    await this.backlog;
    const { failure } = this;
    this.failure = undefined;
    if (failure) throw failure.error;
  }

  /** Stops waiting for outputs that are not ready. */
  skipBacklog(): void {
    this.backlog = undefined;
  }

  /** Lets `print` reach the real terminal. */
  bypass(print: () => void): void {
    const { capturing } = this;
    this.capturing = false;
    try {
      print();
    } finally {
      this.capturing = capturing;
    }
  }

  release(): void {
    this.capturing = false;
  }
}
