import { randomUUID } from "node:crypto";
import { type Progress, progressText } from "../base/host.js";

const intervalMs = 100;

/** One display for a cell's progress. It is redrawn at most ten times a second. */
export class LiveProgress {
  private readonly id = randomUUID();
  private shownAt: number | undefined;
  private trailing: NodeJS.Timeout | undefined;
  private ended = false;

  constructor(private readonly publish: (type: string, content: object) => void) {}

  update(progress: Progress): void {
    if (this.ended) return;
    clearTimeout(this.trailing);
    const wait = (this.shownAt ?? 0) + intervalMs - Date.now();
    if (wait > 0) this.trailing = setTimeout(() => this.draw(progressText(progress)), wait);
    else this.draw(progressText(progress));
  }

  /** After the cell's output has been cleared, the display must be made anew. */
  cleared(): void {
    this.shownAt = undefined;
  }

  /** A cell that was cut short goes on showing how far it got. */
  end(finished: boolean): void {
    this.ended = true;
    clearTimeout(this.trailing);
    if (finished && this.shownAt !== undefined) this.draw("");
  }

  private draw(text: string): void {
    const content = { data: { "text/plain": text }, metadata: {}, transient: { display_id: this.id } };
    this.publish(this.shownAt === undefined ? "display_data" : "update_display_data", content);
    this.shownAt = Date.now();
  }
}
