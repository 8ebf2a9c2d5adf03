import type { Instance } from "../../agent/task.js";
import { UserError } from "../../base/errors.js";
import { contentHash, type Json } from "../../base/json.js";
import type { SplitName } from "../../trajectory/record.js";

/** One case of a user's task. The agent sees only `input`. Any other fields are for the tools and the grader. */
export interface Row {
  input: string;
  /** The right answer, or a list of right answers. */
  expected?: Json;
  id?: string | number;
  /** train, validation or test. Without one, a seeded split decides. */
  split?: string;
}

const splitWords: [RegExp, SplitName][] = [
  [/^train(ing)?$/i, "train"],
  [/^(val|valid|validation|dev|development)$/i, "validation"],
  [/^(test|testing|held.?out|holdout)$/i, "test"],
];

export function splitNamed(word: string): SplitName | undefined {
  return splitWords.find(([pattern]) => pattern.test(word.trim()))?.[1];
}

/** Rows without an id are named by their input, so that reordering a file renames nothing. */
export function instancesOf<Given extends Row>(rows: readonly Given[]): Instance<Given>[] {
  if (!Array.isArray(rows) || !rows.length)
    throw new UserError("The task has no instances. Give a list of one or more.");
  const uses = new Map<string, number>();
  return rows.map((row: Given, at) => {
    if (typeof row?.input !== "string" || !row.input.trim())
      throw new UserError(`Instance ${at + 1} has no input. Give each one its request as text.`);
    const split = row.split ? splitNamed(row.split) : undefined;
    if (row.split && !split)
      throw new UserError(`Instance ${at + 1} has the split "${row.split}". Use train, validation or test.`);
    const name = String(row.id ?? contentHash(row.input).slice(0, 10));
    const count = (uses.get(name) ?? 0) + 1;
    uses.set(name, count);
    if (count > 1 && row.id !== undefined)
      throw new UserError(`Two instances have the id "${name}". Give each its own, or none.`);
    return { id: count > 1 ? `${name}-${count}` : name, input: row.input, data: row, ...(split && { split }) };
  });
}
