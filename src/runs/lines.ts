import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { gunzipSync } from "node:zlib";
import { messageOf, UserError } from "../base/errors.js";
import { replaceFile } from "../base/files.js";
import { isObject, tryJson } from "../base/json.js";

/** Where a line lies in its file. `bytes` counts the line break. */
export interface Place {
  at: number;
  bytes: number;
}

/** An append-only list of records. */
export interface Log<Entry> {
  append(entry: Entry): Place;
  /** A fresh copy. */
  read(place: Place): Entry;
}

export function memoryLog<Entry>(): Log<Entry> {
  const lines: string[] = [];
  return {
    append: (entry) => ({ at: lines.push(JSON.stringify(entry)) - 1, bytes: 1 }),
    read: ({ at }) => JSON.parse(lines[at]!),
  };
}

const chunkBytes = 1 << 20;

export function cannotWrite(path: string, cause: unknown): UserError {
  const remedy =
    "Free some space or mend the folder's permissions, then run this again: all that was recorded is kept.";
  return new UserError(`Cannot write ${path} (${messageOf(cause)}). ${remedy}`, { cause });
}

/** Writes a file of a locked run whole or not at all. */
export function writeWhole(path: string, content: string | Buffer): void {
  try {
    replaceFile(path, content, ".new");
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/**
 * A JSONL file. A line counts once its line break is written, so readers ignore a torn tail and a writer drops it.
 * An absent file is empty, and `path.gz` stands in for `path` until a line is added.
 */
export class LineFile<Entry> implements Log<Entry> {
  /** Where the last whole line ends. */
  size: number;
  private descriptor?: number;
  private unpacked: Buffer = Buffer.alloc(0);

  constructor(
    private readonly path: string,
    private readonly mode: "read" | "write",
    private readonly fits: (entry: Entry) => boolean,
  ) {
    if (existsSync(path)) this.open();
    else if (existsSync(`${path}.gz`)) this.unpacked = unpack(`${path}.gz`);
    this.size = this.lineStart(this.descriptor === undefined ? this.unpacked.length : fstatSync(this.descriptor).size);
    this.cut(this.size);
  }

  append(entry: Entry): Place {
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    if (this.descriptor === undefined) this.create();
    // The lock does not reach other machines that mount the folder.
    if (fstatSync(this.descriptor!).size !== this.size) {
      throw new UserError(`Another program is writing to ${this.path}. Stop it, then run this again.`);
    }
    try {
      writeFileSync(this.descriptor!, line);
    } catch (error) {
      this.cut(this.size);
      throw cannotWrite(this.path, error);
    }
    this.size += line.length;
    return { at: this.size - line.length, bytes: line.length };
  }

  read({ at, bytes }: Place): Entry {
    return this.parse(this.slice(at, bytes).toString(), at);
  }

  last(): Entry | undefined {
    for (let end = this.size; end > 0; end = this.lineStart(end - 1)) {
      for (const [entry] of this.entries(this.lineStart(end - 1))) return entry;
    }
    return undefined;
  }

  *entries(from = 0): Generator<[Entry, Place]> {
    for (let at = from, length = chunkBytes; at < this.size;) {
      const chunk = this.slice(at, Math.min(length, this.size - at));
      let start = 0;
      for (let end = chunk.indexOf(10); end >= 0; start = end + 1, end = chunk.indexOf(10, start)) {
        const text = chunk.toString("utf8", start, end);
        if (text.trim()) yield [this.parse(text, at + start), { at: at + start, bytes: end + 1 - start }];
      }
      if (!start && chunk.length < length) return;
      if (!start) length *= 2;
      at += start;
    }
  }

  /** Drops all that follows. A reader only looks away. */
  cut(size: number): void {
    this.size = size;
    if (this.mode === "write" && this.descriptor !== undefined) ftruncateSync(this.descriptor, size);
  }

  close(): void {
    if (this.descriptor !== undefined) {
      if (this.mode === "write") fsyncSync(this.descriptor);
      closeSync(this.descriptor);
    }
    // Later use must fail, and not reach whichever file gets this number next.
    this.descriptor = -1;
  }

  private open(): void {
    try {
      this.descriptor = openSync(this.path, this.mode === "write" ? "a+" : "r");
    } catch (error) {
      throw this.mode === "write" ? cannotWrite(this.path, error) : error;
    }
  }

  private create(): void {
    if (this.size) writeWhole(this.path, this.unpacked.subarray(0, this.size));
    this.open();
    this.unpacked = Buffer.alloc(0);
    rmSync(`${this.path}.gz`, { force: true });
  }

  private slice(at: number, bytes: number): Buffer {
    if (this.descriptor === undefined) return this.unpacked.subarray(at, at + bytes);
    const buffer = Buffer.allocUnsafe(bytes);
    return buffer.subarray(0, readSync(this.descriptor, buffer, 0, bytes, at));
  }

  /** Just past the last line break before `end`. */
  private lineStart(end: number): number {
    for (let to = end; to > 0; to -= chunkBytes) {
      const from = Math.max(0, to - chunkBytes);
      const found = this.slice(from, to - from).lastIndexOf(10);
      if (found >= 0) return from + found + 1;
    }
    return 0;
  }

  private parse(text: string, at: number): Entry {
    const entry = tryJson(text);
    if (isObject(entry) && this.fits(entry as Entry)) return entry as Entry;
    throw new UserError(`${this.path} has a damaged line at byte ${at}. Restore the file, or delete that line.`);
  }
}

function unpack(path: string): Buffer {
  try {
    return gunzipSync(readFileSync(path));
  } catch (cause) {
    throw new UserError(`Cannot unpack ${path} (${messageOf(cause)}). Restore the file.`, { cause });
  }
}
