import { lstat, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { z } from "zod";
import { messageOf, parseWith, UserError } from "../base/errors.js";
import { readEditedFile } from "../base/files.js";
import { limits } from "../base/limits.js";
import { present } from "../base/view.js";
import { kinds } from "./components/index.js";
import { type Harness, parseHarness } from "./harness.js";

const manifestName = "harness.json";
const version = 1;
const extensions = { text: "md", code: "js" } as const;

const manifestSchema = z.object({
  version: z.number().max(version, "it was saved by a newer harness-lab, so upgrade").default(version),
  components: z.array(z.looseObject({ kind: z.string(), name: z.string().optional() })),
});

/** A harness as its folder holds it: prose in .md, code in .js, and the rest in harness.json. */
export function harnessFiles(harness: Harness): Record<string, string> {
  const files: Record<string, string> = {};
  const components = parseHarness(harness).components.map(({ text, code, ...fields }) => {
    if (text !== undefined) files[`${fields.name}.${extensions.text}`] = `${text}\n`;
    if (code !== undefined) files[`${fields.name}.${extensions.code}`] = `${code}\n`;
    return fields;
  });
  return { [manifestName]: `${JSON.stringify({ version, components }, null, 2)}\n`, ...files };
}

/** Refuses a folder that holds anything else, which may be someone's edits. */
export async function saveHarness(harness: Harness, dir: string): Promise<void> {
  const files = harnessFiles(harness);
  await mkdir(dir, { recursive: true });
  for (const name of await readdir(dir)) {
    const held = Object.hasOwn(files, name) && (await readFile(join(dir, name), "utf8"));
    // A prefix is what a killed save leaves behind.
    if (held === false || !files[name]!.startsWith(held)) {
      throw new UserError(`${dir} already holds another ${name}. Save the harness to an empty folder.`);
    }
  }
  for (const [name, content] of Object.entries(files)) await writeFile(join(dir, name), content);
}

async function readPart(path: string): Promise<string> {
  const stats = await lstat(path).catch(() => undefined);
  // A link in someone else's harness could put any file of the user's into a prompt.
  if (!stats?.isFile()) throw new UserError(`The harness needs ${path} as a plain file. Add it, or check the path.`);
  if (stats.size > 8 * limits.harnessCharacters) throw new UserError(`${path} is too large for a harness. Shorten it.`);
  return readEditedFile(path);
}

/** Reads a harness folder, or its JSON file. Nothing in it is run. */
export async function loadHarness(path: string): Promise<Harness> {
  const file = path.toLowerCase().endsWith(".json") ? path : join(path, manifestName);
  const source = await readPart(file);
  let manifest: unknown;
  try {
    manifest = JSON.parse(source);
  } catch (error) {
    throw new UserError(`${file} is not JSON: ${messageOf(error)}.`);
  }
  const { components } = parseWith(manifestSchema, manifest, file);
  for (const component of components) {
    for (const [field, extension] of Object.entries(extensions)) {
      if (!kinds[component.kind]?.fields?.[field]) continue;
      component[field] ??= await readPart(
        join(dirname(file), basename(`${component.name ?? component.kind}.${extension}`)),
      );
    }
  }
  return parseHarness({ components }, file);
}

export interface HarnessDiff {
  added: string[];
  removed: string[];
  changed: string[];
  /** A unified diff, component by component. */
  patch: string;
}

function componentTexts(harness: Harness): Map<string, string> {
  return new Map(
    parseHarness(harness).components.map(({ name, text, code, ...fields }) => {
      const lines = Object.entries(fields).flatMap(([field, value]) =>
        Array.isArray(value) && value.some((item) => typeof item === "object")
          ? [`${field}:`, ...value.map((item) => `  ${JSON.stringify(item)}`)]
          : [`${field}: ${JSON.stringify(value)}`],
      );
      return [name, `${[...lines, text, code].filter(Boolean).join("\n")}\n`];
    }),
  );
}

export function diffHarness(before: Harness, after: Harness): HarnessDiff {
  const [old, next] = [componentTexts(before), componentTexts(after)];
  const removed = [...old.keys()].filter((name) => !next.has(name));
  const added = [...next.keys()].filter((name) => !old.has(name));
  const changed = [...next.keys()].filter((name) => old.has(name) && old.get(name) !== next.get(name));
  const patch = [...removed, ...changed, ...added]
    .map((name) =>
      createTwoFilesPatch(name, name, old.get(name) ?? "", next.get(name) ?? "", undefined, undefined, {
        headerOptions: FILE_HEADERS_ONLY,
      }),
    )
    .join("");
  return present({ added, removed, changed, patch }, () => [
    patch ? { code: patch.trimEnd(), language: "diff" } : { text: "The harnesses are the same." },
  ]);
}
