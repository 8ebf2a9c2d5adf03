import type { Harness } from "../agent/harness.js";
import type { Instance, Task } from "../agent/task.js";
import { UserError } from "../base/errors.js";
import type { Host } from "../base/host.js";
import type { JsonObject } from "../base/json.js";
import type { Model } from "../models/contract.js";
import type { SplitName, Trajectory } from "../trajectory/record.js";

/** Model spend. `minutes` is the models' recorded time, so that a resumed run decides as an undisturbed one does. */
export interface Spend {
  usd: number;
  minutes: number;
  tokens: number;
  calls: number;
}

/** Hard caps. Each call's highest possible cost is reserved before it is made. */
export type Budget = Partial<Spend>;

/** How a run is carried out. None of this changes its result, so any of it may differ on resuming. */
export interface RunOptions extends Host {
  /** The run's folder. Without one it lives in memory, and cannot be resumed. */
  dir?: string;
  /** Unless it caps dollars, tokens or calls, a run stops at $20, or at 10 million tokens of unknown price. */
  budget?: Budget;
  /** Episodes at once for each model. The default is the model's own. */
  concurrency?: number;
  /** A Redis or Valkey URL, through which episodes go to `harness-lab worker` processes. */
  queue?: string;
}

export interface Job {
  task: Task;
  model: Model;
  harness: Harness;
  instance: Instance;
  trial: number;
  split?: SplitName;
}

/** What reports need of an episode: its trajectory without the transcript. */
export interface Episode extends Omit<Trajectory, "steps" | "tools"> {
  instance: string;
  trial: number;
  harness: string;
  /** Model turns. */
  turns: number;
  /** The longest prompt. */
  peakInputTokens?: number;
  /** The distinct replies that it used, a judge's included: what running it alone would have paid for. */
  modelCalls: number;
  /** Calls to the tool that brings back a removed result. */
  recalls?: number;
  /** The mean size of its calls to the tools that write or edit a file. */
  editCharacters?: number;
}

export interface Note extends JsonObject {
  type: string;
}

/** A run folder, opened by its one writer. */
export interface Run {
  /** The caps in force, with the default caps in dollars and tokens where they apply. */
  readonly budget: Budget;
  /**
   * One episode per job, in order. Recorded episodes and replies are reused, and missing ones tried again. An episode's
   * `usage` and `seconds` are its cost in production, whoever paid for the replies. Throws `BudgetSpent` at the cap,
   * keeping all that was paid for.
   */
  play(jobs: Job[]): Promise<Episode[]>;
  /** Each job's episode where the journal holds one, as after `BudgetSpent`. Nothing is run. */
  recorded(jobs: Job[]): (Episode | undefined)[];
  trajectory(episode: Episode): Promise<Trajectory>;
  /** The model with its calls journalled and budgeted. Equal requests under one `scope` share a reply. */
  meter(model: Model, scope: string): Model;
  /** Records a decision. One that is already in the journal is not written again. */
  note(note: Note): void;
  /** The journal's notes, with those from before this opening. */
  notes(): Note[];
  /**
   * The cost of the distinct replies used since this opening, recorded or new. Between calls to `play` it is the same in
   * a resumed run as in an undisturbed one, so decisions rest on it. A `play` that throws adds nothing.
   */
  used(): Spend;
  /** All that the run ever paid for. The caps apply to this. */
  spent(): Spend;
  /** The dollars to report: null when the cost of any reply is unknown. */
  spentUsd(): number | null;
  /** Throws during an outage. Call it before a decision that a resumed run would not take again. */
  throwIfDown(): void;
  /** Lowers the caps by this much until the next call, to keep back what the final test needs. */
  keepBack(amount: Budget): void;
  close(): Promise<void>;
}

export class BudgetSpent extends UserError {
  override name = "BudgetSpent";
}
