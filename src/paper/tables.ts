import { join } from "node:path";
import { UserError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { numberIn, placeOf, readTable } from "../trajectory/table.js";

type Reader<Value> = (row: JsonObject, column: string) => Value;

function refusal(row: JsonObject, column: string, wanted: string): UserError {
  return new UserError(`${placeOf(row)}: ${column} is "${row[column] ?? ""}". Give ${wanted}.`);
}

const words: Reader<string[]> = (row, column) =>
  String(row[column] ?? "")
    .toLowerCase()
    .match(/\S+/g) ?? [];

function name(row: JsonObject, column: string): string {
  const text = words(row, column).join(" ");
  if (!text) throw refusal(row, column, "a name");
  return text;
}

function oneOf<Choice extends string>(...choices: Choice[]): Reader<Choice> {
  return (row, column) => {
    const choice = choices.find((each) => each === name(row, column));
    if (!choice) throw refusal(row, column, choices.join(" or "));
    return choice;
  };
}

function between(least: number, most: number, wanted: string): Reader<number> {
  return (row, column) => {
    const value = numberIn(row, column);
    if (value === undefined || value < least || value > most) throw refusal(row, column, wanted);
    return value;
  };
}

const amount = between(0, Infinity, "a number, 0 or more");
const count = between(1, Infinity, "a number, 1 or more");
const share = between(0, 1, "a number from 0 to 1");

type Columns = Record<string, Reader<unknown>>;
type RowOf<Own extends Columns> = { [Column in keyof Own]: ReturnType<Own[Column]> };

/** The first `keys` columns name a row, and no two rows may share them. */
async function read<Own extends Columns>(path: string, keys: number, columns: Own): Promise<RowOf<Own>[]> {
  const rows = (await readTable(path, { required: Object.keys(columns) })).map((raw) => ({
    raw,
    cells: Object.entries(columns).map(([column, reader]) => [column, reader(raw, column)] as const),
  }));
  for (const [first, second] of Map.groupBy(rows, ({ cells }) => JSON.stringify(cells.slice(0, keys))).values()) {
    if (second) throw new UserError(`${placeOf(second.raw)} repeats ${placeOf(first!.raw)}. Remove one.`);
  }
  return rows.map(({ cells }) => Object.fromEntries(cells) as RowOf<Own>);
}

/** The study's five tables, under their own column names. docs/study.md describes them. */
export interface StudyTables {
  trials: {
    task: string;
    model: string;
    harness: "generic" | "adapted";
    trial: number;
    instances: number;
    score: number;
    latency_s: number;
    model_calls: number;
    input_tokens: number;
    cached_input_tokens: number;
    output_tokens: number;
    recorded_usd: number;
  }[];
  models: {
    model: string;
    size: "frontier" | "small";
    capability_index: number;
    input_usd_per_million: number;
    output_usd_per_million: number;
  }[];
  tasks: { task: string; trajectories: number; mean_tool_calls: number; diversity: number }[];
  searches: {
    task: string;
    templates: number | undefined;
    model: string;
    seed: number;
    validation_score: number;
    test_score: number;
  }[];
  adaptations: { task: string; model: string; failure_modes: string[]; strategies: string[] }[];
}

export async function readStudyTables(dir: string): Promise<StudyTables> {
  const models = await read(join(dir, "models.csv"), 1, {
    model: name,
    size: oneOf("frontier", "small"),
    capability_index: amount,
    input_usd_per_million: amount,
    output_usd_per_million: amount,
  });
  const tasks = await read(join(dir, "tasks.csv"), 1, {
    task: name,
    trajectories: count,
    mean_tool_calls: amount,
    diversity: share,
  });
  const [task, model] = [oneOf(...tasks.map((row) => row.task)), oneOf(...models.map((row) => row.model))];
  const trials = await read(join(dir, "trials.csv"), 4, {
    task,
    model,
    harness: oneOf("generic", "adapted"),
    trial: amount,
    instances: count,
    score: share,
    latency_s: amount,
    model_calls: amount,
    input_tokens: amount,
    cached_input_tokens: amount,
    output_tokens: amount,
    recorded_usd: amount,
  });
  const searches = await read(join(dir, "searches.csv"), 4, {
    task,
    templates: numberIn,
    model,
    seed: amount,
    validation_score: share,
    test_score: share,
  });
  const adaptations = await read(join(dir, "adaptations.csv"), 2, {
    task,
    model,
    failure_modes: words,
    strategies: words,
  });
  return { trials, models, tasks, searches, adaptations };
}
