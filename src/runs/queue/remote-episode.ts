import { LostCall } from "../exchange.js";
import type { Exchange } from "../play.js";
import { type Answer, type Report, type Result, replyOf, resultOf } from "./protocol.js";

/** The run's side of an episode that workers play. BullMQ may start it several times, and only the last start counts. */
export class RemoteEpisode {
  private attempt = 0;
  private active = false;
  /** The calls that the worker is making now. Undefined tells one that the worker is gone. */
  private readonly making = new Map<string, (result?: Result) => void>();
  private readonly exchanges: Promise<unknown>[] = [];
  /** Why a reply that the worker paid for could not be recorded. */
  private unrecorded?: Result;

  constructor(
    private readonly exchange: Exchange,
    private readonly send: (channel: string, answer: Answer) => void,
  ) {}

  started(): void {
    this.attempt++;
    this.active = true;
  }

  /** The attempt stalled, failed or finished. Its unreported calls are charged, and free their places. */
  ended(): void {
    this.active = false;
    for (const settle of this.making.values()) settle();
    this.making.clear();
  }

  heard(report: Report): void {
    const { call, attempt } = report;
    if (!("key" in report)) {
      this.making.get(call)?.(report);
      this.making.delete(call);
      return;
    }
    let paid = false;
    const replying = this.exchange(report.key, report.quote, async () => {
      if (!this.active || attempt !== this.attempt) throw new Error("The episode went to another worker.");
      this.send(report.answerTo, { call, goAhead: true });
      const result = await new Promise<Result | undefined>((settle) => this.making.set(call, settle));
      if (!result) throw new LostCall("The worker was lost.");
      paid = "reply" in result;
      return replyOf(result);
    });
    const answering = resultOf(replying).then((result) => {
      if (!paid) this.send(report.answerTo, { call, ...result });
      else if ("fault" in result) this.unrecorded = result;
    });
    this.exchanges.push(answering);
  }

  /** Waits until all that was reported is in the journal. */
  async settled(): Promise<void> {
    this.ended();
    await Promise.all(this.exchanges);
    if (this.unrecorded) replyOf(this.unrecorded);
  }
}
