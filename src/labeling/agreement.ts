import type { Codebook } from "../analysis/failures/codebook.js";
import type { Label } from "../analysis/failures/labels.js";
import { meanOfKnown, unique } from "../base/lists.js";
import type { Interval } from "../base/terms.js";
import { type Block, present, type Table } from "../base/view.js";
import { cohenKappa, krippendorffAlpha } from "../stats/agreement.js";
import { isEdit } from "./items.js";
import {
  byRaters,
  type Collection,
  codeNames,
  creditOf,
  disputedItems,
  gives,
  listsOf,
  ratingsOf,
  rootCauseOf,
  type Scope,
  verdicts,
} from "./ratings.js";

/** Two raters on the root cause. */
export interface RaterPair {
  raters: [string, string];
  items: number;
  /** The share of items with the same root cause. */
  observed: number;
  kappa: Interval | null;
  /** The share with the same step, of those where both chose one. */
  sameStep: number | null;
  /** `counts[i][j]` items got `codes[i]` from the first rater and `codes[j]` from the second. */
  confusion: { codes: string[]; counts: number[][] };
}

/** A detector or model, scored against people. */
export interface SuggestionScore {
  source: string;
  items: number;
  /** How many of them every person labelled blind. The others may have been swayed by the suggestion. */
  blindItems: number;
  /** Over all codes given. */
  precision: number | null;
  recall: number | null;
  sameRootCause: number | null;
  sameStep: number | null;
}

export interface Agreement {
  raters: string;
  /** Those with labels from two raters or more. */
  items: number;
  /** Krippendorff's α on the root cause. */
  alpha: number | null;
  pairs: RaterPair[];
  /** Agreement on whether each code applies. κ is given when there are two raters. */
  codes: { code: string; given: number; alpha: number | null; kappa: number | null }[];
  /** Disagreements among people that await settling. */
  disputed: number;
  suggestions: SuggestionScore[];
}

function shareAlike(pairs: Label[][], read: (label: Label) => unknown): number | null {
  const values = pairs.map((pair) => pair.map(read));
  return meanOfKnown(values.map(([a, b]) => (a === undefined || b === undefined ? null : Number(a === b))));
}

function comparePair(units: Label[][], raters: [string, string]): RaterPair[] {
  const pairs = units
    .map((unit) => raters.flatMap((rater) => unit.find((label) => label.rater === rater && rootCauseOf(label)) ?? []))
    .filter((pair) => pair.length === 2);
  if (!pairs.length) return [];
  const [first, second] = [0, 1].map((side) => pairs.map((pair) => rootCauseOf(pair[side]!)!)) as [string[], string[]];
  const codes = unique([...first, ...second]).sort();
  const counts = codes.map((a) => codes.map((b) => first.filter((own, at) => own === a && second[at] === b).length));
  const observed = shareAlike(pairs, rootCauseOf)!;
  const sameStep = shareAlike(pairs, ({ step }) => step);
  return [
    { raters, items: pairs.length, observed, kappa: cohenKappa(first, second), sameStep, confusion: { codes, counts } },
  ];
}

/** Where people differ and have not settled, each one's label is a fraction of the truth. */
function scoreSuggestions(codebook: Codebook, labels: Label[], codes: string[]): SuggestionScore[] {
  const truth = verdicts(byRaters(labels));
  const suggested = labels.filter(({ by, item }) => by !== "person" && truth.has(item));
  const roots = codes.filter(
    (code) => ![...codebook.modes, ...codebook.strategies].some(({ name, parent }) => name === code && parent),
  );
  return [...Map.groupBy(suggested, ({ rater }) => rater).values()].map((own) => {
    const perItem = (measure: (suggestion: Label, person: Label) => number | null): number | null =>
      meanOfKnown(
        own.map((suggestion) => meanOfKnown(truth.get(suggestion.item)!.map((person) => measure(suggestion, person)))),
      );
    const givenBy = (...givers: Label[]): number =>
      roots.filter((code) => givers.every((label) => gives(codebook, label, code))).length;
    const ratio = (whole: number | null): number | null => (whole ? perItem(givenBy)! / whole : null);
    const broadCause = (label: Label): string | undefined => {
      const cause = rootCauseOf(label);
      return (
        cause && (roots.find((code) => gives(codebook, { ...label, modes: [cause], strategies: [] }, code)) ?? cause)
      );
    };
    return {
      source: creditOf(own),
      items: own.length,
      blindItems: own.filter(({ item }) => truth.get(item)!.every(({ blind }) => blind)).length,
      precision: ratio(perItem((suggestion) => givenBy(suggestion))),
      recall: ratio(perItem((_, person) => givenBy(person))),
      sameRootCause: perItem((...pair) => shareAlike([pair], broadCause)),
      sameStep: perItem((...pair) => shareAlike([pair], ({ step }) => step)),
    };
  });
}

