import { type Harness, harnessId } from "../agent/harness.js";
import { diffHarness } from "../agent/harness-files.js";
import { clip } from "../base/render.js";
import type { Interval } from "../base/terms.js";
import type { Budget, Note } from "../runs/contract.js";
import { productionOf } from "../runs/measures.js";
import { succeeded } from "../trajectory/record.js";
import { worthOf } from "./attribution.js";
import { blendProposer } from "./blends.js";
import { type Candidate, episodesAt, scoreAt } from "./candidate.js";
import type { Entrant } from "./held-out.js";
import type { Allowance } from "./lab.js";
import type { Pool } from "./pool.js";
import type { Arm, CandidateRow } from "./report-types.js";

/** What a search decided, written into the journal before any held-out instance is run. */
export interface Choice {
  type: "choice";
  task: string;
  budget: Budget;
  harness: Harness;
  /** The starting harness comes first. */
  arms: Pick<Arm, "name" | "model" | "harness">[];
  /** The size of the test. */
  instances: number;
  plan: string;
  allowance: Allowance;
  proposers: string[];
  teacher: { name: string | null; lessons: number; costUsd: number | null; diversity: number | null };
  candidates: CandidateRow[];
  validationInstances: number;
  worth: Record<string, Interval>;
  /** The budget ended the search, rather than a want of gain. */
  cutShort: boolean;
  /** Some episode or lesson succeeded. */
  anySuccess: boolean;
}

const longestDiff = 20_000;

export function choicesIn(notes: Note[]): Choice[] {
  return notes.filter(({ type }) => type === "choice") as unknown as Choice[];
}

/** How many different harnesses have gone to the test split. */
export function looksOf(choices: Choice[]): number {
  return new Set(choices.map(({ harness }) => harnessId(harness))).size;
}

/** Where the latest choice is saved. An earlier one may be in use or edited, so it is never overwritten. */
export function harnessFolder(choices: Choice[]): string {
  const ids = choices.map(({ harness }) => harnessId(harness));
  return ids.at(-1) === ids[0] ? "harness" : `harness-${ids.at(-1)}`;
}

export function armOf({ name, model, harness }: Entrant): Choice["arms"][number] {
  return { name, model: model.name, harness: harnessId(harness) };
}

function rowOf(candidate: Candidate, { cells, leader }: Pool): CandidateRow {
  const { id, harness, index, parents, proposer, reason, kept, spent } = candidate;
  const episodes = episodesAt(candidate, cells);
  return {
    ...{ id, index, parents: parents.map((parent) => parent.id), proposer, reason },
    outcome: candidate === leader ? "chosen" : index === 0 ? "start" : kept ? "kept" : "dropped",
    score: scoreAt(candidate, cells),
    instances: new Set(episodes.map(({ instance }) => instance)).size,
    ...productionOf(episodes),
    spent,
    effect: candidate.effect ?? null,
    diff: clip(diffHarness(parents[0]?.harness ?? harness, harness).patch, longestDiff),
  };
}

export function findingsOf(
  pool: Pool,
): Pick<Choice, "harness" | "worth" | "candidates" | "validationInstances" | "cutShort" | "anySuccess"> {
  const { lab, leader } = pool;
  const worth = worthOf(pool);
  const all = [...lab.candidates.values()];
  const parents = new Set(all.flatMap((candidate) => candidate.parents));
  // Most blends were only a way to try the edits in them.
  const listed = all.filter(
    (one) =>
      one.kept ||
      one.index === 0 ||
      parents.has(one) ||
      (one.proposer !== blendProposer && (one.effect || one.episodes.size > 0)),
  );
  return {
    harness: leader.harness,
    worth,
    candidates: listed.map((candidate) => rowOf(candidate, pool)),
    validationInstances: pool.firstTrials.length,
    cutShort: lab.cutShort,
    anySuccess: all.some(({ episodes }) => [...episodes.values()].some(succeeded)),
  };
}
