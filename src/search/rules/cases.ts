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

/** A condition is believed when so good a fit would arise by chance less often than this, among all its rivals. */
const chanceLimit = 0.25;
/** A value chosen less often than this is the instance's own, and a rule for it would be memorising. */
const leastShare = 0.2;

function ways(total: number, taken: number): number {
  return gammaln(total + 1) - gammaln(taken + 1) - gammaln(total - taken + 1);
}

/** The hypergeometric chance that `taken` of `total` rows hold `hits` of the `right` ones. */
function chanceOf(total: number, right: number, taken: number, hits: number): number {
  return Math.exp(ways(right, hits) + ways(total - right, taken - hits) - ways(total, taken));
}

/** Explains the agent's choices at `rows` by sequential covering. Each case must be right in `purity` of its rows. */
export function explain(
  rows: number[],
  moments: Moment[],
  sources: Source[],
  conditions: () => Condition[],
  purity: number,
): Explanation {
  const cases: Explanation["cases"] = [];
  let left = rows;
  let tests: Condition[] | undefined;
  while (left.length > 0) {
    const fits = sources
      .map(({ code, right }) => ({ code, right, rows: left.filter((row) => right.has(row)) }))
      .filter(
        (fit) =>
          fit.rows.length >= leastShare * left.length &&
          unique([...fit.right].map((row) => moments[row]!.lesson)).length > 1,
      )
      .sort((a, b) => b.rows.length - a.rows.length)
      .slice(0, 6);
    const share = (fits[0]?.rows.length ?? 0) / left.length;
    if (share === 1) return { cases: [...cases, { value: fits[0]!.code }], left: [] };
    if (fits.length === 0) break;

    tests ??= conditions();
    const options = tests.flatMap(({ code, values, rivals }) => {
      const taken = left.filter((row) => values[row]);
      return fits.flatMap((fit) => {
        const hits = taken.filter((row) => fit.right.has(row)).length;
        if (hits < 2 || hits < purity * taken.length || hits / taken.length <= fit.rows.length / left.length) return [];
        return {
          when: code,
          value: fit.code,
          values,
          chance: rivals * chanceOf(left.length, fit.rows.length, taken.length, hits),
        };
      });
    });
    const best = maxBy(options, ({ chance }) => -chance);
    if (!best || best.chance > chanceLimit) {
      return share >= purity ? { cases: [...cases, { value: fits[0]!.code }], left: [] } : { cases, left };
    }
    cases.push({ when: best.when, value: best.value });
    left = left.filter((row) => !best.values[row]);
  }
  return { cases, left };
}
