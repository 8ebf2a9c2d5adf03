import { UserError } from "../base/errors.js";
import { maxBy } from "../base/lists.js";
import { type Block, columnsOf, present } from "../base/view.js";
import { benjaminiHochberg, holm } from "../stats/corrections.js";
import { spearman } from "../stats/spearman.js";
import { meanOf, paybackOver, type Study, type StudyPair, type StudyResult, searchUsd } from "./study.js";

export interface Claim {
  id: string;
  published: number;
  /** Null where the rows leave it undefined. */
  recomputed: number | null;
  /** Whether `recomputed` rounds to `published`. */
  agrees: boolean;
  method: string;
  /** The same quantity under other reasonable choices. */
  alternatives: { choice: string; value: number | null }[];
}

function claim(
  id: string,
  published: number,
  recomputed: number,
  method: string,
  alternatives: Record<string, number> = {},
): Claim {
  const known = (value: number): number | null => (Number.isFinite(value) ? value : null);
  const digits = String(published).split(".")[1]?.length ?? 0;
  return {
    id,
    published,
    recomputed: known(recomputed),
    agrees: Number(recomputed.toFixed(digits)) === published,
    method,
    alternatives: Object.entries(alternatives).map(([choice, value]) => ({ choice, value: known(value) })),
  };
}

/** Each small model's pairs, the most capable model first. */
function byModel({ pairs }: Study): StudyPair[][] {
  return [...Map.groupBy(pairs, ({ model }) => model).values()];
}

const scoreOf = ({ score }: StudyResult): number => score.estimate;

function closesGap({ frontier }: StudyPair, result: StudyResult, share = 0.9): boolean {
  return scoreOf(result) >= share * scoreOf(frontier) - 1e-9;
}

function improvementClaims({ pairs }: Study): Claim[] {
  const ps = pairs.map(({ p }) => p);
  const improved = (own: number[]): number =>
    pairs.filter(({ gain }, index) => gain.estimate > 0 && own[index]! < 0.05).length;
  const closing = (share: number): StudyPair[] => pairs.filter((pair) => closesGap(pair, pair.adapted, share));
  return [
    claim(
      "pairs-improved",
      16,
      improved(ps),
      `Of ${pairs.length}: Welch's t on trial means, p < 0.05. The study names no test.`,
      {
        "Benjamini–Hochberg correction": improved(benjaminiHochberg(ps)),
        "Holm correction": improved(holm(ps)),
        "any rise in the mean": pairs.filter(({ gain }) => gain.estimate > 1e-9).length,
      },
    ),
    claim("gap-closed", 7, closing(0.9).length, "At least 90% of the frontier's score. The study gives no rule.", {
      "at least 95%": closing(0.95).length,
      "matches or beats the frontier": closing(1).length,
      "90%, where the generic harness fell short of it": closing(0.9).filter((pair) => !closesGap(pair, pair.generic))
        .length,
    }),
  ];
}

function headlineClaims(study: Study): Claim[] {
  const best = byModel(study)[0]!;
  const { model } = best[0]!;
  const ratio = (measure: (result: StudyResult) => number, pairs = best): number =>
    meanOf(pairs, ({ adapted }) => measure(adapted)) / meanOf(pairs, ({ frontier }) => measure(frontier));
  const searches = study.searches.filter((search) => search.model === model);
  const frontierScore = meanOf(best, ({ frontier }) => scoreOf(frontier));
  return [
    claim("recovery", 0.897, ratio(scoreOf), `${model} adapted over the frontier, in mean score`, {
      "the frontier's own mean score": frontierScore,
      "mean of each task's ratio": meanOf(best, ({ adapted, frontier }) => scoreOf(adapted) / scoreOf(frontier)),
      "an average search, not the best on validation": meanOf(searches, (search) => search.test_score) / frontierScore,
      "all small models": ratio(scoreOf, study.pairs),
    }),
    claim(
      "cost-ratio",
      0.04,
      ratio(({ costUsd }) => costUsd),
      "The same in cost, at list price for every token",
      {
        "recorded cost, with the frontier's cache discounts": ratio(({ recordedUsd }) => recordedUsd),
        "cached input at a tenth of list price for both": ratio(({ discountedUsd }) => discountedUsd),
        "all small models": ratio(({ costUsd }) => costUsd, study.pairs),
      },
    ),
    claim("latency-cut", 0.25, 1 - ratio(({ seconds }) => seconds), "One minus the same in latency", {
      "all small models": 1 - ratio(({ seconds }) => seconds, study.pairs),
    }),
  ];
}

