import { statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The first of `names` that is a program on PATH. A name may also be an absolute path. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names
    .flatMap((name) => folders.map((folder) => resolve(folder, name)))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}
