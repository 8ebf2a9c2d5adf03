import { meanOfKnown } from "../base/lists.js";
import { cellText } from "../base/render.js";
import { type Block, columnsOf, present } from "../base/view.js";
import { instanceKeyOf } from "../stats/instances.js";
import type { Trajectory } from "../trajectory/record.js";
import { checkLoaded, type GroupBy, type GroupKey, groupKeyOf, keyedGroups } from "./fields.js";
import { defaultStep, hasWholeSequence, type Sequence, type StepRule, stepSequence } from "./sequence.js";
import { type SamplingOptions, type Spread, spreadOf } from "./spread.js";

export interface DiversityOptions extends SamplingOptions {
  /** Defaults to "tool", or to "program" for an agent that has only a shell. */
  step?: StepRule;
  /** Also measures each group on its own. */
  by?: GroupBy<Trajectory>;
  /** Leaves out the pairs of trials of one instance, which the study counts. */
  acrossInstances?: boolean;
}

export interface DiversityGroup extends Spread {
  group: GroupKey;
  meanSteps: number | null;
}

export interface Diversity extends Spread {
  meanSteps: number | null;
  /** What counted as a step. */
  step: "tool" | "program" | "custom";
  /** What the other of "tool" and "program" gives. Absent when they name every call alike. */
  alternative?: { step: "tool" | "program"; diversity: number | null };
  acrossInstances: boolean;
  /** Trajectories left out, because their calls were not recorded or an outage cut them short. */
  leftOut: number;
  groups?: DiversityGroup[];
  note?: string;
}

/** All that is kept of a trajectory. `detailed` is by program, or by the user's own rule. */
interface Outline {
  tools: Sequence;
  detailed: Sequence;
  instance: string | undefined;
  group: GroupKey;
}

const stepNames = { tool: "tool name", program: "shell program", custom: "custom step" };

function noteOn({
  diversity,
  step,
  alternative,
  acrossInstances,
  samplingError,
  leftOut,
}: Diversity): string | undefined {
  const remarks = [
    diversity === null && `Diversity needs two ${acrossInstances ? "instances" : "trajectories"} to compare.`,
    leftOut > 0 && `Left out for an outage or for want of recorded calls: ${leftOut}.`,
    diversity !== null &&
      alternative &&
      `Counted by ${stepNames[step]}. By ${stepNames[alternative.step]} it is ${cellText(alternative.diversity, 3)}.`,
    samplingError > 0 && `Estimated from a sample of the pairs, to within ${samplingError.toPrecision(1)}.`,
  ];
  return remarks.filter(Boolean).join(" ") || undefined;
}

function view(result: Diversity): Block[] {
  const groups = result.groups ?? [{ ...result, group: {} }];
  const labels = Object.keys(groups[0]?.group ?? {});
  const columns = [
    ...columnsOf(labels),
    ...columnsOf(["diversity", "low", "high"], 3),
    { key: "trajectories" },
    { key: "instances" },
    { key: "meanSteps", label: "mean steps", digits: 1 },
  ];
  const rows = groups.map(({ group, diversity, low, high, trajectories, instances, meanSteps }) => {
    return { ...group, diversity, low, high, trajectories, instances, meanSteps };
  });
  const pooled = result.groups ? `All together: ${cellText(result.diversity, 3)}. ` : "";
  return [
    { heading: `Diversity by ${stepNames[result.step]}, with its 95% interval` },
    { table: { columns, rows } },
    { text: `${pooled}${result.note ?? "0 means the same steps every time, and 1 nothing in common."}` },
  ];
}

function measure(outlines: Outline[], leftOut: number, options: DiversityOptions): Diversity {
  const chosen = options.step ?? defaultStep(outlines.map(({ tools }) => tools));
  const step = typeof chosen === "function" ? "custom" : chosen;
  const describe = (members: Outline[], rule: Diversity["step"]): Omit<DiversityGroup, "group"> => {
    const sequences = members.map(({ tools, detailed }) => (rule === "tool" ? tools : detailed));
    const instances = members.map(({ instance }) => instance);
    return {
      ...spreadOf(sequences, instances, options),
      meanSteps: meanOfKnown(sequences.map(({ length }) => length)),
    };
  };
  const result: Diversity = {
    ...describe(outlines, step),
    step,
    acrossInstances: options.acrossInstances ?? false,
    leftOut,
  };
  if (step !== "custom" && outlines.some(({ tools, detailed }) => tools !== detailed)) {
    const other = step === "tool" ? "program" : "tool";
    result.alternative = { step: other, diversity: describe(outlines, other).diversity };
  }
  if (options.by) {
    const groups = keyedGroups(outlines, ({ group }) => group);
    result.groups = groups.map(([group, members]) => ({ group, ...describe(members, step) }));
  }
  const note = noteOn(result);
  return present(Object.assign(result, note && { note }), () => view(result));
}

/** Measures diversity over a stream. It keeps only each trajectory's step names, so logs of any size fit in memory. */
export function diversityTally(options: DiversityOptions = {}): {
  add(trajectory: Trajectory): void;
  result(): Diversity;
} {
  const outlines: Outline[] = [];
  let leftOut = 0;
  return {
    add(trajectory: Trajectory): void {
      if (!hasWholeSequence(trajectory)) {
        leftOut++;
        return;
      }
      const tools = stepSequence(trajectory);
      const detailed = stepSequence(trajectory, options.step === "tool" ? "program" : (options.step ?? "program"));
      const alike = detailed.length === tools.length && detailed.every((name, index) => name === tools[index]);
      const group = groupKeyOf(trajectory, options.by ?? []);
      outlines.push({ tools, detailed: alike ? tools : detailed, instance: instanceKeyOf(trajectory), group });
    },
    result: (): Diversity => measure(outlines, leftOut, options),
  };
}

/** How much the trajectories differ: the mean, over all pairs, of the edit distance over the longer length. */
export function diversity(trajectories: Iterable<Trajectory>, options: DiversityOptions = {}): Diversity {
  checkLoaded(trajectories);
  const tally = diversityTally(options);
  for (const trajectory of trajectories) tally.add(trajectory);
  return tally.result();
}
