import { UserError } from "../base/errors.js";
import { isObject, type Json, type JsonObject } from "../base/json.js";
import { limits } from "../base/limits.js";
import { object, objects } from "./fields.js";
import { type Format, formats } from "./formats/all.js";
import type { Draft, EventFormat } from "./formats/format.js";
import { readSpans, type Span } from "./formats/spans.js";
import type { Entry } from "./json-file.js";

export class NotALog extends UserError {
  constructor(readonly path: string) {
    super(`${path} is in no known log format. See docs/logs.md, or convert it to ATIF or chat messages.`);
  }
}

/** Names the place in any fault that reading a record raises. */
export function placed(error: unknown, place: string): unknown {
  if (error instanceof RangeError) return new UserError(`${place} is nested too deeply. Flatten it.`, { cause: error });
  if (!(error instanceof UserError) || error.message.startsWith(place)) return error;
  return new UserError(`${place}: ${error.message}`, { cause: error });
}

/** Objects that only wrap a list: pages of an API, and the layers of OTLP and Jaeger. */
const envelopes = [
  "resourceSpans",
  "resource_spans",
  "batches",
  "scopeSpans",
  "scope_spans",
  "instrumentationLibrarySpans",
  "spans",
  "data",
  "traces",
  "trajectories",
  "results",
  "rows",
  "records",
];

/** These names are too common to take for an envelope, unless a format knows the list's events. */
const eventLists = ["events", "messages", "items"];
const isEvent = (value: JsonObject): boolean =>
  formats.some((format) => "readEvents" in format && format.matches(value));

/** A file is given up as no log once this many of its values are unknown and none is known. */
const patience = 1000;

/** Events that make up an episode only when all are in. */
interface Held {
  events: JsonObject[];
  line: number;
  format?: EventFormat;
  /** Where the first value stands that no format knows. */
  strayLine?: number;
}

interface Trace {
  spans: Span[];
  line: number;
  format: Format;
}

/** Finds the episodes among one file's JSON values, and hands each to `found` as soon as it is whole. */
export class Detector {
  private readonly loose: Held = { events: [], line: 1 };
  private readonly traces = new Map<string, Trace>();
  private last?: { keys: string[]; format: Format };
  private known = false;
  private unknown = 0;
  private looseCharacters = 0;
  private readonly ended = new Set<string>();
  /** Each trace's last line. Without these, every trace is held to the file's end. */
  traceEnds?: Map<string, number>;

  constructor(
    private readonly path: string,
    private readonly name: string,
    private readonly found: (draft: Draft, format: Format, line: number) => void,
  ) {}

  add({ value, line, text }: Entry): void {
    const held = this.loose.events.length;
    try {
      this.visit(value, line, this.loose, 0);
      if (this.loose.events.length > held) this.looseCharacters += text.length;
      if (this.looseCharacters > limits.documentBytes)
        throw new UserError(`One episode is over the limit of ${limits.documentBytes / 1e6} MB. Split it.`);
    } catch (error) {
      throw placed(error, `${this.path} line ${line}`);
    }
    if (!this.known && this.unknown > patience) throw new NotALog(this.path);
    if (this.ended.size) for (const id of this.ended) this.readTrace(id);
  }

  get holdsTraces(): boolean {
    return this.traces.size > 0;
  }

  finish(): void {
    for (const id of this.traces.keys()) this.readTrace(id);
    if (this.loose.format) this.read(this.loose);
    else if (this.loose.strayLine && !this.known) throw new NotALog(this.path);
    else if (this.loose.strayLine) {
      throw new UserError(
        `${this.path} line ${this.loose.strayLine} holds a record in no known format, among others that are episodes. Mend or remove it.`,
      );
    }
  }

  private visit(value: Json, line: number, held: Held, depth: number): void {
    if (depth > 8) this.stray(held, line);
    else if (Array.isArray(value)) this.visitList(value, line, held, depth);
    else if (!isObject(value)) {
      if (value !== null) this.stray(held, line);
    } else {
      const format = this.formatOf(value);
      if (format) this.known = true;
      if (!format) this.visitUnknown(value, line, held, depth);
      else if ("read" in format) this.emit(() => format.read(value, this.name), format, line);
      else if ("readSpan" in format) this.addSpan(format.readSpan(value), line, format);
      else {
        if (!held.format || formats.indexOf(format) < formats.indexOf(held.format)) held.format = format;
        held.events.push(value);
      }
    }
  }

  /** Trying every format would take as long as parsing a short line, and a file's records mostly have the same keys. */
  private formatOf(value: JsonObject): Format | undefined {
    const keys = Object.keys(value);
    const { last } = this;
    const alike = last?.keys.length === keys.length && last.keys.every((key, index) => key === keys[index]);
    if (alike && last.format.matches(value)) return last.format;
    const format = formats.find((candidate) => candidate.matches(value));
    // In a list of messages, one late message can tell a narrower format.
    this.last = format && !("readEvents" in format) ? { keys, format } : undefined;
    return format;
  }

  /** A list of events is an episode of its own. */
  private visitList(items: Json[], line: number, outer: Held, depth: number): void {
    const held: Held = { events: [], line };
    // Early OpenHands paired each action with its observation.
    const paired = Array.isArray(items[0]) && object(items[0][1]).observation !== undefined && items[0].length === 2;
    for (const item of paired ? items.flat() : items) this.visit(item, line, held, depth + 1);
    if (held.format) this.read(held);
    else outer.strayLine ??= held.strayLine;
  }

  private visitUnknown(value: JsonObject, line: number, held: Held, depth: number): void {
    const envelope =
      !held.format &&
      (envelopes.find((key) => objects(value[key]).length) ??
        eventLists.find((key) => objects(value[key]).some(isEvent)));
    if (envelope) this.visitList(objects(value[envelope]), line, held, depth);
    else {
      // Session logs have many kinds of line that only their own reader knows.
      held.events.push(value);
      const isHeader = Object.keys(value).every(
        (key) => key === "metadata" || key === "resource" || key === "scope" || envelopes.includes(key),
      );
      if (!isHeader) this.stray(held, line);
    }
  }

  private stray(held: Held, line: number): void {
    held.strayLine ??= line;
    this.unknown++;
  }

  private addSpan(span: Span, line: number, format: Format): void {
    const trace = this.traces.get(span.trace);
    if (trace) trace.spans.push(span);
    else this.traces.set(span.trace, { spans: [span], line, format });
    if (this.traceEnds?.get(span.trace) === line) this.ended.add(span.trace);
  }

  private readTrace(id: string): void {
    const { spans, format, line } = this.traces.get(id)!;
    this.traces.delete(id);
    this.ended.delete(id);
    this.emit(() => readSpans(spans), format, line);
  }

  private read({ events, format, line }: Held): void {
    this.emit(() => format!.readEvents(events, this.name), format!, line);
  }

  private emit(read: () => Draft | Draft[], format: Format, line: number): void {
    try {
      const drafts = read();
      if (Array.isArray(drafts)) for (const draft of drafts) this.found(draft, format, line);
      else this.found(drafts, format, line);
    } catch (error) {
      throw placed(error, `${this.path} line ${line}`);
    }
  }
}
