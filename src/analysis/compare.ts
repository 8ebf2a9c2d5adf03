import { min } from "simple-statistics";
import { UserError } from "../base/errors.js";
import { clip } from "../base/render.js";
import type { Interval } from "../base/terms.js";
import { type Block, columnsOf, present } from "../base/view.js";
import { benjaminiHochberg, holm } from "../stats/corrections.js";
import { instanceNamer } from "../stats/instances.js";
import {
  type MeanScore,
  mcnemar,
  meanInterval,
  type NonInferiority,
  nonInferiority,
  type Scores,
  trialsByInstance,
} from "../stats/scores.js";
import { type CostedRun, type CostSide, costSideOf, sampleCosts } from "./costs.js";
import { checkLoaded, type GroupBy, namedGroups, varyingFields } from "./fields.js";
import { passRates } from "./pass-rates.js";

/** A trajectory, an episode or a table's row. */
export interface ComparedRun extends CostedRun {
  harness?: string;
  meta?: object;
}

export interface CompareOptions<Run = ComparedRun> {
  /** What tells the arms apart. Defaults to whichever of model and harness varies. */
  by?: GroupBy<Run>;
  /** The name of the arm that the others are measured against. Defaults to the first. */
  baseline?: string;
  /** How far under the baseline still counts as "within". Defaults to 0.05. */
  margin?: number;
  /** For making several comparisons at once. Defaults to "holm". */
  correction?: "holm" | "benjamini-hochberg";
}

export interface ComparedArm extends Pick<CostSide, "usdPerRun" | "usdPerSolved"> {
  name: string;
  score: MeanScore;
  /** With k the fewest trials that any instance had, in any arm. */
  passAtK: Interval;
  passHatK: Interval;
}

export interface Contrast extends NonInferiority {
  name: string;
  adjustedP: number;
  /** McNemar's exact test, on instances won and lost. */
  mcnemarP: number;
}

export interface Comparison {
  baseline: string;
  k: number;
  arms: ComparedArm[];
  /** Each other arm minus the baseline, paired by instance. */
  gains: Contrast[];
  /** Arms without a contrast, because they have no score or share no scored instance with the baseline. */
  unpaired: string[];
}

const corrections = { holm, "benjamini-hochberg": benjaminiHochberg };

function scoredInstances(scores: Scores): (string | number)[] {
  return [...trialsByInstance(scores).trials.keys()];
}

function conclusion({ estimate, adjustedP, verdict, margin }: Contrast): string {
  const points = `${Number((100 * margin).toPrecision(6))} points`;
  if (adjustedP < 0.05 && estimate > 0) return "better";
  if (verdict === "within") return `within ${points}`;
  if (adjustedP >= 0.05) return "unclear";
  return verdict === "worse" ? `over ${points} worse` : "worse";
}

function view({ baseline, k, arms, gains, unpaired }: Comparison): Block[] {
  const rates = k > 1 ? columnsOf([`pass@${k}`, `pass^${k}`], 3) : [];
  const costs = arms.some(({ usdPerRun }) => usdPerRun !== null)
    ? [
        { key: "usdPerRun", label: "$ a run" },
        { key: "usdPerSolved", label: "$ a solved instance" },
      ]
    : [];
  const scores = {
    columns: [
      { key: "arm" },
      ...columnsOf(["score", "low", "high"], 3),
      { key: "instances" },
      { key: "missing" },
      ...rates,
      ...costs,
    ],
    rows: arms.map(({ name, score: { estimate, n, ...score }, passAtK, passHatK, ...cost }) => {
      const passing = { [`pass@${k}`]: passAtK.estimate, [`pass^${k}`]: passHatK.estimate };
      return { arm: name, score: estimate, instances: n, ...score, ...passing, ...cost };
    }),
  };
  const contrasts = {
    columns: [
      { key: "arm" },
      ...columnsOf(["gain", "low", "high"], 3),
      { key: "n", label: "pairs" },
      { key: "p", digits: 4 },
      { key: "adjustedP", label: "adjusted p", digits: 4 },
      { key: "conclusion" },
    ],
    rows: gains.map((gain) => ({ ...gain, arm: gain.name, gain: gain.estimate, conclusion: conclusion(gain) })),
  };
  return [
    { heading: "Scores, with 95% intervals" },
    { table: scores },
    ...(gains.length ? [{ heading: `Against ${baseline}, paired by instance` }, { table: contrasts }] : []),
    ...(unpaired.length ? [{ text: `No scored instance in common with ${baseline}: ${unpaired.join(", ")}.` }] : []),
  ];
}

/** Scores each arm, and tests it against the baseline on the instances that both ran. Give one list, or named lists. */
export function compare<Run extends ComparedRun>(
  runs: readonly Run[] | Record<string, readonly Run[]> | Map<string, readonly Run[]>,
  options: CompareOptions<Run> = {},
): Comparison {
  const { margin, correction = "holm" } = options;
  if (!Object.hasOwn(corrections, correction)) throw new UserError('The correction is "holm" or "benjamini-hochberg".');
  const groups: Map<string, readonly Run[]> = Array.isArray(runs)
    ? namedGroups(runs, options.by ?? varyingFields(runs, ["model", "harness"]))
    : new Map(runs instanceof Map ? runs : Object.entries(runs));
  for (const members of groups.values()) checkLoaded(members);

  const nameOf = instanceNamer(...groups.values());
  const scored = new Map(
    [...groups].flatMap(([name, members]) => {
      // A run that names no instance is never paired, since its place in a log means nothing.
      const scores = members.map((run, place) => ({ instance: nameOf(run) ?? `${name}\0${place}`, score: run.score }));
      return scoredInstances(scores).length ? [[name, scores] as const] : [];
    }),
  );
  if (!scored.size) throw new UserError("No run has a score, so there is nothing to compare. Grade the runs first.");
  const baseline = options.baseline ?? [...scored.keys()][0]!;
  const reference = scored.get(baseline);
  if (!reference) {
    throw new UserError(
      `No scored arm is named "${baseline}". Choose from: ${clip([...scored.keys()].join(", "), 400)}.`,
    );
  }

  const k = min([...scored.values()].map((scores) => passRates(scores).k));
  const arms = [...scored].map(([name, scores]): ComparedArm => {
    const { passAtK, passHatK } = passRates(scores, k);
    const { usdPerRun, usdPerSolved } = costSideOf(sampleCosts(groups.get(name)!));
    return { name, score: meanInterval(scores), passAtK, passHatK, usdPerRun, usdPerSolved };
  });
  const known = new Set(scoredInstances(reference));
  const others = [...groups.keys()].filter((name) => name !== baseline);
  const isPaired = (name: string): boolean => scoredInstances(scored.get(name) ?? []).some((key) => known.has(key));
  const tests = others.filter(isPaired).map((name) => {
    const scores = scored.get(name)!;
    return { name, ...nonInferiority(reference, scores, margin), mcnemarP: mcnemar(reference, scores).p };
  });
  const adjusted = corrections[correction](tests.map(({ p }) => p));
  const gains = tests.map((test, index) => ({ ...test, adjustedP: adjusted[index]! }));
  const result = { baseline, k, arms, gains, unpaired: others.filter((name) => !isPaired(name)) };
  return present(result, () => view(result));
}
