import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { parseWith } from "../../base/errors.js";
import { readEditedFile } from "../../base/files.js";
import { tryJson } from "../../base/json.js";
import { unique } from "../../base/lists.js";
import type { FailureMode, Strategy } from "../../base/terms.js";

export interface Code {
  name: string;
  description: string;
  /** Earlier names, and codes merged into this one. Label files keep those names, and are read through this list. */
  formerly?: string[];
  /** The code that this was split from, which its labels also count towards. */
  parent?: string;
}

export interface Codebook {
  modes: Code[];
  strategies: Code[];
}

const studyModes: Record<FailureMode, string> = {
  "tool-use": "Malformed calls, invented or wrong tools, wrong arguments",
  "instruction-following": "Dropped a stated constraint, drifted, or answered in the wrong format",
  knowledge: "Missed a fact or convention that nobody stated",
  "long-context": "Forgot, fetched again, stopped early or overflowed",
  planning: "Left out steps, did not recover, or went in circles",
};

const studyStrategies: Record<Strategy, string> = {
  "add-context": "Adds instructions, examples or knowledge",
  "manage-context": "Trims, summarises or retrieves what the model sees",
  "create-tools": "Moves work into a new tool",
  "manage-tools": "Filters, orders or rewords tools",
  hooks: "Checks or repairs in code",
  "sub-agents": "Hands part of the job to another agent",
};

function codesOf(descriptions: Record<string, string>): Code[] {
  return Object.entries(descriptions).map(([name, description]) => ({ name, description }));
}

const codes = z.array(
  z.object({
    name: z.string().trim().min(1),
    description: z.string().default(""),
    formerly: z.array(z.string()).optional(),
    parent: z.string().optional(),
  }),
);

const fileSchema = z.object({
  version: z.literal(1, "this harness-lab reads version 1, so update it").optional(),
  modes: codes,
  strategies: codes,
});

export function codebookPath(dir: string): string {
  return join(dir, "codebook.json");
}

/** The folder's codebook, or else the study's five modes and six strategies. */
export function readCodebook(dir: string): Codebook {
  const path = codebookPath(dir);
  if (!existsSync(path)) return { modes: codesOf(studyModes), strategies: codesOf(studyStrategies) };
  const { modes, strategies } = parseWith(fileSchema, tryJson(readEditedFile(path)), path);
  return { modes, strategies };
}

/** The names, and those of the codes that they were split from. */
export function withParents(codes: Code[], names: string[]): Set<string> {
  const all = new Set(names);
  for (const name of all) {
    const parent = codes.find((code) => code.name === name)?.parent;
    if (parent) all.add(parent);
  }
  return all;
}

/** Every name that these codes answer to: their own, their parents', and the former names of both. */
export function lineageOf(codes: Code[], names: string[]): string[] {
  const formerly = (name: string): string[] => codes.find((code) => code.name === name)?.formerly ?? [];
  return [...withParents(codes, names)].flatMap((name) => [name, ...formerly(name)]);
}

interface Coded {
  modes: string[];
  strategies: string[];
  rootCause?: string;
}

/** Puts a label in the codebook's current names. A name that the codebook lacks is kept. */
export function underCodebook(codebook: Codebook): <Value extends Coded>(label: Value) => Value {
  const all = [...codebook.modes, ...codebook.strategies];
  const renamed = new Map(all.flatMap(({ name, formerly = [] }) => formerly.map((old) => [old, name] as const)));
  const current = (name: string): string => renamed.get(name) ?? name;
  return (label) =>
    renamed.size
      ? {
          ...label,
          modes: unique(label.modes.map(current)),
          strategies: unique(label.strategies.map(current)),
          rootCause: label.rootCause && current(label.rootCause),
        }
      : label;
}
