import { probit } from "simple-statistics";
import { maxBy } from "../base/lists.js";
import { cellText } from "../base/render.js";
import type { Episode } from "../runs/contract.js";
import { Beliefs } from "./beliefs.js";
import { Blends, type Edit } from "./blends.js";
import { type Candidate, type Cell, cellsOf, failedAt } from "./candidate.js";
import type { Pool } from "./pool.js";

/** In log-odds. An edit is expected to do slight harm, so that it has to earn its place. */
const priors = {
  level: { mean: -0.5, spread: 1.4 },
  instance: { mean: 0, spread: 1.2 },
  edit: { mean: -0.1, spread: 0.8 },
};
const cellsPerBlend = 2;
const atOnce = 8;

/**
 * Judges many small edits with the same episodes, as a factorial experiment does. Each trial runs a blend of edits,
 * drawn by Thompson sampling, so an episode is evidence on every edit that is in it and on every one that is not.
 */
export class Screen {
  private readonly beliefs = new Beliefs<Edit | string>();
  private readonly blends: Blends;
  /** A candidate may also have run on another route's instances, which say nothing about this one. */
  private readonly instances: Set<string>;
  private readonly counted = new Set<Episode>();
  private readonly plays = new Map<string, number>();
  /** The training failures that each edit was written against, and which so cannot vouch for it. */
  private readonly shown = new Map<Edit, Set<string>>();

  constructor(private readonly pool: Pool) {
    this.instances = new Set([...pool.train, ...pool.validation].map(({ id }) => id));
    this.blends = new Blends(pool);
    this.beliefs.add("level", priors.level);
  }

  get edits(): number {
    return this.blends.edits.length;
  }

  /** The episodes that it has learned from. */
  get episodes(): number {
    return this.counted.size;
  }

  enter(parent: Candidate, children: Candidate[]): void {
    const failures = new Set(failedAt(parent, cellsOf(this.pool.train)).map(({ instance }) => instance));
    for (const child of children) {
      const edit = this.blends.add(parent, child);
      this.beliefs.add(edit, priors.edit);
      this.shown.set(edit, failures);
    }
  }

  /** The blend that looks best, which may never have run. */
  favourite(): Candidate {
    this.learn();
    return this.blends.best((edit) => this.beliefs.about(edit).mean);
  }

  /** The best of those that have run, since edits that each help may not work together. */
  winner(): Candidate {
    this.learn();
    const proven = [...this.blends.held].flatMap(([candidate, edits]) =>
      edits.length === 0 || (candidate.episodes.size > 0 && this.pool.lab.canTest(candidate)) ? [candidate] : [],
    );
    return this.blends.bestKnown((edit) => this.beliefs.about(edit).mean, proven);
  }

  /** Runs up to `count` episodes. `daring` scales how far the blends stray from the favourite. */
  async trial(count: number, daring = 1): Promise<void> {
    for (let left = count; left > 0; left -= atOnce) {
      this.learn();
      this.pool.lab.activity = `Screening ${this.edits} edits`;
      const wanted: { candidate: Candidate; cell: Cell }[] = [];
      for (let slot = 0, candidate = this.pool.leader; slot < Math.min(left, atOnce); slot++) {
        if (slot % cellsPerBlend === 0) candidate = this.draw(daring);
        const cell = this.tellingCell(
          candidate,
          wanted.filter((one) => one.candidate === candidate).map((one) => one.cell),
        );
        if (cell) wanted.push({ candidate, cell });
      }
      await this.pool.lab.playEach(wanted, "validation");
    }
  }

  /** Writes what each edit now seems to be worth into the search's memory. */
  remember(): void {
    this.learn();
    for (const edit of this.blends.edits) {
      const { mean, spread } = this.beliefs.about(edit);
      const verdict = this.blends.held.get(this.pool.leader)!.includes(edit) ? "kept" : "left out";
      this.pool.remember(
        edit.child,
        `${verdict}: ${cellText(mean, 2)} ± ${cellText(spread, 2)} in log-odds of success`,
      );
    }
  }

  private draw(daring: number): Candidate {
    const worths = new Map(
      this.blends.edits.map((edit) => {
        const { mean, spread } = this.beliefs.about(edit);
        return [edit, mean + daring * spread * probit(0.001 + 0.998 * this.pool.random.next())];
      }),
    );
    return this.blends.best((edit) => worths.get(edit)!);
  }

  /** An instance that the candidate is as likely to solve as to fail tells most, and a repeated one a little less. */
  private tellingCell(candidate: Candidate, taken: Cell[]): Cell | undefined {
    const level = ["level", ...this.blends.held.get(candidate)!].reduce(
      (total, effect) => total + this.beliefs.about(effect).mean,
      0,
    );
    const open = this.pool.cells.filter((cell) => !candidate.episodes.has(cell.key) && !taken.includes(cell));
    const cell = maxBy(open, ({ instance: { id } }) => {
      const chance = 1 / (1 + Math.exp(-level - this.beliefs.about(this.instanceEffect(id)).mean));
      return (chance * (1 - chance)) / (1 + 0.03 * (this.plays.get(id) ?? 0));
    });
    if (cell) this.plays.set(cell.instance.id, (this.plays.get(cell.instance.id) ?? 0) + 1);
    return cell;
  }

  private instanceEffect(id: string): string {
    this.beliefs.add(`instance ${id}`, priors.instance);
    return `instance ${id}`;
  }

  private learn(): void {
    for (const [candidate, edits] of this.blends.held) {
      for (const episode of candidate.episodes.values()) {
        if (this.counted.has(episode) || !this.instances.has(episode.instance)) continue;
        this.counted.add(episode);
        if (episode.score === undefined || edits.some((edit) => this.shown.get(edit)!.has(episode.instance))) continue;
        this.beliefs.observe(["level", this.instanceEffect(episode.instance), ...edits], episode.score);
      }
    }
  }
}
