import pLimit, { type LimitFunction } from "p-limit";
import { UserError } from "../base/errors.js";

const missesBeforeStopping = 5;

/** One model's episodes: so many at once, and no more once they only go missing. */
export class Lane {
  readonly limit: LimitFunction;
  private scored = 0;
  private misses: string[] = [];

  constructor(concurrency: number) {
    this.limit = pLimit(concurrency);
  }

  /** A retried episode never counts against the endpoint, or a few that always fail would block a run for good. */
  async watch<Result extends { missing?: string }>(isRetry: boolean, play: () => Promise<Result>): Promise<Result> {
    if (this.misses.length >= missesBeforeStopping) {
      const cause = this.misses.at(-1)!.replace(/\s+/g, " ").replace(/\.$/, "");
      throw new UserError(
        `Stopped after ${this.misses.length} episodes in a row got no score: ${cause}. Mend that, then run this again to continue.`,
      );
    }
    const scoredBefore = this.scored;
    const result = await play();
    if (result.missing === undefined) {
      this.scored++;
      this.misses = [];
    } else if (!isRetry && this.scored === scoredBefore) this.misses.push(result.missing);
    return result;
  }
}
