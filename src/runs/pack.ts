import { createReadStream, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { createGzip } from "node:zlib";
import { fileNames } from "./files.js";
import { readHeader } from "./header.js";
import { writeWhole } from "./lines.js";
import { lockFolder } from "./lock.js";

/** Gzips a run's journal, for sharing. It still opens, verifies and resumes, and a file unpacks when it next grows. */
export async function packRun(dir: string): Promise<void> {
  readHeader(dir);
  const unlock = await lockFolder(dir);
  try {
    for (const path of fileNames.map((name) => join(dir, `${name}.jsonl`)).filter(existsSync)) {
      writeWhole(`${path}.gz`, await buffer(createReadStream(path).compose(createGzip({ level: 9 }))));
      rmSync(path);
    }
  } finally {
    unlock();
  }
}
