import type { JsonObject } from "../../base/json.js";
import type { Usage } from "../../base/terms.js";
import { label } from "../fields.js";
import { type SplitName, type Step, splitNames } from "../record.js";
import { foldedName, numberIn } from "../table.js";
import type { Draft } from "./format.js";

/** The names that people give to what describes an episode. Of two that are both present, the earlier wins. */
export const columns = {
  score: ["score", "reward", "resolved", "success", "passed", "correct", "utility"],
  instance: ["instance", "instance_id", "task_id", "example_id", "sample_id", "question_id", "problem_id"],
  trial: ["trial", "epoch", "rollout", "attempt"],
  task: ["task", "task_name", "suite_name", "benchmark"],
  model: ["model", "model_name", "model_id", "model_name_or_path"],
  harness: ["harness"],
  split: ["split"],
  feedback: ["feedback"],
  seconds: ["seconds", "duration_seconds", "latency_sec"],
  inputTokens: ["inputTokens", "prompt_tokens"],
  cachedInputTokens: ["cachedInputTokens", "cached_tokens"],
  outputTokens: ["outputTokens", "completion_tokens"],
  costUsd: ["costUsd", "cost"],
} as const;

type Column = keyof typeof columns;

const meanings = new Map(
  Object.entries(columns).flatMap(([column, names]) =>
    names.map((name, rank) => [foldedName(name), { column: column as Column, rank }] as const),
  ),
);

/** Every record of a file has the same few keys, so each is folded once. */
const known = new Map<string, { column: Column; rank: number } | null>();

function meaningOf(key: string): { column: Column; rank: number } | null {
  let meaning = known.get(key);
  if (meaning === undefined) {
    meaning = meanings.get(foldedName(key)) ?? null;
    if (known.size < 10_000) known.set(key, meaning);
  }
  return meaning;
}

const longestMeta = 200;

/** An episode with the score, instance, model and so on that stand beside its steps. Other short fields go to `meta`. */
export function described(record: JsonObject, steps: Step[]): Draft {
  const draft: Draft = { steps };
  for (const key in record) {
    const value = record[key];
    if (typeof value === "object" || value === undefined) continue;
    const meaning = meaningOf(key);
    if (meaning && !(meaning.rank && isOutranked(record, meaning)) && take(draft, meaning.column, record, key))
      continue;
    if (typeof value === "string" && value.length > longestMeta) continue;
    draft.meta ??= {};
    draft.meta[key] = value;
  }
  return draft;
}

function isOutranked(record: JsonObject, { column, rank }: { column: Column; rank: number }): boolean {
  for (const key in record) {
    const other = meaningOf(key);
    if (other?.column === column && other.rank < rank && typeof record[key] !== "object") return true;
  }
  return false;
}

function take(draft: Draft, column: Column, record: JsonObject, key: string): boolean {
  const value = record[key];
  switch (column) {
    case "instance":
    case "task":
    case "model":
    case "harness":
    case "feedback":
      draft[column] = label(value)?.trim() || undefined;
      return true;
    case "split":
      if (splitNames.includes(value as SplitName)) draft.split = value as SplitName;
      return draft.split !== undefined;
    case "trial":
      if (typeof value === "number" || /^\s*\d+\s*$/.test(String(value))) draft.trial = Number(value);
      return draft.trial !== undefined;
    case "score":
    case "seconds":
      draft[column] = numberIn(record, key);
      return true;
    default:
      draft.usage ??= {};
      draft.usage[column satisfies keyof Usage] = numberIn(record, key);
      return true;
  }
}
