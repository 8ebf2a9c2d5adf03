import { type Harness, harnessId, parseHarness } from "../agent/harness.js";
import type { Task } from "../agent/task.js";
import type { Host, Progress } from "../base/host.js";
import { maxBy, unique } from "../base/lists.js";
import type { Model } from "../models/contract.js";
import { type Budget, BudgetSpent, type Run, type Spend } from "../runs/contract.js";
import type { SplitName } from "../trajectory/record.js";
import { capsLess, combine, nothing, shareOf, spendLike } from "./allowance.js";
import type { Candidate, Cell } from "./candidate.js";

/** The final test is kept back at this much over its estimate, since held-out episodes may run longer. */
const testMargin = 1.2;

/** Its candidates are only measured, so no test is kept back for them. */
export const dropOneProposer = "drop-one";

export interface Allowance {
  /** The run's caps, less what earlier tests spent. */
  caps: Budget;
  /** The episodes of the winner's final test. */
  testEpisodes: number;
  /** What the baselines' final test will spend. */
  baselineTest: Spend;
}

/** Runs candidates for every search of one run, and keeps back from the budget what the final test needs. */
export class Lab implements Allowance {
  readonly candidates = new Map<string, Candidate>();
  caps: Budget;
  testEpisodes = 0;
  baselineTest: Spend = nothing;
  /** Searching stops when this share of what the test leaves is used. */
  limit = 1;
  /** The budget stopped some part of the search. */
  cutShort = false;
  /** The latest leader, whose test must stay affordable whatever else is run. */
  leader?: Candidate;
  activity = "";
  /** Stays in sight beside the progress bar. */
  remark = "";
  /** The share of the final test that is done, once it has begun. */
  tested?: number;

  constructor(
    readonly run: Run,
    readonly task: Task,
    readonly model: Model,
    readonly host: Required<Host>,
  ) {
    this.caps = run.budget;
  }

  /** The search fills the first half of the bar, by its spending or by its edits, and the test the second. */
  progress(detail: string): Progress {
    const searched = Math.max(shareOf(this.run.used(), this.caps), 1 - 0.93 ** this.candidates.size);
    const fraction = this.tested === undefined ? searched / 2 : (1 + this.tested) / 2;
    return { label: [this.activity, detail, this.remark].filter(Boolean).join(". "), fraction };
  }

  /** Greedy decoding gives the same episode every time, so a second trial would tell nothing. */
  get deterministic(): boolean {
    return this.model.settings.temperature === 0;
  }

  add(harness: Harness, origin: Pick<Candidate, "parents" | "proposer" | "reason">): Candidate {
    const id = harnessId(harness);
    if (!this.candidates.has(id)) {
      const fresh = {
        id,
        index: this.candidates.size,
        harness: parseHarness(harness),
        kept: false,
        episodes: new Map(),
      };
      this.candidates.set(id, { ...fresh, ...origin, spent: this.run.used() });
    }
    return this.candidates.get(id)!;
  }

  /** One that has not run yet is taken to cost what its parent does. */
  episodeCost({ episodes, parents: [parent] }: Candidate): Spend {
    return episodes.size === 0 && parent ? this.episodeCost(parent) : spendLike([...episodes.values()]);
  }

  testCost(winner: Candidate): Spend {
    return combine([this.baselineTest, testMargin], [this.episodeCost(winner), this.testEpisodes * testMargin]);
  }

  /** The share of the search's allowance that would be gone after spending `more`, were `winner` to be tested. */
  shareUsed(winner: Candidate, more: Spend = nothing): number {
    return (
      shareOf(combine([this.run.used(), 1], [more, 1], [this.testCost(winner), this.limit]), this.caps) / this.limit
    );
  }

  canTest(winner: Candidate): boolean {
    return shareOf(combine([this.run.used(), 1], [this.testCost(winner), 1.1 / testMargin]), this.caps) <= 1;
  }

  /** What the caps leave for searching, were `winner` to be tested. */
  private roomFor(winner: Candidate): Budget {
    return capsLess(this.caps, this.testCost(winner));
  }

  /** The limit that gives the next of `parts` searches its even part of what is left up to `limit`. */
  fairLimit(winner: Candidate, limit: number, parts: number): number {
    const used = shareOf(this.run.used(), this.roomFor(winner));
    return Math.min(limit, used + (limit - used) / parts);
  }

  /** The limit that leaves, up to `limit`, what these episodes of the winner's would cost. */
  limitLeaving(winner: Candidate, limit: number, episodes: number): number {
    return limit - episodes * testMargin * shareOf(this.episodeCost(winner), this.roomFor(winner));
  }

  /** How many more episodes like the candidate's the search can pay for. */
  episodesLeft(candidate: Candidate): number {
    const room = this.roomFor(candidate);
    const spare = this.limit - shareOf(this.run.used(), room);
    return spare > 0 ? Math.floor(spare / shareOf(this.episodeCost(candidate), room)) : 0;
  }

  /** Runs the cells that each candidate lacks. */
  play(candidates: Candidate[], cells: Cell[], split: SplitName): Promise<void> {
    return this.playEach(
      candidates.flatMap((candidate) => cells.map((cell) => ({ candidate, cell }))),
      split,
    );
  }

  /** Throws `BudgetSpent` rather than eat into the final test. */
  async playEach(pairs: { candidate: Candidate; cell: Cell }[], split: SplitName): Promise<void> {
    const wanted = pairs.filter(({ candidate, cell }) => !candidate.episodes.has(cell.key));
    if (wanted.length === 0) return;
    const played = unique(wanted.map(({ candidate }) => candidate));
    const costs = new Map([this.leader ?? played[0]!, ...played].map((one) => [one, this.episodeCost(one)]));
    const contenders = [...costs.keys()].filter((one) => one === this.leader || one.proposer !== dropOneProposer);
    const dearest = maxBy(contenders, (candidate) => shareOf(costs.get(candidate)!, this.caps))!;
    const cost = combine(...wanted.map(({ candidate }): [Spend, number] => [costs.get(candidate)!, 1]));
    if (this.shareUsed(dearest, cost) > 1) throw new BudgetSpent("The search has used its share of the budget.");
    this.run.keepBack(this.testCost(dearest));

    const { task, model } = this;
    const jobs = wanted.map(({ candidate: { harness }, cell: { instance, trial } }) => ({
      task,
      model,
      harness,
      instance,
      trial,
      split,
    }));
    for (const [index, episode] of (await this.run.play(jobs)).entries()) {
      const { candidate, cell } = wanted[index]!;
      candidate.episodes.set(cell.key, episode);
    }
  }

  /** Runs `work` until it ends or has brought the spending to `limit`. */
  async upTo(limit: number, work: () => Promise<void>): Promise<void> {
    const outer = this.limit;
    this.limit = limit;
    try {
      await work();
    } catch (error) {
      if (!(error instanceof BudgetSpent)) throw error;
      this.cutShort = true;
    } finally {
      this.limit = outer;
    }
  }
}
