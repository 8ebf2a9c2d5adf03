import { mean } from "simple-statistics";
import { UserError } from "../base/errors.js";
import { maxBy, meanOfKnown } from "../base/lists.js";
import { seeded } from "../base/random.js";
import { type Block, present } from "../base/view.js";
import type { Trajectory } from "../trajectory/record.js";
import { sequenceDistance } from "./distance.js";
import { checkLoaded } from "./fields.js";
import { defaultStep, hasWholeSequence, type Sequence, type StepRule, sequenceText, stepSequence } from "./sequence.js";
import { summedDistances } from "./spread.js";

export interface WorkflowOptions {
  /** As in `diversity`. */
  step?: StepRule;
  /** How many to look for. By default, as many as explain the differences, up to twelve. */
  count?: number;
  seed?: number;
}

export interface Workflow {
  /** The id of its most typical trajectory. */
  medoid: string;
  /** The medoid's steps. */
  steps: Sequence;
  share: number;
  /** The ids of its trajectories. */
  members: string[];
  /** The members' mean distance to the medoid. */
  distance: number;
  meanScore: number | null;
}

export interface Workflows {
  /** The most common first. */
  workflows: Workflow[];
  trajectories: number;
}

const mostWorkflows = 12;
const sampleSize = 200;
/** A further workflow must bring the average trajectory this much closer to its medoid. */
const leastGain = 0.02;

function isSequence(item: Trajectory | Sequence): item is Sequence {
  return Array.isArray(item);
}

function sequencesOf(items: readonly (Trajectory | Sequence)[], step: StepRule | undefined): Sequence[] {
  const read = (rule: StepRule): Sequence[] =>
    items.map((item) => (isSequence(item) ? item : stepSequence(item, rule)));
  return read(step ?? defaultStep(read("tool")));
}

function centreOf(sequences: Sequence[]): number | undefined {
  // Rounded, so that a tie goes to the first whatever order the sums were added in.
  const sums = summedDistances(sequences).sums.map((sum) => Math.round(sum * 1e9));
  return maxBy(sums.keys(), (index) => -sums[index]!);
}

/** The most typical of the trajectories or sequences: the first with the least distance to all the others. */
export function medoid<Item extends Trajectory | Sequence>(items: readonly Item[], step?: StepRule): Item | undefined {
  return items[centreOf(sequencesOf(items, step)) ?? 0];
}

/** Adds the most useful medoid of a sample again and again, as in Kaufman and Rousseeuw's BUILD (1990). */
function startingMedoids(sequences: Sequence[], { count, seed = 0 }: WorkflowOptions): number[] {
  const sample = seeded(seed, "workflows")
    .shuffle([...sequences.keys()])
    .slice(0, sampleSize);
  const distances = sample.map((a) => sample.map((b) => sequenceDistance(sequences[a]!, sequences[b]!)));
  const medoids: number[] = [];
  let nearest = sample.map(() => 2);
  while (sample.length && medoids.length < (count ?? mostWorkflows)) {
    // One stray trajectory is no workflow, so a further medoid gets no credit for itself.
    const credited = (candidate: number, other: number): boolean => candidate !== other || !!count || !medoids.length;
    const gains = distances.map((row, candidate) =>
      mean(row.map((distance, other) => (credited(candidate, other) ? Math.max(0, nearest[other]! - distance) : 0))),
    );
    const best = maxBy(gains.keys(), (candidate) => gains[candidate]!)!;
    if (gains[best]! <= (count ? 0 : leastGain)) break;
    medoids.push(sample[best]!);
    nearest = nearest.map((distance, other) => Math.min(distance, distances[best]![other]!));
  }
  return medoids;
}

function view({ workflows, trajectories }: Workflows): Block[] {
  const columns = [
    { key: "share", digits: 2 },
    { key: "trajectories" },
    { key: "distance", digits: 2 },
    { key: "meanScore", label: "mean score", digits: 2 },
    { key: "medoid" },
    { key: "steps" },
  ];
  const rows = workflows.map(({ members, steps, ...rest }) => {
    return { ...rest, trajectories: members.length, steps: sequenceText(steps) };
  });
  return [{ heading: `Workflows in ${trajectories} trajectories` }, { table: { columns, rows } }];
}

/** Shows why a job is diverse, by clustering its trajectories around typical ones (k-medoids on edit distance). */
export function workflows(logs: readonly Trajectory[], options: WorkflowOptions = {}): Workflows {
  checkLoaded(logs);
  const trajectories = logs.filter(hasWholeSequence);
  if (options.count !== undefined && !(Number.isInteger(options.count) && options.count > 0)) {
    throw new UserError("The count of workflows is a whole number, 1 or more.");
  }
  const sequences = sequencesOf(trajectories, options.step);
  const between = (a: number, b: number): number => sequenceDistance(sequences[a]!, sequences[b]!);
  const assign = (medoids: number[]): Map<number, number[]> =>
    Map.groupBy(sequences.keys(), (index) => maxBy(medoids, (centre) => -between(centre, index))!);

  let clusters = assign(startingMedoids(sequences, options));
  for (let round = 0; round < 10; round++) {
    const centres = [...clusters.values()].map((members) => members[centreOf(members.map((i) => sequences[i]!))!]!);
    if (centres.every((centre) => clusters.has(centre))) break;
    clusters = assign(centres);
  }
  const found = [...clusters].map(([centre, members]) => ({
    medoid: trajectories[centre]!.id,
    steps: sequences[centre]!,
    share: members.length / sequences.length,
    members: members.map((index) => trajectories[index]!.id),
    distance: mean(members.map((index) => between(centre, index))),
    meanScore: meanOfKnown(members.map((index) => trajectories[index]!.score)),
  }));
  const result = { workflows: found.sort((a, b) => b.share - a.share), trajectories: sequences.length };
  return present(result, () => view(result));
}
