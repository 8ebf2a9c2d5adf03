import { canonical, type Json } from "../../base/json.js";
import { unique } from "../../base/lists.js";
import { wordAt } from "./lists.js";
import { distinct, type Term } from "./moments.js";
import { literal } from "./runtime.js";

/** An expression that gives the agent's own choice at the rows in `right`. */
export interface Source {
  code: string;
  right: Set<number>;
}

const longestText = 2000;
const mostTemplates = 30;

type Part = string | Term;

function textAt(term: Term, row: number): string | undefined {
  const value = term.values[row];
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

/** Cuts a text into fixed parts and the terms whose values it holds, the longest first. */
function templateOf(text: string, terms: Term[], row: number, others: string[]): Part[] {
  const values = terms
    .map((term) => ({ term, value: textAt(term, row) ?? "" }))
    .sort((a, b) => b.value.length - a.value.length);
  for (const { term, value } of values) {
    for (let at = wordAt(text, value); at >= 0; at = wordAt(text, value, at + 1)) {
      const [before, after] = [text.slice(0, at), text.slice(at + value.length)];
      // What stands just so in every text is fixed, though a term happens to have that value here.
      if (others.every((other) => other.includes(before.slice(-3) + value + after.slice(0, 3)))) continue;
      return [...templateOf(before, terms, row, others), term, ...templateOf(after, terms, row, others)];
    }
  }
  return text ? [text] : [];
}

function templates(rows: number[], chosen: (row: number) => Json | undefined, terms: Term[]): Term[] {
  const texts = rows.filter((row) => typeof chosen(row) === "string" && String(chosen(row)).length < longestText);
  // The terms that turn up in the most texts come first, so that a value which matches by chance is passed over.
  const uses = (term: Term): number =>
    texts.filter((row) => wordAt(String(chosen(row)), textAt(term, row) ?? "") >= 0).length;
  const varying = terms
    .filter((term) => unique(texts.map((row) => term.values[row])).length > 1 && uses(term) > 1)
    .sort((a, b) => uses(b) - uses(a));
  return texts.slice(0, mostTemplates).map((row) => {
    const parts = templateOf(
      String(chosen(row)),
      varying,
      row,
      texts.map((other) => String(chosen(other))),
    );
    const values: Term["values"] = [];
    for (const other of rows)
      values[other] = parts.map((part) => (typeof part === "string" ? part : textAt(part, other))).join("");
    return {
      code: `join(${parts.map((part) => (typeof part === "string" ? literal(part) : part.code)).join(", ")})`,
      values,
    };
  });
}

/** Where a value may come from: it is fixed, it is copied from a term, or it is a text filled in from terms. */
export function sourcesFor(rows: number[], chosen: (row: number) => Json | undefined, terms: Term[]): Source[] {
  const wanted = new Map(rows.map((row) => [row, canonical(chosen(row))]));
  const rightAt = (given: (row: number) => string): Set<number> =>
    new Set(rows.filter((row) => given(row) === wanted.get(row)));
  const fixed = unique(wanted.values()).map((code) => ({ code, right: rightAt(() => code) }));
  const readings = distinct(terms, rows);
  const derived = [...readings, ...templates(rows, chosen, readings)].map(({ code, values }) => ({
    code,
    right: rightAt((row) => canonical(values[row])),
  }));
  // Sources that are right at the same rows would crowd out the rarer choices. The simplest stands for them.
  const alike = Map.groupBy(
    [...fixed, ...derived].filter(({ code }) => code !== "null"),
    ({ right }) => [...right].join(),
  );
  return [...alike.values()].map(([simplest]) => simplest!);
}
