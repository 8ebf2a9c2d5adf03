import type { Item } from "./items.js";

export interface Sample {
  /** `picked` is any choice that is not known to be random, and so may be biased. */
  design: "all" | "random" | "stratified" | "picked";
  /** The items to estimate from, each with the number of items that it stands for. */
  weights: Map<Item, number>;
  /** How many more labels would make every labelled item part of a random or a stratified sample. */
  gaps: number;
}

/** A shorter run of labelled items could be chance: picked ones that happen to head the random order. */
const convincingRun = 20;

function leadingRun(items: Item[], isLabelled: (item: Item) => boolean): Item[] {
  const end = items.findIndex((item) => !isLabelled(item));
  return end < 0 ? items : items.slice(0, end);
}

/**
 * Works out from the labels alone how they were sampled. `population` is in random order, so a run of labelled items
 * from its start is a random sample, and such a run in every stratum is a stratified one. This holds however the queue
 * was sorted, filtered or skipped through, and for imported labels.
 */
export function sampleOf(population: Item[], isLabelled: (item: Item) => boolean): Sample {
  const labelled = population.filter(isLabelled);
  const designs = [
    { design: "random" as const, strata: [population] },
    { design: "stratified" as const, strata: [...Map.groupBy(population, ({ stratum }) => stratum).values()] },
  ].map(({ design, strata }) => {
    const runs = strata.map((stratum) => leadingRun(stratum, isLabelled));
    const pairs = runs.flatMap((run, at) => run.map((item) => [item, strata[at]!.length / run.length] as const));
    const needed = strata.reduce((total, stratum) => total + Math.max(1, stratum.findLastIndex(isLabelled) + 1), 0);
    return { design, weights: new Map(runs.every((run) => run.length) ? pairs : []), gaps: needed - labelled.length };
  });
  const gaps = Math.min(...designs.map((design) => design.gaps));
  const [random, stratified] = designs as [Sample, Sample];
  // A random run that is nearly whole is the sturdier of the two, since its weights are equal.
  const best = random.weights.size >= 0.8 * stratified.weights.size ? random : stratified;
  if (labelled.length === population.length) return { ...random, design: "all" };
  if (best.weights.size >= Math.min(convincingRun, 0.8 * labelled.length)) return { ...best, gaps };
  return { design: "picked", weights: new Map(labelled.map((item) => [item, 1])), gaps };
}
