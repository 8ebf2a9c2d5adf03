import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf, UserError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { limits } from "../base/limits.js";

export interface Entry {
  value: Json;
  /** Where the value starts, counting from 1. */
  line: number;
  text: string;
}

export class InvalidJson extends UserError {
  constructor(
    path: string,
    line: number,
    cause: unknown,
    /** Only the last line is at fault and no newline ends it, as when a writer is live or was killed. */
    readonly torn = false,
  ) {
    // The parser quotes the text around the fault, which may hold anything.
    const reason = messageOf(cause).replace(/(, (\.\.\.)?".*| (in JSON )?at position.*)/s, "");
    super(
      `${path} line ${line} is not valid JSON (${reason.replace(/\p{Cc}/gu, "?")}). Mend it, or save it again as UTF-8 JSON.`,
    );
  }
}

const newline = 10;
const sliceBytes = 2 ** 16;

function tooLarge(what: string): UserError {
  return new UserError(`${what} is over the limit of ${limits.documentBytes / 1e6} MB. Split it into JSON lines.`);
}

async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  const file = createReadStream(path, { highWaterMark: 2 ** 19 });
  const stream: Readable = /\.gz$/i.test(path) ? pipeline(file, createGunzip({ chunkSize: 2 ** 18 }), () => {}) : file;
  try {
    // What is parsed from a small slice dies young, which halves the time of short rows.
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      for (let start = 0; start < chunk.length; start += sliceBytes) yield chunk.subarray(start, start + sliceBytes);
    }
  } catch (error) {
    throw new UserError(`${path} cannot be read (${messageOf(error)}). Check the path and the file.`, { cause: error });
  }
}

/** A whole file, unzipped if its name ends in `.gz`. */
async function readBytes(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunksOf(path)) {
    size += chunk.length;
    if (size > limits.documentBytes) throw tooLarge(path);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

export async function readText(path: string): Promise<string> {
  const bytes = await readBytes(path);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new UserError(`${path} is not UTF-8 text. Save it again as UTF-8.`);
  }
}

export function countNewlines(text: string, from = 0, to = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n", from); at >= 0 && at < to; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Batches of lines. The last batch is the one line that no newline ends, which is often empty. */
async function* linesOf(path: string, encoding: "utf8" | "latin1"): AsyncGenerator<{ lines: string[]; last: boolean }> {
  let open: Buffer[] = [];
  let openSize = 0;
  let count = 0;
  for await (const chunk of chunksOf(path)) {
    const end = chunk.lastIndexOf(newline);
    const lines =
      end < 0
        ? []
        : Buffer.concat([...open, chunk.subarray(0, end)])
            .toString(encoding)
            .split("\n");
    const start = end + 1;
    if (start) [open, openSize] = [[], 0];
    open.push(chunk.subarray(start));
    openSize += chunk.length - start;
    count += lines.length;
    if (openSize > limits.documentBytes) throw tooLarge(`${path} line ${count + 1}`);
    yield { lines, last: false };
  }
  yield { lines: [Buffer.concat(open).toString(encoding)], last: true };
}

/** The last line that names each trace, found without parsing. A false match only keeps a trace in memory longer. */
export async function findTraceEnds(path: string): Promise<Map<string, number>> {
  const ends = new Map<string, number>();
  const named = /"trace(?:Id|_id|ID)" ?: ?(?:"([^"]*)"|(\d+))/g;
  let line = 0;
  for await (const { lines } of linesOf(path, "latin1")) {
    for (const text of lines) {
      line++;
      for (let found = named.exec(text); found; found = named.exec(text)) {
        const id = found[1] ?? String(Number(found[2]));
        // A key cut from its line would keep the whole line alive, so a new one is copied.
        ends.set(ends.has(id) ? id : Buffer.from(id).toString(), line);
      }
    }
  }
  return ends;
}

/** Python writes NaN and Infinity where JSON has only null. */
export function parseJson(text: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!/NaN|Infinity/.test(text)) throw error;
    let quoted = false;
    const mended = text.replace(/\\.|"|-?Infinity|NaN/g, (token) => {
      if (token === '"') quoted = !quoted;
      return quoted || token === '"' || token[0] === "\\" ? token : "null";
    });
    return JSON.parse(mended);
  }
}

/** V8 gives a fault's position, or the ten characters on each side of it, or neither when the text ends early. */
function faultPosition(text: string, error: unknown): number {
  const message = messageOf(error);
  const position = /at position (\d+)/.exec(message)?.[1];
  if (position) return Number(position);
  const [, cut, excerpt] = /, (\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message) ?? [];
  return excerpt === undefined ? text.length : text.indexOf(excerpt) + (cut ? 10 : 0);
}

/** One indented document, or several in a row as `jq` and console exporters print them. */
function parseDocuments(path: string, whole: string): Entry[] {
  try {
    return [{ value: parseJson(whole), line: 1, text: whole }];
  } catch {
    let next = 1;
    return whole.split(/(?<=\n[}\]]\r?\n)(?=[{[])/).map((text) => {
      const line = next;
      next += countNewlines(text);
      try {
        return { value: parseJson(text), line, text };
      } catch (error) {
        throw new InvalidJson(path, line + countNewlines(text.trimEnd(), 0, faultPosition(text, error)), error);
      }
    });
  }
}

/** A file's JSON values, in batches. JSON lines are streamed, whatever the file is called. `onInvalid` takes faulty lines in place of a throw. */
export async function* readJson(path: string, onInvalid?: (fault: InvalidJson) => void): AsyncGenerator<Entry[]> {
  let line = 0;
  let streaming = false;
  for await (const { lines, last } of linesOf(path, "utf8")) {
    const entries: Entry[] = [];
    for (const raw of lines) {
      line++;
      // This also drops a byte-order mark, which files joined end to end have on any line.
      const text = raw.trim();
      if (!text) continue;
      try {
        entries.push({ value: parseJson(text), line, text });
        streaming = true;
      } catch (error) {
        if ((streaming || last) && onInvalid) {
          onInvalid(new InvalidJson(path, line, error, last));
          continue;
        }
        if (entries.length) yield entries;
        if (streaming || last) throw new InvalidJson(path, line, error, last);
        yield parseDocuments(path, await readText(path));
        return;
      }
    }
    if (entries.length) yield entries;
  }
}
