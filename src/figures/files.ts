import { mkdir, writeFile } from "node:fs/promises";
import { dirname, extname } from "node:path";
import { UserError } from "../base/errors.js";

type Writers = Record<string, () => string | Uint8Array | Promise<string | Uint8Array>>;

/** Writes each path in the format of its extension. Nothing is written unless all of them can be made. */
export async function saveAs(paths: string[], writers: Writers): Promise<void> {
  const known = Object.keys(writers).join(", ");
  if (!paths.length) throw new UserError(`Saving needs a file name that ends in one of ${known}.`);
  const contents = await Promise.all(
    paths.map(async (path) => {
      const write = writers[extname(path).toLowerCase()];
      if (!write) throw new UserError(`Cannot save ${path}. End the name in one of ${known}.`);
      return write();
    }),
  );
  for (const [index, path] of paths.entries()) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, contents[index]!);
  }
}
