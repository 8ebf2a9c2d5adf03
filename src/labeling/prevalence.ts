import { UserError } from "../base/errors.js";
import { meanOfKnown, unique } from "../base/lists.js";
import type { Interval } from "../base/terms.js";
import { type Block, present } from "../base/view.js";
import { instanceKeyOf } from "../stats/instances.js";
import { meanInterval } from "../stats/scores.js";
import { type Item, isEdit, isTrajectory, notPassed } from "./items.js";
import {
  byRaters,
  type Collection,
  codeNames,
  creditOf,
  gives,
  listsOf,
  ratingsOf,
  type Scope,
  verdicts,
} from "./ratings.js";
import { type Sample, sampleOf } from "./sampling.js";

export interface PrevalenceOptions extends Scope {
  /** What the shares are of. By default all runs, where one that passed counts as showing no failure. */
  among?: "all" | "failures";
  /** The groups to report, in order. By default all that can be estimated. */
  groups?: string[];
}

export interface GroupSample {
  group: string;
  /** The distinct failed trajectories, or the edits. */
  population: number;
  labelled: number;
  /** The labelled ones that the estimate rests on. */
  used: number;
  design: Sample["design"];
  unbiased: boolean;
  /** How many skipped items stand between the labels and a sample that uses them all. */
  gaps: number;
}

export interface Prevalence {
  /** Who labelled, and whether they are models. */
  raters: string;
  among: "all" | "failures" | "edits";
  /** With 95% intervals, as `figures.prevalence` takes them. A doubtful group's name carries the warning. */
  rows: { group: string; mode: string; share: Interval }[];
  samples: GroupSample[];
  /** False when any group's labels are not known to be a random sample. */
  unbiased: boolean;
}

/** One run or edit of a group. Copies of a trajectory are separate members with one item. */
interface Member {
  item: Item;
  group: string;
  instance: string;
  /** It needs a label, as a run that passed does not. */
  open: boolean;
}

interface Observation {
  instance: string;
  weight: number;
  value: number;
}

function membersByGroup(items: Item[]): Map<string, Member[]> {
  const members = items.flatMap<Member>((item) =>
    isTrajectory(item)
      ? item.copies.map((copy, at) => ({
          item,
          group: item.groups[at]!,
          instance: instanceKeyOf(copy) ?? `${item.key} ${at}`,
          open: notPassed(copy),
        }))
      : { item, group: "edits", instance: item.key, open: true },
  );
  return Map.groupBy(members, ({ group }) => group);
}

/**
 * A weighted share. Its interval is that of a plain sample of the effective size (after Korn and Graubard, 1998), with
 * the trials of an instance as one cluster.
 */
function weightedShare(observations: Observation[]): Interval {
  if (!observations.length) return { estimate: 0, low: 0, high: 1 };
  const total = (some: Observation[], term: (one: Observation) => number): number =>
    some.reduce((sum, one) => sum + one.weight * term(one), 0);
  const weight = total(observations, () => 1);
  const estimate = total(observations, ({ value }) => value) / weight;
  const clusters = [...Map.groupBy(observations, ({ instance }) => instance).values()];
  const squares = (term: (one: Observation) => number): number =>
    clusters.reduce((sum, cluster) => sum + (total(cluster, term) / weight) ** 2, 0);
  const byVariance = (estimate * (1 - estimate)) / squares(({ value }) => value - estimate);
  const size = Math.max(1, Math.floor(Math.min(1 / squares(() => 1), byVariance || Infinity) + 1e-6));
  const { low, high } = meanInterval(
    Array.from({ length: size }, (_, at) => Math.min(1, Math.max(0, estimate * size - at))),
  );
  return { estimate, low, high };
}

/** The product of two independent shares, with their margins added in quadrature. */
function times(a: Interval, b: Interval): Interval {
  const estimate = a.estimate * b.estimate;
  return {
    estimate,
    low: Math.max(0, estimate - Math.hypot((a.estimate - a.low) * b.estimate, (b.estimate - b.low) * a.estimate)),
    high: Math.min(1, estimate + Math.hypot((a.high - a.estimate) * b.high, (b.high - b.estimate) * a.estimate)),
  };
}

