import type { Label } from "../analysis/failures/labels.js";
import { unique } from "../base/lists.js";
import { callsOf, inputOf } from "../trajectory/record.js";
import { type Item, isEdit, isFailure, isGuess, isTrajectory, titleOf } from "./items.js";
import { codesText, isDecided } from "./opinion.js";
import type { QueueQuery, QueueRow } from "./protocol.js";
import { type Collection, disputedItems } from "./ratings.js";
import { mentions, searchFor } from "./search.js";

const shown: Record<QueueQuery["show"], (item: Item) => boolean> = {
  failed: isFailure,
  passed: (item) => isTrajectory(item) && !isFailure(item),
  all: isTrajectory,
  edits: isEdit,
};

/** Failures are alike when the same detectors fire on the same tools, and then when the same tools are called. */
function signature(item: Item): string {
  if (isEdit(item)) return item.edit.reason;
  const signs = item.findings.map(({ detector, tool = "" }) => `${detector} ${tool}`);
  return `${signs.join()}\n${unique(callsOf(item.trajectory).map(({ name }) => name)).join()}`;
}

function strata(items: Item[]): Item[][] {
  return [...Map.groupBy(items, ({ stratum }) => stratum).values()].sort((a, b) => b.length - a.length);
}

function sortedBy<Entry>(entries: Entry[], rank: (entry: Entry, index: number) => string | number): Entry[] {
  const ranked = entries.map((entry, index) => ({ entry, rank: rank(entry, index) }));
  return ranked.sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank)).map(({ entry }) => entry);
}

/** Items come in random order. The first two orders keep it within each stratum, which prevalence relies on. */
const orders: Record<QueueQuery["order"], (items: Item[]) => Item[]> = {
  random: (items) => items,
  stratified: (items) => {
    const places = strata(items).flatMap((stratum) => stratum.map((item, round) => ({ item, round })));
    return sortedBy(places, ({ round }) => round).map(({ item }) => item);
  },
  cluster: (items) => strata(items).flatMap((stratum) => sortedBy(stratum, signature)),
};

function hintOf(item: Item, blind: boolean): string {
  if (isEdit(item)) return `${item.edit.outcome}: ${item.edit.reason.slice(0, 48)}`;
  const fired = blind ? [] : item.findings.filter((finding) => !isGuess(finding));
  return unique(fired.map(({ detector }) => detector)).join(", ") || inputOf(item.trajectory).slice(0, 48);
}

export function queueOf({ items, store }: Collection, query: QueueQuery, rater: string, blind: boolean): QueueRow[] {
  const labels = store.labels();
  const mine = labels.filter((label) => label.by === "person" && label.rater === rater && !label.settles);
  const own = new Map<string, Label>(query.status === "disputed" ? [] : mine.map((label) => [label.item, label]));
  const disputed = query.status === "disputed" ? disputedItems(labels) : undefined;
  const search = searchFor(query.search);

  const isDone = ({ key }: Item): boolean => own.has(key) && isDecided(own.get(key)!);
  const matches = (item: Item): boolean => {
    const { modes = [], strategies = [], note = "" } = own.get(item.key) ?? {};
    return (
      (disputed?.has(item.key) ?? (query.status === "any" || isDone(item) === (query.status === "done"))) &&
      (!query.code || modes.includes(query.code) || strategies.includes(query.code)) &&
      (!query.detector || item.findings.some(({ detector }) => detector === query.detector)) &&
      (!search || search(note) || mentions(item, search))
    );
  };
  const inGroup = (item: Item): boolean => !query.group || isEdit(item) || item.groups.includes(query.group);
  return orders[query.order](items.filter(shown[query.show]).filter(inGroup))
    .filter(matches)
    .map((item) => ({
      key: item.key,
      name: titleOf(item),
      done: isDone(item),
      hint: isDone(item) ? codesText(own.get(item.key)!) : hintOf(item, blind),
    }));
}
