import type { Step } from "../trajectory/record.js";
import { type Item, isEdit } from "./items.js";

/** Says whether a text holds what was searched for. */
export type Search = (text: string | undefined) => boolean;

/** Literal, in any letter case. Undefined when nothing was typed. */
export function searchFor(typed = ""): Search | undefined {
  if (!typed.trim()) return undefined;
  const pattern = new RegExp(RegExp.escape(typed.trim()), "i");
  return (text) => text !== undefined && pattern.test(text);
}

export function stepMentions({ text, reasoning, calls }: Step, has: Search): boolean {
  return (
    has(text) ||
    has(reasoning) ||
    calls.some((call) => has(call.name) || has(call.result) || has(JSON.stringify(call.arguments)))
  );
}

export function mentions(item: Item, has: Search): boolean {
  if (isEdit(item)) return [item.name, item.edit.reason, item.edit.diff].some(has);
  return (
    item.copies.some(({ id, instance, feedback }) => [id, instance, feedback].some(has)) ||
    item.trajectory.steps.some((step) => stepMentions(step, has))
  );
}
