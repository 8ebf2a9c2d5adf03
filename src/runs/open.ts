import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { parseWith } from "../base/errors.js";
import { currentHost } from "../base/host.js";
import type { Model } from "../models/contract.js";
import type { Trajectory } from "../trajectory/record.js";
import { addCharge, dollars, knownUsd, Ledger, noCharge, spendOf } from "./budget.js";
import type { Budget, Episode, Job, Note, Run, RunOptions, Spend } from "./contract.js";
import { journalExchange } from "./exchange.js";
import type { IndexLine } from "./files.js";
import type { Header } from "./header.js";
import { Journal } from "./journal.js";
import { type JobKeys, jobKeyer } from "./keys.js";
import { Lane } from "./lane.js";
import { type Crew, type Exchange, metered, playEpisode } from "./play.js";
import { queueCrew } from "./queue/crew.js";

const concurrencySchema = z.int().min(1).optional();

/**
 * Opens a run for writing, new or resumed. Without `dir` it lives in memory. The prices of `models` are checked first,
 * so that a refusal leaves no folder bound to settings that the remedy would change.
 */
export async function openRun(options: RunOptions & Header, models: Model[] = []): Promise<Run> {
  parseWith(concurrencySchema, options.concurrency, "The concurrency");
  const ledger = new Ledger(options.budget ?? {});
  for (const model of models) ledger.checkPrice(model);
  const crew: Crew = options.queue === undefined ? { play: playEpisode } : await queueCrew(options.queue, options);
  try {
    const journal = options.dir === undefined ? new Journal() : await Journal.open(options.dir, options);
    ledger.spent = journal.spentBefore;
    return new OpenRun(journal, ledger, crew, options, models);
  } catch (error) {
    await crew.close?.();
    throw error;
  }
}

function episodeFor({ split }: Job, { episode }: IndexLine): Episode {
  return { ...episode, ...(split && { split }) };
}

class OpenRun implements Run {
  readonly budget: Budget;
  private readonly closing = new AbortController();
  private readonly signal: AbortSignal;
  private readonly onProgress: Required<RunOptions>["onProgress"];
  private readonly exchange: Exchange;
  private readonly keysOf = jobKeyer();
  private readonly lanes = new Map<string, Lane>();
  private readonly playing = new Map<string, Promise<IndexLine>>();
  private readonly usedKeys = new Set<string>();
  private usedCharge = noCharge;
  private lastPause = performance.now();

  constructor(
    private readonly journal: Journal,
    private readonly ledger: Ledger,
    private readonly crew: Crew,
    private readonly options: RunOptions,
    models: Model[],
  ) {
    const { unpricedTokens, ...budget } = ledger.caps;
    const host = currentHost(options);
    this.budget = unpricedTokens && models.some(({ price }) => !price) ? { ...budget, tokens: unpricedTokens } : budget;
    this.onProgress = host.onProgress;
    this.signal = AbortSignal.any([host.signal, this.closing.signal]);
    setMaxListeners(0, this.signal);
    this.exchange = journalExchange(journal, ledger, this.signal);
  }

  async play(jobs: Job[]): Promise<Episode[]> {
    this.signal.throwIfAborted();
    for (const job of jobs) this.ledger.checkPrice(job.model);
    const lines: IndexLine[] = new Array(jobs.length);
    const faults: unknown[] = [];
    let done = 0;
    // After a fault nothing new starts, but episodes under way finish, so that no paid call is thrown away.
    const playOne = async (job: Job, position: number): Promise<void> => {
      if (faults.length) return;
      try {
        lines[position] = await this.episode(job);
        this.report(++done, jobs.length);
      } catch (error) {
        faults.push(error);
      }
    };
    await Promise.all(jobs.map((job, position) => this.lane(job.model).limit(playOne, job, position)));
    this.signal.throwIfAborted();
    if (faults.length) throw faults[0];
    for (const { replies } of lines) for (const key of replies) this.use(key);
    return lines.map((line, position) => episodeFor(jobs[position]!, line));
  }

  recorded(jobs: Job[]): (Episode | undefined)[] {
    return jobs.map((job) => {
      const line = this.journal.episodes.get(this.keysOf(job).episode);
      return line && episodeFor(job, line);
    });
  }

  async trajectory({ id }: Episode): Promise<Trajectory> {
    return this.journal.trajectory(id);
  }

  meter(model: Model, scope: string): Model {
    this.ledger.checkPrice(model);
    const counted: Exchange = async (key, quote, call) => {
      this.signal.throwIfAborted();
      const reply = await this.exchange(key, quote, call);
      this.use(key);
      return reply;
    };
    return metered(model, scope, counted, this.signal);
  }

  note(note: Note): void {
    this.journal.addNote(note);
  }

  notes(): Note[] {
    return [...this.journal.notes.values()];
  }

  used(): Spend {
    return spendOf(this.usedCharge);
  }

  spent(): Spend {
    return spendOf(this.ledger.spent);
  }

  spentUsd(): number | null {
    return knownUsd(this.ledger.spent);
  }

  throwIfDown(): void {
    for (const lane of this.lanes.values()) lane.throwIfDown();
  }

  keepBack(amount: Budget): void {
    this.ledger.keptBack = amount;
  }

  async close(): Promise<void> {
    if (this.closing.signal.aborted) return;
    this.closing.abort(new Error("The run is closed."));
    await Promise.allSettled(this.playing.values());
    await this.crew.close?.();
    this.journal.close();
  }

  private lane({ name, concurrency }: Model): Lane {
    if (!this.lanes.has(name)) {
      this.lanes.set(name, new Lane(this.options.concurrency ?? this.crew.concurrency ?? concurrency ?? 4));
    }
    return this.lanes.get(name)!;
  }

  private episode(job: Job): IndexLine | Promise<IndexLine> {
    const keys = this.keysOf(job);
    const recorded = this.journal.episodes.get(keys.episode);
    if (recorded && recorded.episode.missing === undefined) return recorded;
    if (!this.playing.has(keys.episode)) {
      const playing = this.record(job, keys, recorded !== undefined).finally(() => this.playing.delete(keys.episode));
      this.playing.set(keys.episode, playing);
    }
    return this.playing.get(keys.episode)!;
  }

  private async record(job: Job, keys: JobKeys, isRetry: boolean): Promise<IndexLine> {
    // Replayed episodes never wait for anything, and would keep an interrupt from being heard.
    if (performance.now() - this.lastPause > 50) {
      await setImmediate();
      this.lastPause = performance.now();
    }
    this.signal.throwIfAborted();
    const replies = new Set<string>();
    const lane = this.lane(job.model);
    const noting: Exchange = async (key, quote, call) => {
      const reply = await this.exchange(key, quote, () => lane.watchCall(isRetry, call));
      replies.add(key);
      return reply;
    };
    const trajectory = await lane.watch(isRetry, () => this.crew.play(job, keys, noting, this.signal));
    return this.journal.addEpisode(job, keys.setup, trajectory, [...replies]);
  }

  private use(key: string): void {
    if (this.usedKeys.has(key)) return;
    this.usedKeys.add(key);
    this.usedCharge = addCharge(this.usedCharge, this.journal.chargeOf(key));
  }

  private report(done: number, total: number): void {
    const usd = this.spentUsd();
    const spent = usd ? `${dollars(usd)} spent` : `${this.ledger.spent.calls} model calls`;
    this.onProgress({ label: `${done} of ${total} episodes, ${spent}`, fraction: done / total });
  }
}
