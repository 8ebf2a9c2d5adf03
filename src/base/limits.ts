import { UserError } from "./errors.js";

/** Input past these sizes is refused. docs/limits.md lists them for users. */
export const limits = {
  /** One JSON document, or one line of a JSONL file. JSONL files are streamed and may be any size. */
  documentBytes: 400_000_000,
  nesting: 200,
  steps: 100_000,
  toolResultCharacters: 4_000_000,
  harnessCharacters: 1_000_000,
  harnessComponents: 200,
} as const;

/** Refuses data nested deeply enough to overflow the stack of whatever walks it next. */
export function checkNesting(value: unknown, what: string, depth = 0): void {
  if (typeof value !== "object" || value === null) return;
  if (depth >= limits.nesting) throw new UserError(`${what} is nested over ${limits.nesting} levels deep. Flatten it.`);
  for (const child of Object.values(value)) checkNesting(child, what, depth + 1);
}
