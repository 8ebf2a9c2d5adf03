import { gammaln } from "simple-statistics";
import { maxBy, unique } from "../../base/lists.js";
import type { Condition } from "./conditions.js";
import type { Moment } from "./moments.js";
import type { Source } from "./sources.js";

/** A decision list: the first case whose condition holds gives the value. A case without one always holds. */
export interface Explanation {
  cases: { when?: string; value: string }[];
  /** The rows that no case covers. */
  left: number[];
}

/** A condition under which a source is more often right. */
interface Option {
  when: string;
  source: Source;
  taken: number[];
  hits: number;
  rivals: number;
  /** That one of its rivals would fit so well by luck. */
  chance: number;
}

/** A condition is believed when so good a fit would arise by chance less often than this, among all its rivals. */
const chanceLimit = 0.25;
/** Among many values, one chosen less often than this is the instance's own, and a rule for it would be memorising. */
const leastShare = 0.2;
const mostSources = 6;

function ways(total: number, taken: number): number {
  return gammaln(total + 1) - gammaln(taken + 1) - gammaln(total - taken + 1);
}

/** The hypergeometric chance that `taken` of `total` rows hold `hits` of the `right` ones. */
function chanceOf(total: number, right: number, taken: number, hits: number): number {
  return Math.exp(ways(right, hits) + ways(total - right, taken - hits) - ways(total, taken));
}

function hitsAt({ right }: Source, rows: number[]): number {
  return rows.reduce((hits, row) => hits + Number(right.has(row)), 0);
}

function likeliest(options: Option[]): Option | undefined {
  return maxBy(options, ({ chance }) => -chance);
}

/** Each test that favours `source` at `rows`, alone or joined to the condition of `first`. */
function optionsFor(source: Source, rows: number[], tests: Condition[], first?: Option): Option[] {
  const right = hitsAt(source, rows);
  return tests.flatMap(({ code, values, rivals: own }) => {
    const taken = (first?.taken ?? rows).filter((row) => values[row]);
    const hits = hitsAt(source, taken);
    if (hits < 2 || hits / taken.length <= right / rows.length) return [];
    const rivals = own * (first?.rivals ?? 1);
    const chance = rivals * chanceOf(rows.length, right, taken.length, hits);
    return { when: first ? `${first.when} && ${code}` : code, source, taken, hits, rivals, chance };
  });
}

/** A source's best condition. Where its likeliest test lets in too many other choices, a second test may narrow it. */
function bestOption(source: Source, rows: number[], tests: Condition[], purity: number): Option | undefined {
  const pure = ({ hits, taken }: Option): boolean => hits >= purity * taken.length;
  const singles = optionsFor(source, rows, tests);
  const loose = likeliest(singles);
  const pairs = loose && !pure(loose) ? optionsFor(source, rows, tests, loose) : [];
  return likeliest([...singles, ...pairs].filter(pure));
}

/** Explains the agent's choices at `rows` by sequential covering. Each case must be right in `purity` of its rows. */
export function explain(
  rows: number[],
  moments: Moment[],
  sources: Source[],
  conditions: () => Condition[],
  purity: number,
): Explanation {
  const recurring = sources.filter(({ right }) => unique([...right].map((row) => moments[row]!.lesson)).length > 1);
  const commonest = (at: number[], share: number): Source[] =>
    recurring
      .map((source) => ({ source, hits: hitsAt(source, at) }))
      .filter(({ hits }) => hits > 0 && hits >= share * at.length)
      .sort((a, b) => b.hits - a.hits)
      .slice(0, mostSources)
      .map(({ source }) => source);
  let unexplained = rows;
  for (let count = 0; count < mostSources; count++) {
    const [source] = commonest(unexplained, 0);
    unexplained = unexplained.filter((row) => !source?.right.has(row));
  }
  // Where a few sources give every choice, even a rare one is the job's own.
  const share = unexplained.length === 0 ? 0 : leastShare;

  const cases: Explanation["cases"] = [];
  let left = rows;
  let tests: Condition[] | undefined;
  while (left.length > 0) {
    const fits = commonest(left, share);
    if (fits.length === 0) break;
    const otherwise = { cases: [...cases, { value: fits[0]!.code }], left: [] };
    const usual = hitsAt(fits[0]!, left) / left.length;
    if (usual === 1) return otherwise;

    tests ??= conditions();
    const best = likeliest(fits.flatMap((source) => bestOption(source, left, tests!, purity) ?? []));
    if (!best || best.chance > chanceLimit) return usual >= purity ? otherwise : { cases, left };
    cases.push({ when: best.when, value: best.source.code });
    left = left.filter((row) => !best.taken.includes(row));
  }
  return { cases, left };
}
