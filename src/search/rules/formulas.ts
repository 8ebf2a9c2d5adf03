import { maxBy } from "../../base/lists.js";
import { distinct, type Moment, numberPattern, type Term } from "./moments.js";

/** Arithmetic over terms. It is NaN where a term is absent. */
export interface Formula {
  code: string;
  size: number;
  at(row: number): number;
}

const mostOperands = 14;
const mostFigures = 6;
const longestSum = 5;

function round(value: number): number {
  return Math.round(value * 1e6) / 1e6;
}

export function operandsAt(terms: Term[], rows: number[]): Formula[] {
  const numeric = terms.filter(
    ({ code, values }) => !code.includes("count(") && rows.some((row) => typeof values[row] === "number"),
  );
  const presence = ({ values }: Term): number => rows.filter((row) => values[row] !== undefined).length;
  return distinct(numeric, rows)
    .sort((a, b) => presence(b) - presence(a))
    .slice(0, mostOperands)
    .map(({ code, values }) => ({
      code,
      size: 1,
      at: (row) => (typeof values[row] === "number" ? values[row] : Number.NaN),
    }));
}

function times(a: Formula, b: Formula): Formula {
  return { code: `${a.code} * ${b.code}`, size: a.size + b.size, at: (row) => a.at(row) * b.at(row) };
}

function over(a: Formula, b: Formula): Formula {
  return { code: `${a.code} / ${b.code}`, size: a.size + b.size, at: (row) => a.at(row) / b.at(row) };
}

export function productsOf(operands: Formula[]): Formula[] {
  return operands.flatMap((a, index) => operands.slice(index + 1).map((b) => times(a, b)));
}

/** Amounts, products, shares and percentages, simplest first. */
function addendsOf(operands: Formula[]): Formula[] {
  const products = productsOf(operands);
  const hundred: Formula = { code: "100", size: 1, at: () => 100 };
  return [
    ...operands,
    ...products,
    ...[...operands, hundred].flatMap((divisor) => products.map((product) => over(product, divisor))),
    ...operands.flatMap((operand) => products.map((product) => over(times(product, operand), hundred))),
  ];
}

/** An addend that only some episodes have counts as nothing in the others. */
function plus(sum: Formula, sign: 1 | -1, addend: Formula, optional: boolean): Formula {
  return {
    code: `${sum.code} ${sign > 0 ? "+" : "-"} ${optional ? `(${addend.code} || 0)` : addend.code}`,
    size: sum.size + addend.size,
    at: (row) => sum.at(row) + sign * (optional ? addend.at(row) || 0 : addend.at(row)),
  };
}

/**
 * Finds how the agent worked out the figures that it wrote down: sums that give one of them in many lessons. A choice
 * tells one bit about its rule, but a stated figure pins a formula down, so a few lessons are enough.
 */
export function findFigures(terms: Term[], moments: Moment[]): Term[] {
  const rows = moments.flatMap(({ lesson, position }, row) => (position === lesson.calls.length ? [row] : []));
  const stated = new Map(
    rows.map((row) => [
      row,
      new Set(moments[row]!.lesson.said.match(numberPattern)?.map((text) => Number(text.replaceAll(",", "")))),
    ]),
  );
  const hits = ({ at }: Formula): number =>
    rows.reduce((total, row) => total + Number(stated.get(row)!.has(round(at(row)))), 0);
  const operands = operandsAt(terms, rows);
  const addends = addendsOf(operands).map((addend) => ({
    addend,
    present: rows.filter((row) => Number.isFinite(addend.at(row))).length,
  }));
  const sumsOf = (sum: Formula, among = addends): { formula: Formula; present: number }[] =>
    among.flatMap(({ addend, present }) =>
      ([1, -1] as const).map((sign) => ({ formula: plus(sum, sign, addend, present < rows.length), present })),
    );

  function grow(seed: Formula): Formula {
    let sum = seed;
    for (let length = 1; length < longestSum && hits(sum) < rows.length; length++) {
      // Among equals, the simplest wins, and then the one that touches the fewest lessons.
      const best = maxBy(
        sumsOf(sum),
        ({ formula, present }) => hits(formula) - formula.size / 100 - present / rows.length / 200,
      );
      if (!best || hits(best.formula) < hits(sum) + 2) break;
      sum = best.formula;
    }
    return sum;
  }

  const singles = addends.map(({ addend }) => addend);
  const pairs = operands.flatMap((operand) =>
    sumsOf(
      operand,
      addends.filter(({ addend }) => addend.size <= 2),
    ).map(({ formula }) => formula),
  );
  const asTerm = (formula: Formula): Term & { formula: Formula } => ({
    formula,
    code: `round(${formula.code})`,
    values: moments.map((_, row) => (Number.isFinite(formula.at(row)) ? round(formula.at(row)) : undefined)),
  });
  const ranked = (formulas: Formula[]): (Term & { formula: Formula })[] => {
    const scored = formulas
      .map((formula) => ({ formula, hit: hits(formula) }))
      .filter(({ hit }) => hit >= Math.max(3, rows.length / 5));
    scored.sort((a, b) => b.hit - a.hit || a.formula.size - b.formula.size);
    return distinct(
      scored.slice(0, 200).map(({ formula }) => asTerm(formula)),
      rows,
    );
  };
  const seeds = [...ranked(singles).slice(0, 2 * mostFigures), ...ranked(pairs).slice(0, mostFigures)];
  const grown = ranked(seeds.map(({ formula }) => grow(formula))).filter(({ formula }) => formula.size > 1);
  // A formula that is right only where a better one gives the same figure is that one's poor copy.
  const adds = (term: Term, better: Term[]): number =>
    rows.filter(
      (row) =>
        stated.get(row)!.has(term.values[row] as number) &&
        better.every(({ values }) => values[row] !== term.values[row]),
    ).length;
  const plain = terms.filter(({ values }) => rows.every((row) => stated.get(row)!.has(values[row] as number)));
  return grown.filter((term, index) => adds(term, [...plain, ...grown.slice(0, index)]) > 1).slice(0, mostFigures);
}
