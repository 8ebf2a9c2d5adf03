import { isObject, type Json } from "../../base/json.js";
import { quote, type Sign, type Subject, words } from "./detector.js";

const namesAThing = /(^|_)(ids?|ID|email|sku|code)$|[a-z](Ids?|ID)$/;

/** The arguments that refer to something, and so have to be learned and cannot be worked out. */
function references(value: Json | undefined, key: string): [key: string, value: string][] {
  if (Array.isArray(value)) return value.flatMap((item) => references(item, key));
  if (isObject(value)) return Object.entries(value).flatMap(([name, item]) => references(item, name));
  const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
  // A `code` may be a program as well as a voucher.
  const plausible = key.endsWith("code") ? /^[\w-]{3,40}$/.test(text) : text.length >= 3 && text.length <= 80;
  return plausible && namesAThing.test(key) ? [[key, text]] : [];
}

export function ungroundedArguments({ trajectory }: Subject): Sign[] {
  const seen = new Set<string>();
  const unread = [JSON.stringify(trajectory.tools ?? [])];
  // Texts are split only when a word is wanted that has not turned up yet, and each only once.
  const wasSeen = (word: string): boolean => {
    while (!seen.has(word) && unread.length) for (const found of words(unread.pop()!)) seen.add(found);
    return seen.has(word);
  };
  const signs: Sign[] = [];
  for (const [index, { role, text, calls }] of trajectory.steps.entries()) {
    if (role !== "agent") unread.push(text);
    for (const call of role === "agent" ? calls : []) {
      const invented = references(call.arguments, "").find(([, value]) => !words(value).every(wasSeen));
      if (!invented) continue;
      const evidence = `${call.name} was given ${invented[0]} ${quote(invented[1])}, which no message or result holds`;
      signs.push({ step: index + 1, tool: call.name, evidence });
    }
    for (const { result } of calls) if (result) unread.push(result);
  }
  return signs;
}
