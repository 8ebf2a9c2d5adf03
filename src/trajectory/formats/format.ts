import type { JsonObject } from "../../base/json.js";
import type { Usage } from "../../base/terms.js";
import type { StopReason, Trajectory } from "../record.js";

/** What a format reads. The loader adds the id and the source, and sums the steps' usage where no total is stated. */
export interface Draft extends Omit<Trajectory, "id" | "usage"> {
  id?: string;
  usage?: Usage;
}

/** A format in which one JSON object holds one or more whole episodes. `name` is its file's, without the extension. */
export interface RecordFormat {
  name: string;
  matches(record: JsonObject): boolean;
  read(record: JsonObject, name: string): Draft | Draft[];
}

/** A format in which an episode is spread over the objects of a list or a file. One matching object claims them all. */
export interface EventFormat {
  name: string;
  matches(event: JsonObject): boolean;
  readEvents(events: JsonObject[], name: string): Draft | Draft[];
}

const stops: [RegExp, StopReason][] = [
  [/context.?(window|length|limit)|exit_context|overflow/i, "overflow"],
  [/max(imum)?.?(steps|turns|iter)|limit.?(s.?)?exceeded|exit_cost|(message|token|turn|cost) limit/i, "max-steps"],
  [/time.?out|timed out|(time|working) limit|execution_time/i, "timeout"],
  [/format|malformed/i, "malformed"],
  [/^(submitted|finished|completed|success|(user|agent)_stop)$/i, "finished"],
];

/** Sorts a writer's own word for why an episode ended, or its error message. */
export function stopOf(reason: string | undefined): StopReason | undefined {
  return reason ? (stops.find(([pattern]) => pattern.test(reason))?.[1] ?? "error") : undefined;
}
