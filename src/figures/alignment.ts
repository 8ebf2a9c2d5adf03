import { align } from "../analysis/distance.js";
import { defaultStep, type Sequence, type StepRule, stepSequence } from "../analysis/sequence.js";
import { medoid } from "../analysis/workflows.js";
import { groupBy, meanOfKnown } from "../base/lists.js";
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

export interface Alignment {
  rows: (Row & { columns: number[] })[];
  centre: Sequence;
  /** All runs, drawn or not. */
  runs: number;
}

/** More steps than this fit no figure. */
const mostSteps = 700;

/** A centre-star alignment (Gusfield, 1993): each sequence's column for each step, with room for what `centre` lacks. */
function columnsOf(centre: Sequence, sequences: Sequence[]): number[][] {
  const extras = Array.from({ length: centre.length + 1 }, () => 0);
  const places = sequences.map((steps) => {
    let [slot, extra] = [0, 0];
    return align(centre, steps).flatMap(({ a, b }): { slot: number; extra?: number }[] => {
      if (a !== null) {
        [slot, extra] = [a + 1, 0];
        return b === null ? [] : [{ slot: a }];
      }
      extras[slot] = Math.max(extras[slot]!, extra + 1);
      return [{ slot, extra: extra++ }];
    });
  });
  const starts = [0];
  for (const count of extras) starts.push(starts.at(-1)! + count + 1);
  return places.map((own) => own.map(({ slot, extra }) => starts[slot]! + (extra ?? extras[slot]!)));
}

function rowsOf(group: string, trajectories: readonly Trajectory[], step: StepRule): Row[] {
  const read = trajectories.map((trajectory) => ({ steps: stepSequence(trajectory, step), score: trajectory.score }));
  return [...groupBy(read, ({ steps }) => JSON.stringify(steps)).values()]
    .map((own) => ({
      group,
      steps: own[0]!.steps,
      runs: own.length,
      score: meanOfKnown(own.map(({ score }) => score)),
    }))
    .sort((a, b) => b.runs - a.runs);
}

export function alignmentOf(data: TrajectoryGroups, options: AlignmentOptions): Alignment {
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
  const heads = rows.map(({ steps }) => steps.slice(0, mostSteps));
  // Aligning to a success shows where the failures left its path.
  const best = Math.max(...rows.map(({ score }) => score ?? 0));
  const centre = medoid(heads.filter((_, index) => (rows[index]!.score ?? 0) === best))!;
  const columns = columnsOf(centre, heads);
  return { rows: rows.map((row, index) => ({ ...row, columns: columns[index]! })), centre, runs: all.length };
}
