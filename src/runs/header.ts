import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import { z } from "zod";
import { parseWith, UserError } from "../base/errors.js";
import { canonical, isObject, type Json, type JsonObject, tryJson } from "../base/json.js";
import { unique } from "../base/lists.js";
import { clip } from "../base/render.js";
import { writeWhole } from "./lines.js";

export const formatVersion = 1;

/** What a run folder was made for. */
export interface Header {
  kind: string;
  settings: JsonObject;
}

const headerSchema = z.object({ harnessLab: z.number(), kind: z.string(), settings: z.custom<JsonObject>(isObject) });

export function readHeader(dir: string): Header {
  const path = join(dir, "run.json");
  if (!existsSync(path)) throw new UserError(`${dir} is not a run: it has no run.json. Give a run's own folder.`);
  const stored = tryJson(readFileSync(path, "utf8"));
  if (isObject(stored) && Number(stored.harnessLab) > formatVersion) {
    throw new UserError(`${dir} is in run format ${stored.harnessLab}, newer than this program. Update harness-lab.`);
  }
  const { kind, settings } = parseWith(headerSchema, stored, path);
  return { kind, settings };
}

/** The runs of one kind at or under `root`, by their paths from it. */
export async function runsIn(root: string, kind: string): Promise<string[]> {
  const headers = existsSync(join(root, "run.json"))
    ? ["run.json"]
    : await glob("**/run.json", { cwd: root, ignore: "**/node_modules" });
  return headers
    .map(dirname)
    .sort()
    .filter((name) => readHeader(join(root, name)).kind === kind);
}

/** The first place where two values differ, in words. */
export function difference(there: Json | undefined, here: Json | undefined, path: string[] = []): string | undefined {
  if (canonical(there) === canonical(here)) return undefined;
  if (there && here && typeof there === "object" && typeof here === "object") {
    for (const key of unique([...Object.keys(there), ...Object.keys(here)])) {
      const found = difference((there as JsonObject)[key], (here as JsonObject)[key], [...path, key]);
      if (found) return found;
    }
  }
  const shown = (value: Json | undefined): string => (value === undefined ? "not set" : clip(canonical(value), 60));
  return `${path.join(".")} was ${shown(there)} and is now ${shown(here)}`;
}

/** Starts a run in an empty folder, or checks that the folder holds this same run. */
export function claimFolder(dir: string, { kind, settings }: Header): void {
  const names = readdirSync(dir).filter((name) => name !== "run.json.new" && !name.startsWith("."));
  if (names.includes("run.json")) {
    const stored = readHeader(dir);
    const change = difference(stored.kind, kind, ["its kind"]) ?? difference(stored.settings, settings);
    if (change) throw new UserError(`${dir} holds another run: ${change}. Change that back, or choose a new folder.`);
    return;
  }
  if (names.length) throw new UserError(`${dir} is not empty and is not a run. Choose a new or empty folder.`);
  writeWhole(join(dir, "run.json"), `${JSON.stringify({ harnessLab: formatVersion, kind, settings }, null, 2)}\n`);
}
