import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readCodebook, underCodebook } from "../analysis/failures/codebook.js";
import {
  type Label,
  labelFiles,
  labelsVersion,
  latestLabels,
  readLabelFile,
  saysSomething,
  slotOf,
} from "../analysis/failures/labels.js";
import { tryJson } from "../base/json.js";
import { maxBy } from "../base/lists.js";

export type NewLabel = Omit<Label, "at">;

/** A folder of label files. It notices what other processes, or git, write there. */
export interface Store {
  dir: string;
  /** The current labels of people and of models, for one item or all, in the codebook's current names. */
  labels(item?: string): Label[];
  /** A rater's current label, even one that was emptied. */
  find(slot: Pick<Label, "rater" | "by" | "item" | "settles">): Label | undefined;
  /** Returns once the labels are on disk. */
  append(labels: NewLabel[]): void;
}

export function fileNameOf(rater: string): string {
  return rater
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .slice(0, 60);
}

/** Drops the half line that a crash left, or ends a whole one that an editor left open. */
function mendEnding(path: string): void {
  const bytes = readFileSync(path);
  const end = bytes.lastIndexOf("\n") + 1;
  if (end === bytes.length) return;
  if (tryJson(new TextDecoder().decode(bytes.subarray(end))) === undefined) truncateSync(path, end);
  else appendFileSync(path, "\n");
}

export function openStore(dir: string): Store {
  const suggestions = join(dir, "suggestions");
  const pathOf = ({ rater, by }: Pick<Label, "rater" | "by">): string =>
    join(by === "person" ? dir : suggestions, `${fileNameOf(rater)}.jsonl`);

  const cache = new Map<string, { size: number; mtimeMs: number; latest: Map<string, Label> }>();
  function read(path: string): Map<string, Label> {
    const { size, mtimeMs } = statSync(path);
    const known = cache.get(path);
    if (known?.size === size && known.mtimeMs === mtimeMs) return known.latest;
    const latest = readLabelFile(path);
    cache.set(path, { size, mtimeMs, latest });
    return latest;
  }

  function create(path: string): void {
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, "");
    const attributes = join(dir, ".gitattributes");
    if (!existsSync(attributes)) writeFileSync(attributes, "*.jsonl merge=union\n");
  }

  function appendTo(path: string, labels: NewLabel[]): void {
    if (existsSync(path)) mendEnding(path);
    else create(path);
    const latest = read(path);
    const stamped = labels.map((label): Label => {
      // A label must outdate the one that it replaces, even when that came from a machine whose clock runs ahead.
      const earlier = latest.get(slotOf(label));
      return { ...label, at: new Date(Math.max(Date.now(), earlier ? Date.parse(earlier.at) + 1 : 0)).toISOString() };
    });
    const text = stamped.map((label) => `${JSON.stringify({ version: labelsVersion, ...label })}\n`).join("");
    appendFileSync(path, text, { flush: true });
    const { size, mtimeMs } = statSync(path);
    if (size !== cache.get(path)!.size + Buffer.byteLength(text)) return;
    for (const label of stamped) latest.set(slotOf(label), label);
    cache.set(path, { size, mtimeMs, latest });
  }

  const files = (): Map<string, Label>[] => [...labelFiles(dir), ...labelFiles(suggestions)].map(read);
  return {
    dir,
    labels: (item) =>
      latestLabels(files(), item)
        .filter(saysSomething)
        .map(underCodebook(readCodebook(dir))),
    find(slot) {
      const label = maxBy(
        files().flatMap((file) => file.get(slotOf(slot)) ?? []),
        ({ at }) => Date.parse(at),
      );
      return label && underCodebook(readCodebook(dir))(label);
    },
    append(labels) {
      for (const [path, own] of Map.groupBy(labels, pathOf)) appendTo(path, own);
    },
  };
}
