import { type Codebook, readCodebook, underCodebook, withParents } from "../analysis/failures/codebook.js";
import type { Label } from "../analysis/failures/labels.js";
import { UserError } from "../base/errors.js";
import { unique } from "../base/lists.js";
import { noCode } from "./codebook.js";
import { type Item, isFailure, isGuess } from "./items.js";
import { type CodeList, isDecided, type Opinion, sameOpinion } from "./opinion.js";
import type { Store } from "./store.js";

/** The things to label, and where their labels are kept. */
export interface Collection {
  items: Item[];
  store: Store;
  /** In the order to report them. */
  groups: string[];
}

/** The name under which the detectors' findings stand beside other raters' labels. */
const detectorRater = "detectors";

/** In lower case, so that "Ann" on Monday and "ann" on Tuesday are one rater. */
export function raterName(given: string): string {
  const name = given.normalize("NFKC").trim().toLowerCase();
  if (name && name !== detectorRater) return name;
  throw new UserError(`"${given}" cannot name a rater. Give another name.`);
}

export function storedLabels({ items, store }: Omit<Collection, "groups">): Label[] {
  const keys = new Set(items.map(({ key }) => key));
  return store.labels().filter(({ item }) => keys.has(item));
}

/** The earliest finding is taken for the root cause. These labels are worked out afresh, and never stored. */
function detectorLabels(items: Item[]): Label[] {
  return items
    .filter((item) => item.findings.length || isFailure(item))
    .map(({ key, findings }) => ({
      item: key,
      rater: detectorRater,
      by: "detector",
      at: "",
      step: findings.find((finding) => !isGuess(finding))?.step,
      modes: unique(findings.map(({ mode }) => mode)),
      rootCause: findings[0]?.mode,
      strategies: [],
      note: "",
      noFault: !findings.length,
    }));
}

/** The decided labels of the collection's trajectories or edits, from people, models and detectors alike. */
export function ratingsOf(collection: Omit<Collection, "groups">): { codebook: Codebook; labels: Label[] } {
  const codebook = readCodebook(collection.store.dir);
  const detected = detectorLabels(collection.items).map(underCodebook(codebook));
  return { codebook, labels: [...storedLabels(collection).filter(isDecided), ...detected] };
}

/** The labels of the named raters, or by default of all people. */
export function byRaters(labels: Label[], raters?: string[]): Label[] {
  const known = unique(labels.map(({ rater }) => rater));
  const unknown = raters?.find((rater) => !known.includes(rater));
  if (unknown !== undefined) {
    throw new UserError(`"${unknown}" has labelled none of these. The raters are: ${known.join(", ") || "none yet"}.`);
  }
  return labels.filter(({ rater, by }) => (raters ? raters.includes(rater) : by === "person"));
}

/** For each item, the labels that count: the latest settlement, or else every rater's own. */
export function verdicts(labels: Label[]): Map<string, Label[]> {
  const byItem = Map.groupBy(labels, ({ item }) => item);
  for (const [item, own] of byItem) {
    const settlement = own.filter(({ settles }) => settles).sort((a, b) => Date.parse(b.at) - Date.parse(a.at))[0];
    if (settlement) byItem.set(item, [settlement]);
  }
  return byItem;
}

/** Items to which people gave different codes or root causes, and which nobody has settled. */
export function disputedItems(labels: Label[]): Set<string> {
  const codesOnly = (label: Label): Opinion => ({ ...label, rootCause: rootCauseOf(label), step: undefined, note: "" });
  const differ = ([first, ...rest]: Label[]): boolean =>
    rest.some((label) => !sameOpinion(codesOnly(first!), codesOnly(label)));
  const people = verdicts(byRaters(labels.filter(isDecided)));
  return new Set([...people].filter(([, own]) => differ(own)).map(([item]) => item));
}

/** Undefined when several modes were given, and none was singled out. */
export function rootCauseOf({ rootCause, modes }: Opinion): string | undefined {
  return rootCause ?? (modes.length > 1 ? undefined : (modes[0] ?? noCode));
}

/** Whether a label gives a code, itself or through one that was split from it. */
export function gives(codebook: Codebook, label: Opinion, code: string): boolean {
  return withParents([...codebook.modes, ...codebook.strategies], [...label.modes, ...label.strategies]).has(code);
}

/** The codebook's names, then any that labels hold and it lacks. */
export function codeNames(codebook: Codebook, labels: Label[], lists: CodeList[]): string[] {
  return lists.flatMap((list) =>
    unique([...codebook[list].map(({ name }) => name), ...labels.flatMap((label) => label[list])]),
  );
}

export interface Scope {
  /** The default is trajectories. */
  of?: "trajectories" | "edits";
  /** By name, and they may be models or "detectors". The default is all people. */
  raters?: string[];
}

export function listsOf({ of }: Scope): CodeList[] {
  return of === "edits" ? ["modes", "strategies"] : ["modes"];
}

/** Says who made labels, so that a model's are never taken for a person's. */
export function creditOf(labels: Label[]): string {
  const kinds = { person: "", model: " (model-labelled)", detector: " (rules)" };
  return unique(labels.map(({ rater, by }) => rater + kinds[by]))
    .sort()
    .join(", ");
}
