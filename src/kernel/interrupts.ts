import { setMaxListeners } from "node:events";

/** How long interrupted work gets to unwind and close its files before the cell ends without it. */
const graceMs = 500;

/** The work of all cells since the last interrupt, whether or not a cell still waits for it. */
class Work {
  readonly controller = new AbortController();
  abandoned = false;
  abandonCell: (() => void) | undefined;

  constructor() {
    setMaxListeners(0, this.controller.signal);
  }
}

function interruption(): Error {
  return Object.assign(new Error("The cell was stopped."), { name: "Interrupted" });
}

export class Interrupts {
  /** Another thread sets this to 1, and the loops of cells read it, since a busy thread hears no message. */
  readonly flag = new Int32Array(new SharedArrayBuffer(4));
  private work = new Work();

  /** Stops all work that cells have started, also in the background. */
  interrupt(): void {
    const { work } = this;
    this.flag[0] = 1;
    work.controller.abort(interruption());
    if (work.abandonCell) setTimeout(work.abandonCell, graceMs);
    else this.startOver();
  }

  stop(): never {
    const { signal } = this.work.controller;
    this.interrupt();
    throw signal.reason;
  }

  /** Runs a cell until it ends, or until soon after an interrupt. */
  async during<Result>(cell: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { work } = this;
    const { signal } = work.controller;
    const abandoned = new Promise<never>((_, reject) => {
      work.abandonCell = () => reject(signal.reason);
    });
    try {
      return await Promise.race([abandoned, cell(signal)]);
    } catch (error) {
      if ((error as NodeJS.ErrnoException | undefined)?.code === "ERR_SCRIPT_EXECUTION_INTERRUPTED") this.interrupt();
      throw signal.aborted ? signal.reason : error;
    } finally {
      work.abandonCell = undefined;
      if (signal.aborted) this.startOver();
    }
  }

  /** Awaits a value for a cell. Interrupted code gets an error, and abandoned code never resumes. */
  async guard<Value>(value: Value, onError?: (error: unknown) => void): Promise<Awaited<Value>> {
    const { work } = this;
    try {
      const result = await value;
      work.controller.signal.throwIfAborted();
      return result;
    } catch (error) {
      if (work.abandoned) return await new Promise<never>(() => {});
      onError?.(error);
      throw error;
    }
  }

  private startOver(): void {
    this.work.abandoned = true;
    this.work = new Work();
    this.flag[0] = 0;
  }
}
