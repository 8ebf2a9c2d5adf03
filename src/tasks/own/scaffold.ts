import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UserError } from "../../base/errors.js";

const starter = new URL("../../../examples/returns.ts", import.meta.url);

/** Writes a small task that runs as it is, to a .ts file or into a folder. Gives its path. */
export async function scaffoldTask(place: string): Promise<string> {
  if (/\.[cm]?js$/i.test(place)) throw new UserError(`The starter task is TypeScript. Give a .ts name, not ${place}.`);
  const path = /\.m?ts$/i.test(place) ? place : join(place, "task.ts");
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, await readFile(starter), { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EEXIST" ? new UserError(`${path} already exists. Give another name.`) : error;
  });
  return path;
}
