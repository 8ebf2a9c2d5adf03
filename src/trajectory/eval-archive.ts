import { buffer } from "node:stream/consumers";
import { inflateRawSync, zstdDecompressSync } from "node:zlib";
import yauzl from "yauzl";
import { messageOf, UserError } from "../base/errors.js";
import { limits } from "../base/limits.js";
import { object } from "./fields.js";
import { sampleOrder } from "./formats/inspect.js";
import { type Entry, parseJson } from "./json-file.js";

const [stored, zstd] = [0, 93];

async function textIn(archive: yauzl.ZipFile, entry: yauzl.Entry): Promise<string> {
  const { compressionMethod: method, uncompressedSize: size } = entry;
  if (size > limits.documentBytes) throw new Error(`it is over the limit of ${limits.documentBytes / 1e6} MB`);
  const packed = await buffer(await archive.openReadStreamPromise(entry, { decodeFileData: false }));
  if (method === stored) return packed.toString();
  return (method === zstd ? zstdDecompressSync : inflateRawSync)(packed, { maxOutputLength: size || 1 }).toString();
}

/** Inspect's `.eval` is a zip archive. Each sample is given as a log of its own, so that only one is in memory. */
export async function* readEvalArchive(path: string): AsyncGenerator<Entry[]> {
  let archive: yauzl.ZipFile | undefined;
  let place = path;
  try {
    archive = await yauzl.openPromise(path, { autoClose: false });
    // A sample that was tried again is appended under the same name.
    const entries = new Map<string, yauzl.Entry>();
    for await (const entry of archive.eachEntry()) entries.set(entry.fileName, entry);
    // A run that has not ended has no header yet.
    const header = entries.get("header.json") ?? entries.get("_journal/start.json");
    if (!header) throw new Error("it has no header.json");
    const text = await textIn(archive, header);
    const spec = object(parseJson(text)).eval;
    yield [{ value: { eval: spec }, line: 1, text }];

    const epochFirst = (name: string): string => name.replace(/^samples\/(.*)_epoch_(\d+)\.json$/, "$2 $1");
    const names = [...entries.keys()].filter((name) => /^samples\/.*\.json$/.test(name));
    for (const name of names.sort((a, b) => sampleOrder(epochFirst(a), epochFirst(b)))) {
      place = `${name} in ${path}`;
      const text = await textIn(archive, entries.get(name)!);
      yield [{ value: { eval: spec, samples: [parseJson(text)] }, line: 1, text }];
    }
  } catch (error) {
    throw new UserError(
      `${place} cannot be read as an Inspect log (${messageOf(error)}). Copy it again, or convert it to JSON.`,
      { cause: error },
    );
  } finally {
    archive?.close();
  }
}
