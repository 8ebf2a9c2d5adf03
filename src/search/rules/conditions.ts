import { unique } from "../../base/lists.js";
import { type Formula, operandsAt, productsOf } from "./formulas.js";
import { distinct, type Moment, type Term } from "./moments.js";
import { literal } from "./runtime.js";

/** A test of the episode so far. Its values are booleans, at the rows that it was made for. */
export interface Condition extends Term {
  /** How many tests of its kind, or a likelier one, were tried. One among many has to fit better before it is believed. */
  rivals: number;
}

const mostValues = 5;
const mostWords = 300;

function test(code: string, rows: number[], holds: (row: number) => boolean): Term {
  const values: boolean[] = [];
  for (const row of rows) values[row] = holds(row);
  return { code, values };
}

function bothWays(code: string, opposite: string, rows: number[], holds: (row: number) => boolean): Term[] {
  return [test(code, rows, holds), test(opposite, rows, (row) => !holds(row))];
}

function equalities(code: string, values: Term["values"], rows: number[]): Term[] {
  const seen = unique(rows.map((row) => values[row]));
  const presence = seen.includes(undefined)
    ? bothWays(`${code} != null`, `${code} == null`, rows, (row) => values[row] !== undefined)
    : [];
  const common = (value: unknown): boolean =>
    typeof value === "string" && rows.filter((row) => values[row] === value).length >= Math.max(3, rows.length / 12);
  const short = seen
    .filter((value) => value !== undefined && typeof value !== "object" && String(value).length < 40)
    .filter((value) => seen.length <= mostValues || common(value));
  return [
    ...presence,
    ...short.flatMap((value) =>
      bothWays(`${code} === ${literal(value)}`, `${code} !== ${literal(value)}`, rows, (row) => values[row] === value),
    ),
  ];
}

function comparisons(lefts: Formula[], rights: Formula[], rows: number[]): Term[] {
  // A figure that the lessons always had must be there, or the rule steps aside and the model decides.
  const sure = ({ code, at }: Formula): string =>
    rows.every((row) => Number.isFinite(at(row))) && Number.isNaN(Number(code)) ? `known(${code})` : code;
  return lefts.flatMap((a) =>
    rights.flatMap((b) => {
      if (a === b) return [];
      const sign = (operator: string, holds: (x: number, y: number) => boolean): Term =>
        test(`${sure(a)} ${operator} ${sure(b)}`, rows, (row) => holds(a.at(row), b.at(row)));
      return [
        sign("<=", (x, y) => x <= y),
        sign(">", (x, y) => x > y),
        sign("<", (x, y) => x < y),
        sign(">=", (x, y) => x >= y),
      ];
    }),
  );
}

/** Each threshold lies half-way between two values that were seen. */
function thresholds(operand: Formula, rows: number[]): Term[] {
  const seen = unique(rows.map(operand.at).filter(Number.isFinite)).sort((a, b) => a - b);
  const cuts = seen.slice(1).map((value, index) => (value + seen[index]!) / 2);
  return comparisons(
    [operand],
    cuts.map((cut) => ({ code: String(cut), size: 1, at: () => cut })),
    rows,
  );
}

function mentions({ code, values }: Term, rows: number[]): Term[] {
  const wordsAt = new Map(
    rows.map((row) => [
      row,
      new Set(
        typeof values[row] === "string"
          ? values[row].toLowerCase().match(/(?<![\p{L}\p{N}])\p{L}{3,}(?![\p{L}\p{N}])/gu)
          : [],
      ),
    ]),
  );
  const uses = Map.groupBy(
    [...wordsAt.values()].flatMap((words) => [...words]),
    (word) => word,
  );
  // Of words that always come together, a longer one is likelier to carry the meaning.
  const telling = [...uses]
    .filter(([, { length }]) => length > 1 && length < rows.length)
    .map(([word]) => word)
    .sort((a, b) => b.length - a.length);
  return telling.slice(0, mostWords).flatMap((word) => {
    const call = `mentions(${code}, ${literal(word)})`;
    return bothWays(call, `!${call}`, rows, (row) => wordsAt.get(row)!.has(word));
  });
}

/** The tests that might settle a choice made at `rows`, from the likeliest kind to the least. */
export function conditionsFor(rows: number[], moments: Moment[], terms: Term[], figures: Term[]): Condition[] {
  const readings = distinct(terms, rows);
  const stated = operandsAt(figures, rows);
  const operands = operandsAt(readings, rows);
  const amounts = [...stated, ...operands];
  const previous = { code: "previous", values: moments.map((moment) => moment.previous) };
  const progress = [previous, ...terms.filter(({ code }) => code.startsWith("count("))];
  const kinds = [
    comparisons(stated, stated, rows),
    ...[progress, readings].map((own) => own.flatMap(({ code, values }) => equalities(code, values, rows))),
    comparisons(amounts, amounts, rows),
    readings.flatMap((term) => mentions(term, rows)),
    comparisons(productsOf(operands), operands, rows),
    amounts.flatMap((amount) => thresholds(amount, rows)),
  ];
  let rivals = 0;
  return kinds.flatMap((kind) => {
    const splitting = distinct(kind, rows).filter(({ values }) => unique(rows.map((row) => values[row])).length > 1);
    rivals += splitting.length;
    return splitting.map((condition) => ({ ...condition, rivals }));
  });
}
