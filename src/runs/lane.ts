import pLimit, { type LimitFunction } from "p-limit";
import { UserError } from "../base/errors.js";
import { Outage, type Reply } from "../models/contract.js";

const missesBeforeStopping = 5;

function stopped(why: string, cause: string): UserError {
  const line = cause.replace(/\s+/g, " ").replace(/\.$/, "");
  return new UserError(`Stopped ${why}: ${line}. Mend that, then run this again to continue.`);
}

/**
 * One model's episodes: so many at once, and no more once they only go missing. A retried episode never counts against
 * the endpoint, or a few that always fail would block a run for good.
 */
export class Lane {
  readonly limit: LimitFunction;
  private scored = 0;
  /** The cause for each instance that has gone missing since the last sign of health. */
  private readonly misses = new Map<string, string>();
  /** Stands until a call that began after it is answered. */
  private outage?: Outage;

  constructor(concurrency: number) {
    this.limit = pLimit(concurrency);
  }

  async watchCall(isRetry: boolean, call: () => Promise<Reply>): Promise<Reply> {
    const known = this.outage;
    try {
      const reply = await call();
      if (this.outage === known) this.outage = undefined;
      return reply;
    } catch (error) {
      if (error instanceof Outage && !isRetry) this.outage = error;
      throw error;
    }
  }

  async watch<Result extends { instance?: string; missing?: string }>(
    isRetry: boolean,
    play: () => Promise<Result>,
  ): Promise<Result> {
    if (this.misses.size >= missesBeforeStopping) {
      throw stopped(`after ${this.misses.size} instances in a row got no score`, [...this.misses.values()].at(-1)!);
    }
    const scoredBefore = this.scored;
    const result = await play();
    if (result.missing !== undefined) {
      if (!isRetry && this.scored === scoredBefore) this.misses.set(result.instance!, result.missing);
    } else if (!this.outage) {
      // During an outage, only recorded replies or a harness's own code can have scored.
      this.scored++;
      this.misses.clear();
    }
    return result;
  }

  throwIfDown(): void {
    if (this.outage) throw stopped("because the last model call got no answer", this.outage.message);
  }
}
