import { genericHarness, type Harness } from "../agent/harness.js";
import type { Instance } from "../agent/task.js";
import { maxBy } from "../base/lists.js";
import { type Random, seeded } from "../base/random.js";
import { cellText } from "../base/render.js";
import { type Candidate, type Cell, cellsOf, scoreAt } from "./candidate.js";
import type { Memory } from "./contract.js";
import { editText } from "./edits.js";
import { compare } from "./evidence.js";
import type { Lab } from "./lab.js";

/** With a noisy model, a close race goes on through repeated trials, up to this many cells. */
const mostCells = 64;

/** One search's own state: its instances, its leader, and what it has tried. */
export class Pool {
  leader: Candidate;
  /** Those that may be parents. */
  readonly members: Candidate[];
  readonly tried: Set<Candidate>;
  /** By candidate, or by proposal where that was refused. */
  readonly memory = new Map<object, Memory>();
  /** How often a proposer has been asked. */
  rounds = 0;
  readonly random: Random;
  /** The validation cells that races are run on. */
  readonly cells: Cell[];
  /** The first trial of each of their instances. */
  readonly firstTrials: Cell[];

  constructor(
    readonly lab: Lab,
    readonly name: string,
    start: Candidate,
    readonly train: Instance[],
    readonly validation: Instance[],
  ) {
    this.leader = start;
    this.members = [start];
    this.tried = new Set([start]);
    this.random = seeded("search", name);
    this.cells = cellsOf(validation, lab.deterministic ? 1 : Math.ceil(mostCells / validation.length)).slice(
      0,
      mostCells,
    );
    this.firstTrials = this.cells.slice(0, validation.length);
  }

  /** Enters a harness, unless this search has tried it. */
  enter(harness: Harness, origin: Pick<Candidate, "parents" | "proposer" | "reason">): Candidate[] {
    const candidate = this.lab.add(harness, origin);
    if (this.tried.has(candidate)) return [];
    this.tried.add(candidate);
    return [candidate];
  }

  promote(candidate: Candidate): void {
    if (!candidate.kept && candidate.index > 0) candidate.spent = this.lab.run.used();
    candidate.kept = true;
    this.leader = candidate;
    this.lab.leader = candidate;
    if (!this.members.includes(candidate)) this.members.push(candidate);
  }

  /** Writes what an edit did into the memory, in place of what was known of it before. */
  remember(candidate: Candidate, outcome: string): void {
    const { harness, reason, parents } = candidate;
    const edit = editText(parents[0]?.harness ?? genericHarness, harness);
    if (!this.memory.has(candidate)) candidate.spent = this.lab.run.used();
    candidate.effect = outcome;
    this.memory.set(candidate, { harness, edit, reason, outcome, score: scoreAt(candidate, this.cells) });
  }

  /** Remembers and journals how a candidate did against its rival. */
  judge(candidate: Candidate, rival: Candidate, verdict: string): void {
    const { differences, gain: effect } = compare(candidate, rival, this.cells);
    this.remember(
      candidate,
      `${verdict}: ${effect >= 0 ? "+" : ""}${cellText(effect, 2)} over ${differences.length} paired episodes`,
    );
    const { edit, reason, outcome } = this.memory.get(candidate)!;
    this.lab.run.note({
      type: "candidate",
      search: this.name,
      harness: candidate.id,
      proposer: candidate.proposer,
      edit,
      reason,
      outcome,
    });
  }

  /** The study's choice of parent: one that is best on an instance drawn at random. */
  drawParent(): Candidate {
    const cell = this.random.pick(this.firstTrials);
    return maxBy(this.random.shuffle(this.members), ({ episodes }) => episodes.get(cell.key)?.score ?? -1)!;
  }

  get perfect(): boolean {
    return this.cells.every(({ key, trial }) => (this.leader.episodes.get(key)?.score ?? Number(trial > 1)) === 1);
  }
}