function diversityClaims(study: Study): Claim[] {
  const rho = (
    pairs: StudyPair[],
    measure = ({ adapted }: StudyPair): number => scoreOf(adapted),
  ): { rho: number; p: number } => {
    const tasks = [...Map.groupBy(pairs, ({ task }) => task)];
    const found = spearman(
      tasks.map(([task]) => study.diversity[task]),
      tasks.map(([, own]) => meanOf(own, measure)),
    );
    return { rho: found.rho ?? Number.NaN, p: found.p ?? Number.NaN };
  };
  const drop = <Row extends { templates?: number }>(rows: Row[], score: (row: Row) => number): number => {
    const counts = [...Map.groupBy(rows, ({ templates }) => templates!)];
    const at = (sign: number): number => meanOf(maxBy(counts, ([templates]) => sign * templates)?.[1] ?? [], score);
    return at(-1) - at(1);
  };
  const overall = rho(study.pairs);
  const model = study.templates[0]?.model;
  const searches = study.searches.filter((search) => search.model === model && search.templates);
  const dropsByTask = [...Map.groupBy(study.templates, ({ task }) => task)].map(([task, own]) => [
    `${task} alone`,
    drop(own, (row) => row.score),
  ]);
  return [
    claim(
      "diversity-rho",
      -0.96,
      overall.rho,
      `Spearman over tasks, adapted score averaged over models; p = ${overall.p.toPrecision(3)}`,
      {
        ...Object.fromEntries(byModel(study).map((own) => [`${own[0]!.model} alone`, rho(own).rho])),
        "against the gain": rho(study.pairs, ({ gain }) => gain.estimate).rho,
        "against the generic score": rho(study.pairs, ({ generic }) => scoreOf(generic)).rho,
      },
    ),
    claim(
      "template-drop",
      0.211,
      drop(study.templates, (row) => row.score),
      `Fewest minus most templates: ${model}, best search on validation`,
      {
        ...Object.fromEntries(dropsByTask),
        "an average search": drop(searches, (search) => search.test_score),
      },
    ),
  ];
}

function capabilityClaims(study: Study): Claim[] {
  const gainClaim = (id: string, published: number, own: StudyPair[]): Claim => {
    const printed = (harness: "generic" | "adapted"): number =>
      Number(meanOf(own, (pair) => scoreOf(pair[harness])).toFixed(3));
    return claim(
      id,
      published,
      meanOf(own, ({ gain }) => gain.estimate),
      `${own[0]!.model}, adapted minus generic, mean over tasks`,
      {
        "from the table's rounded means": printed("adapted") - printed("generic"),
      },
    );
  };
  const models = byModel(study);
  return [gainClaim("gain-strongest", 0.488, models[0]!), gainClaim("gain-weakest", 0.155, models.at(-1)!)];
}

function breakEvenClaim({ pairs }: Study): Claim {
  const runs = (...choices: Parameters<typeof paybackOver>): number =>
    Number(paybackOver(...choices).runs ?? Number.NaN);
  const each = pairs.map((pair) => runs([pair]));
  return claim("break-even", 13, runs(pairs), `Runs: $${searchUsd} over the mean saving of all pairs, rounded up`, {
    "all three searches charged": runs(pairs, 3),
    "recorded cost, with the frontier's cache discounts": runs(pairs, 1, "recordedUsd"),
    "both of those": runs(pairs, 3, "recordedUsd"),
    "only pairs that close the gap": runs(pairs.filter((pair) => closesGap(pair, pair.adapted))),
    "mean of each pair's own, not rounded": meanOf(
      pairs,
      ({ frontier, adapted }) => searchUsd / Math.max(0, frontier.costUsd - adapted.costUsd),
    ),
    "the worst pair": Math.max(...each),
  });
}

function censusClaims({ census }: Study): Claim[] {
  const counted = (name: string, published: number): Claim => {
    const count = census.filter(({ modes, strategies }) => [...modes, ...strategies].includes(name)).length;
    return claim(
      `census-${name}`,
      published,
      count / census.length,
      `${count} of ${census.length} harnesses, by the authors' labels`,
    );
  };
  const published = {
    "instruction-following": 0.81,
    knowledge: 0.81,
    "tool-use": 0.62,
    "long-context": 0.33,
    context: 0.86,
  };
  return Object.entries(published).map(([name, share]) => counted(name, share));
}

function view(all: Claim[]): Block[] {
  const rows = all.map(({ alternatives, ...row }) => ({ ...row, "rounds to it": row.agrees ? "yes" : "no" }));
  const others = all.flatMap(({ id, published, alternatives }) =>
    alternatives.map((other) => ({ id, published, ...other })),
  );
  const blocks: Block[] = [
    { heading: "The claims of arXiv:2607.08938, recomputed from its tables" },
    { table: { columns: columnsOf(["id", "published", "recomputed", "rounds to it", "method"]), rows } },
  ];
  if (!others.length) return blocks;
  const table = { columns: columnsOf(["id", "published", "value", "choice"]), rows: others };
  return [...blocks, { heading: "Under other reasonable choices" }, { table }];
}

/** The study's claims, or those with the given ids, each recomputed from the raw rows. */
export function claims(study: Study, ...ids: string[]): Claim[] {
  const all = [
    improvementClaims,
    headlineClaims,
    diversityClaims,
    capabilityClaims,
    breakEvenClaim,
    censusClaims,
  ].flatMap((make) => make(study));
  const unknown = ids.find((id) => !all.some((claim) => claim.id === id));
  if (unknown)
    throw new UserError(`There is no claim "${unknown}". Give one of ${all.map(({ id }) => id).join(", ")}.`);
  const chosen = all.filter(({ id }) => !ids.length || ids.includes(id));
  return present(chosen, () => view(chosen));
}
