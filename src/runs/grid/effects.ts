import { meanOfKnown } from "../../base/lists.js";
import type { Interval } from "../../base/terms.js";
import { benjaminiHochberg } from "../../stats/corrections.js";
import { inferMean } from "../../stats/mean.js";
import { mcnemar, pairedGain, type Scored } from "../../stats/scores.js";
import type { Episode } from "../contract.js";
import { tokensOf } from "../measures.js";
import type { Level } from "./design.js";

/** A paired change, with its 95% interval. */
export interface Change extends Interval {
  /** McNemar's exact test on the instances that rose and fell. For an amount, that is the sign test. */
  p: number;
  /** Adjusted by Benjamini and Hochberg's method, over this measure in this table. */
  q: number;
}

export interface Changes {
  /** Instances with a score on both sides. */
  instances: number;
  score: Change;
  /** In the share of episodes that overflowed. */
  overflow: Change;
  /** For an instance in production. Null where unknown. */
  costUsd: Change | null;
  tokens: Change | null;
}

/** What moving one dial from its reference level did, on one task and model. */
export interface Effect extends Changes {
  task: string;
  model: string;
  dial: string;
  from: Level;
  to: Level;
}

export type Pair = [before: Episode, after: Episode];

function shareChange(pairs: Pair[], measure: (episode: Episode) => number): Change {
  const side = (index: 0 | 1): Scored[] =>
    pairs.map((pair) => ({ instance: pair[0].instance, score: measure(pair[index]) }));
  const [before, after] = [side(0), side(1)];
  const { estimate, low, high } = pairedGain(before, after);
  const { p } = mcnemar(before, after);
  return { estimate, low, high, p, q: p };
}

function amountChange(instances: Pair[][], measure: (episode: Episode) => number | undefined): Change | null {
  const change = (pair: Pair): number | undefined => {
    const [before, after] = pair.map(measure);
    return before === undefined || after === undefined ? undefined : after - before;
  };
  const changes = instances.map((pairs) => meanOfKnown(pairs.map(change))).filter((mean) => mean !== null);
  if (!changes.length) return null;
  const largest = changes.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const { estimate, low, high } = inferMean(changes, { likely: [-largest, largest] });
  const { p } = mcnemar(changes.filter((value) => value < 0).length, changes.filter((value) => value > 0).length);
  return { estimate, low, high, p, q: p };
}

/** An instance counts once, however many trials and settings its pairs come from. */
export function changesIn(pairs: Pair[]): Changes {
  const instances = [...Map.groupBy(pairs, ([{ instance }]) => instance).values()];
  return {
    instances: instances.length,
    score: shareChange(pairs, ({ score }) => score!),
    overflow: shareChange(pairs, ({ stop }) => Number(stop === "overflow")),
    costUsd: amountChange(instances, ({ usage }) => usage.costUsd),
    tokens: amountChange(instances, tokensOf),
  };
}

/** Fills in `q`, each measure being one family of tests. */
export function corrected<Row extends Changes>(rows: Row[]): Row[] {
  for (const measure of ["score", "overflow", "costUsd", "tokens"] as const) {
    const changes = rows.flatMap((row) => row[measure] ?? []);
    for (const [index, q] of benjaminiHochberg(changes.map(({ p }) => p)).entries()) changes[index]!.q = q;
  }
  return rows;
}