function tableOf(rows: Table["rows"], counts: string[]): Block {
  return {
    table: { columns: Object.keys(rows[0]!).map((key) => ({ key, digits: counts.includes(key) ? 0 : 2 })), rows },
  };
}

function confusionTable({ raters, confusion: { codes, counts } }: RaterPair): Block {
  const columns = [
    { key: "code", label: `${raters[0]} ↓  ${raters[1]} →` },
    ...codes.map((label, at) => ({ key: `${at}`, label })),
  ];
  return {
    table: { columns, rows: codes.map((code, at) => ({ code, ...Object.fromEntries(counts[at]!.entries()) })) },
  };
}

function ratersView({ raters, items, alpha, pairs, codes, disputed }: Agreement): Block[] {
  if (!pairs.length) return [{ heading: "Agreement" }, { text: "No item has been labelled by two raters yet." }];
  const rows = pairs.map(({ raters, items, observed, kappa, sameStep }) => ({
    raters: raters.join(" and "),
    items,
    "same root cause": observed,
    κ: kappa?.estimate,
    "95% interval": kappa && `${kappa.low.toFixed(2)} to ${kappa.high.toFixed(2)}`,
    "same step": sameStep,
  }));
  const open = disputed ? ` ${disputed} of them await settling in the Disagreements queue.` : "";
  return [
    { heading: `Agreement among ${raters}` },
    { text: `Krippendorff's α on the root cause is ${alpha?.toFixed(2) ?? "undefined"}, over ${items} items.${open}` },
    tableOf(rows, ["items"]),
    ...pairs.slice(0, 3).map(confusionTable),
    tableOf(
      codes.map(({ code, given, alpha, kappa }) => ({ code, "times given": given, α: alpha, κ: kappa })),
      ["times given"],
    ),
  ];
}

function suggestionsView({ suggestions }: Agreement): Block[] {
  const rows = suggestions.map(({ blindItems, sameRootCause, sameStep, ...rest }) => ({
    ...rest,
    "same root cause": sameRootCause,
    "same step": sameStep,
    "labelled blind": blindItems,
  }));
  return rows.length
    ? [{ heading: "Suggestions against people's labels" }, tableOf(rows, ["items", "labelled blind"])]
    : [];
}

export function agreementOf({ items, store }: Collection, scope: Scope = {}): Agreement {
  const { codebook, labels } = ratingsOf({
    items: items.filter((item) => isEdit(item) === (scope.of === "edits")),
    store,
  });
  const independent = byRaters(labels, scope.raters).filter(({ settles }) => !settles);
  const raters = scope.raters ?? unique(independent.map(({ rater }) => rater)).sort();
  const units = [...Map.groupBy(independent, ({ item }) => item).values()].filter((unit) => unit.length > 1);
  const names = codeNames(codebook, labels, listsOf(scope));
  const result: Agreement = {
    raters: creditOf(independent),
    items: units.length,
    alpha: krippendorffAlpha(units.map((unit) => unit.map(rootCauseOf))),
    pairs: raters.flatMap((first, at) => raters.slice(at + 1).flatMap((second) => comparePair(units, [first, second]))),
    codes: names.map((code) => {
      const applies = (label: Label): boolean => gives(codebook, label, code);
      const side = (rater: string): boolean[] =>
        units.map((unit) => applies(unit.find((label) => label.rater === rater)!));
      return {
        code,
        given: units.flat().filter(applies).length,
        alpha: krippendorffAlpha(units.map((unit) => unit.map(applies))),
        kappa: raters.length === 2 ? (cohenKappa(side(raters[0]!), side(raters[1]!))?.estimate ?? null) : null,
      };
    }),
    disputed: disputedItems(byRaters(labels, scope.raters)).size,
    suggestions: scoreSuggestions(codebook, labels, names),
  };
  return present(result, () => [...ratersView(result), ...suggestionsView(result)]);
}
