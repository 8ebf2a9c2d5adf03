import type { Harness } from "../agent/harness.js";
import type { Instance } from "../agent/task.js";
import { meanOfKnown } from "../base/lists.js";
import type { Episode, Spend } from "../runs/contract.js";
import { productionOf } from "../runs/measures.js";
import { succeeded } from "../trajectory/record.js";

/** One trial of one instance. Candidates are compared cell by cell. */
export interface Cell {
  key: string;
  instance: Instance;
  trial: number;
}

export interface Candidate {
  id: string;
  index: number;
  harness: Harness;
  parents: Candidate[];
  proposer: string;
  reason: string;
  /** It led a search at some time. */
  kept: boolean;
  /** What it was measured to do, in words. */
  effect?: string;
  /** By cell. */
  episodes: Map<string, Episode>;
  /** What the run had used once it was judged. */
  spent: Spend;
}

export function cellsOf(instances: Instance[], trials = 1): Cell[] {
  return Array.from({ length: trials }, (_, index) => index + 1).flatMap((trial) =>
    instances.map((instance) => ({ key: `${trial} ${instance.id}`, instance, trial })),
  );
}

export function episodesAt({ episodes }: Candidate, cells: Cell[]): Episode[] {
  return cells.flatMap(({ key }) => episodes.get(key) ?? []).filter(({ score }) => score !== undefined);
}

export function failedAt(candidate: Candidate, cells: Cell[]): Episode[] {
  return episodesAt(candidate, cells).filter((episode) => !succeeded(episode));
}

export function scoreAt(candidate: Candidate, cells: Cell[]): number | null {
  return meanOfKnown(episodesAt(candidate, cells).map(({ score }) => score));
}

/** Dollars where calls cost any, and tokens where they do not. */
export function priceTag({ episodes }: Candidate): number {
  const { costUsd, tokens } = productionOf([...episodes.values()]);
  return costUsd || tokens || 0;
}
