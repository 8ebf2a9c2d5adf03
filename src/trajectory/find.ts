import { readdirSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { messageOf, UserError } from "../base/errors.js";

export interface Found {
  path: string;
  bytes: number;
  /** The user gave this very file, not a folder or a pattern. */
  named: boolean;
}

const clutter = /^(node_modules|\.git|\.venv|\.ipynb_checkpoints|__MACOSX|\._.*)$/;
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw new UserError(`${path} cannot be read (${messageOf(error)}). Check the path and its permissions.`);
  }
}

async function expand(pattern: string): Promise<string[]> {
  const path = pattern.replace(/^~(?=[\\/])/, homedir());
  if (statOf(path)) return [path];
  const { glob } = await import("tinyglobby");
  const matches = await glob(path.replaceAll(sep, "/"), {
    onlyFiles: false,
    expandDirectories: false,
    absolute: path === resolve(path),
  });
  return matches.sort(inOrder);
}

/** The files under paths, folders and globs, in a fixed order and each once. A pattern that starts with `!` leaves files out. */
export async function findFiles(patterns: readonly string[]): Promise<Found[]> {
  const found: Found[] = [];
  const seen = new Set<string>();
  const identity = (path: string, { dev, ino }: Stats): string =>
    Number.isSafeInteger(ino) && ino ? `${dev}:${ino}` : resolve(path);
  const visit = (path: string, named: boolean): void => {
    const stats = statOf(path);
    // A broken link is kept, so that reading it names it.
    if (!stats) return void found.push({ path, bytes: 0, named });
    if (seen.has(identity(path, stats))) return;
    seen.add(identity(path, stats));
    if (stats.isDirectory()) {
      for (const name of readdirSync(path).sort(inOrder)) if (!clutter.test(name)) visit(join(path, name), false);
    } else if (named || stats.isFile()) found.push({ path: join(path), bytes: stats.size, named });
  };

  for (const pattern of patterns.filter((pattern) => pattern.startsWith("!"))) {
    for (const path of await expand(pattern.slice(1))) seen.add(identity(path, statSync(path)));
  }
  for (const pattern of patterns.filter((pattern) => !pattern.startsWith("!"))) {
    const paths = pattern ? await expand(pattern) : [];
    if (!paths.length) throw new UserError(`Nothing is at "${pattern}". Give a log file, a folder or a glob.`);
    for (const path of paths) visit(path, path === pattern);
  }
  return found;
}
