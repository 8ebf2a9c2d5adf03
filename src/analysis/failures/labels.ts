import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { parseWith, UserError } from "../../base/errors.js";
import { readEditedFile } from "../../base/files.js";
import { contentHash, isObject, tryJson } from "../../base/json.js";
import type { Trajectory } from "../../trajectory/record.js";
import { lineageOf, readCodebook, underCodebook } from "./codebook.js";

/** One rater's whole opinion of one item. A later line about the same item replaces an earlier one. */
export interface Label {
  /** The `contentKey` of a trajectory, or the key of a harness edit. */
  item: string;
  /** What the item was called when it was labelled. It is there for readers of the file. */
  name?: string;
  rater: string;
  by: "person" | "model" | "detector";
  /** An ISO time. */
  at: string;
  /** Where it went wrong, counting from 1. */
  step?: number;
  modes: string[];
  /** One of `modes`. */
  rootCause?: string;
  /** For harness edits. */
  strategies: string[];
  note: string;
  /** The rater found that no code applies, which differs from not having decided. */
  noFault?: boolean;
  /** Given without sight of suggestions or other raters. */
  blind?: boolean;
  /** The agreed answer to a disagreement. It counts in prevalence, and never in agreement. */
  settles?: boolean;
}

/** A person's label as a proposer gets it. */
export interface TracedLabel extends Label {
  /** Its modes, with the names that they were renamed, merged or split from. Match a known mode against these. */
  lineage: string[];
}

export const labelsVersion = 1;

const labelSchema: z.ZodType<Label> = z.object({
  item: z.string().min(1),
  name: z.string().optional(),
  rater: z.string().min(1),
  by: z.enum(["person", "model", "detector"]),
  at: z.iso.datetime(),
  step: z.int().min(1).optional(),
  modes: z.array(z.string()).default([]),
  rootCause: z.string().optional(),
  strategies: z.array(z.string()).default([]),
  note: z.string().default(""),
  noFault: z.boolean().optional(),
  blind: z.boolean().optional(),
  settles: z.boolean().optional(),
});

/** Names a trajectory by what was said and done, so that its labels follow it to another path, id or format. */
export function contentKey({ steps }: Trajectory): string {
  return contentHash(
    steps.map(({ role, text, calls }) => [
      role,
      text,
      calls.map((call) => [call.name, call.arguments, call.result ?? ""]),
    ]),
  );
}

/** A file's latest line for each rater and item. */
export function readLabelFile(path: string): Map<string, Label> {
  const lines = readEditedFile(path).split("\n");
  const latest = new Map<string, Label>();
  for (const [index, line] of lines.entries()) {
    const value = tryJson(line);
    // A last line without its newline was cut short by a crash, and so was never acknowledged.
    if (!line.trim() || (value === undefined && index === lines.length - 1)) continue;
    const where = `${path}, line ${index + 1},`;
    if (!isObject(value)) throw new UserError(`${where} is not a JSON object. Mend or delete that line.`);
    if (Number(value.version) > labelsVersion)
      throw new UserError(`${where} is in a newer format. Update harness-lab.`);
    keepLatest(latest, parseWith(labelSchema, value, where));
  }
  return latest;
}

/** Labels in one slot replace each other. */
export function slotOf({ rater, by, item, settles }: Pick<Label, "rater" | "by" | "item" | "settles">): string {
  return `${by}\n${rater}\n${item}\n${Boolean(settles)}`;
}

/** Times decide, since a git merge may reorder lines. */
function keepLatest(latest: Map<string, Label>, label: Label, slot: string = slotOf(label)): void {
  const rival = latest.get(slot);
  if (!rival || Date.parse(label.at) >= Date.parse(rival.at)) latest.set(slot, label);
}

/** Joins files, since one rater's lines lie in several once a file has been copied or renamed. */
export function latestLabels(files: Map<string, Label>[], item?: string): Label[] {
  const latest = new Map<string, Label>();
  for (const file of files) {
    for (const [slot, label] of file) if (!item || label.item === item) keepLatest(latest, label, slot);
  }
  return [...latest.values()];
}

export function labelFiles(dir: string): string[] {
  const names = existsSync(dir) ? readdirSync(dir).sort() : [];
  return names.filter((name) => name.endsWith(".jsonl")).map((name) => join(dir, name));
}

/** Whether anything is left of a label, which undoing can empty. */
export function saysSomething({ modes, strategies, note, step, noFault }: Omit<Label, "at">): boolean {
  return Boolean(modes.length || strategies.length || note || step || noFault);
}

/**
 * Looks up people's current labels and notes for a trajectory, in the codebook's current names. Where a disagreement
 * was settled, the settlement comes first. Suggestions are left out, and a folder that does not exist has no labels.
 */
export function peopleLabels(dir: string): (trajectory: Trajectory) => TracedLabel[] {
  const codebook = readCodebook(dir);
  const current = underCodebook(codebook);
  const byItem = new Map<string, TracedLabel[]>();
  for (const label of latestLabels(labelFiles(dir).map(readLabelFile))) {
    if (label.by !== "person" || !saysSomething(label)) continue;
    const others = byItem.get(label.item) ?? [];
    const renamed = current(label);
    const traced = { ...renamed, lineage: lineageOf(codebook.modes, renamed.modes) };
    byItem.set(label.item, label.settles ? [traced, ...others] : [...others, traced]);
  }
  return (trajectory) => (byItem.size ? (byItem.get(contentKey(trajectory)) ?? []) : []);
}