function sampleText({ group, population, labelled, used, design, gaps }: GroupSample): string {
  if (!population) return `${group}: no run failed.`;
  if (design === "all") return `${group}: all ${population} are labelled.`;
  const remedy = `Label the ${gaps} that the random or the stratified queue passed over`;
  if (design === "picked") {
    return `${group}: MAY BE BIASED, since the ${labelled} labelled of ${population} are not a random sample. ${remedy}.`;
  }
  const rest = used < labelled ? ` ${labelled - used} more were picked out of order. ${remedy} to use them.` : "";
  return `${group}: a ${design} sample of ${used} from ${population}.${rest}`;
}

const wholes = { all: "all runs", failures: "failed runs", edits: "harness edits" };

function view({ raters, among, rows, samples }: Prevalence): Block[] {
  if (!rows.length) return [{ heading: "Prevalence" }, { text: "Nothing has been labelled yet." }];
  const percent = (share: number): string => (100 * share).toFixed(0);
  const cell = ({ share }: { share: Interval }): string =>
    `${percent(share.estimate)}% (${percent(share.low)}–${percent(share.high)})`;
  const table = {
    columns: [{ key: "code" }, ...samples.map(({ group }, at) => ({ key: `${at}`, label: group }))],
    rows: [...Map.groupBy(rows, ({ mode }) => mode)].map(([code, own]) => ({
      code,
      ...Object.fromEntries(own.map(cell).entries()),
    })),
  };
  return [
    { heading: `Share of ${wholes[among]}, with 95% intervals` },
    { table },
    ...samples.map((sample) => ({ text: sampleText(sample) })),
    { text: `Labels by ${raters}.` },
  ];
}

export function prevalenceOf(collection: Collection, options: PrevalenceOptions = {}): Prevalence {
  const { items: all, store } = collection;
  const among = options.of === "edits" ? "edits" : (options.among ?? "all");
  const items = all.filter((item) => isEdit(item) === (among === "edits"));
  const { codebook, labels } = ratingsOf({ items, store });
  const counted = byRaters(labels, options.raters);
  const verdict = verdicts(counted);
  const isLabelled = ({ key }: Item): boolean => verdict.has(key);
  const groups = membersByGroup(items);
  const result: Prevalence = { raters: creditOf(counted), among, rows: [], samples: [], unbiased: true };

  for (const group of options.groups ?? (among === "edits" ? groups.keys() : collection.groups)) {
    const members = groups.get(group);
    if (!members)
      throw new UserError(`There is no group "${group}". The groups are: ${[...groups.keys()].join(", ")}.`);
    const open = members.filter((member) => member.open);
    const population = unique(open.map(({ item }) => item));
    const labelled = population.filter(isLabelled).length;
    if (!labelled && (population.length || among !== "all" || !counted.length)) {
      if (options.groups)
        throw new UserError(`No failure of the group "${group}" is labelled. Label some, or leave it out.`);
      continue;
    }
    const { design, weights, gaps } = sampleOf(population, isLabelled);
    const unbiased = design !== "picked";
    result.samples.push({ group, population: population.length, labelled, used: weights.size, design, unbiased, gaps });
    result.unbiased &&= unbiased;

    const failing = weightedShare(members.map(({ instance, open }) => ({ instance, weight: 1, value: Number(open) })));
    const sampled = open.filter(({ item }) => weights.has(item));
    for (const mode of codeNames(codebook, counted, listsOf(options))) {
      // Where raters differ and have not settled, the item counts by the share of them who gave the code.
      const givenTo = ({ key }: Item): number =>
        meanOfKnown(verdict.get(key)!.map((label) => Number(gives(codebook, label, mode))))!;
      const share = weightedShare(
        sampled.map(({ item, instance }) => ({ instance, weight: weights.get(item)!, value: givenTo(item) })),
      );
      result.rows.push({
        group: unbiased ? group : `${group} (may be biased)`,
        mode,
        share: among === "all" && open.length < members.length ? times(failing, share) : share,
      });
    }
  }
  return present(result, () => view(result));
}
