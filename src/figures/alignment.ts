import { sum } from "simple-statistics";
import { align } from "../analysis/distance.js";
import { defaultStep, type Sequence, type StepRule, stepSequence } from "../analysis/sequence.js";
import { medoid } from "../analysis/workflows.js";
import { meanOfKnown } from "../base/lists.js";
import { callsAreKnown, type Trajectory } from "../trajectory/record.js";
import { nonEmpty } from "./values.js";

export type TrajectoryGroups = readonly Trajectory[] | Record<string, readonly Trajectory[]>;

export interface AlignmentOptions {
  /** As in `diversity`. */
  step?: StepRule;
  /** How many of each group's commonest sequences to draw. By default 16 in all. */
  rows?: number;
}

/** The runs of one group that made the same calls. */
interface Row {
  group: string;
  steps: Sequence;
  runs: number;
  score: number | null;
}

/** One call, or a count of calls that also takes the column before it. */
type Cell = { column: number; name?: string; folded?: number };

export interface Alignment {
  rows: (Row & { cells: Cell[] })[];
  centre: Sequence;
  /** All runs, drawn or not. */
  runs: number;
}

/** Each sequence's steps by what they do to `centre`: the step that stands for each of its own, and those added before it. */
function slotsOf(centre: Sequence, steps: Sequence): { added: string[]; step?: string }[] {
  const slots: ReturnType<typeof slotsOf> = [{ added: [] }];
  for (const { a, b } of align(centre, steps)) {
    const slot = slots.at(-1)!;
    if (a === null) slot.added.push(steps[b!]!);
    else {
      if (b !== null) slot.step = steps[b];
      slots.push({ added: [] });
    }
  }
  return slots;
}

/**
 * A centre-star alignment (Gusfield, 1993). A long detour is folded into a count, as far as `room` columns demand, so
 * that one run going in circles does not push the others off the page.
 */
function cellsOf(centre: Sequence, sequences: Sequence[], room: number): Cell[][] {
  const aligned = sequences.map((steps) => slotsOf(centre, steps));
  const needed = aligned[0]!.map((_, slot) => Math.max(...aligned.map((slots) => slots[slot]!.added.length)));
  const most =
    [8, 6, 4, 3].find((cap) => centre.length + sum(needed.map((count) => Math.min(cap, count))) <= room) ?? 3;
  return aligned.map((slots) => {
    let next = 0;
    return slots.flatMap(({ added, step }, slot): Cell[] => {
      const start = next;
      next += Math.min(most, needed[slot]!) + 1;
      const shown = added.length > most ? added.slice(0, most - 2) : added;
      return [
        ...shown.map((name, at) => ({ column: start + at, name })),
        ...(shown === added ? [] : [{ column: start + most - 1, folded: added.length - shown.length }]),
        ...(step === undefined ? [] : [{ column: next - 1, name: step }]),
      ];
    });
  });
}

function rowsOf(group: string, trajectories: readonly Trajectory[], step: StepRule): Row[] {
  const read = trajectories.map((trajectory) => ({ steps: stepSequence(trajectory, step), score: trajectory.score }));
  return [...Map.groupBy(read, ({ steps }) => JSON.stringify(steps)).values()]
    .map((own) => ({
      group,
      steps: own[0]!.steps,
      runs: own.length,
      score: meanOfKnown(own.map(({ score }) => score)),
    }))
    .sort((a, b) => b.runs - a.runs);
}

export function alignmentOf(data: TrajectoryGroups, options: AlignmentOptions, room: number): Alignment {
  const groups = Object.entries<readonly Trajectory[]>(Array.isArray(data) ? { "": data } : Object(data)).map(
    ([name, given]) => {
      const own = nonEmpty(given, "trajectories, or named lists of them", ["id"]);
      return { name, own: own.filter((one) => one.missing === undefined && callsAreKnown(one)) };
    },
  );
  const all = groups.flatMap(({ own }) => own);
  nonEmpty(all, "trajectories whose calls were recorded");
  const step = options.step ?? defaultStep(all.map((trajectory) => stepSequence(trajectory)));
  const most = Math.max(1, options.rows ?? Math.floor(16 / groups.length));
  const rows = groups.flatMap(({ name, own }) => rowsOf(name, own, step).slice(0, most));
  const sequences = rows.map(({ steps }) => steps);
  // Aligning to a success shows where the failures left its path.
  const best = Math.max(...rows.map(({ score }) => score ?? 0));
  const centre = medoid(sequences.filter((_, index) => (rows[index]!.score ?? 0) === best))!;
  const cells = cellsOf(centre, sequences, room);
  return { rows: rows.map((row, index) => ({ ...row, cells: cells[index]! })), centre, runs: all.length };
}
