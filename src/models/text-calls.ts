import { argumentsOf, isObject, type Json, type JsonObject, tryJson } from "../base/json.js";
import type { Call } from "../base/terms.js";

type Unnumbered = Omit<Call, "id">;

/** The calls that a JSON value spells, or none unless all of it is calls. */
function callsInJson(value: Json | undefined): Unnumbered[] {
  if (isObject(value) && Array.isArray(value.tool_calls)) return callsInJson(value.tool_calls);
  const calls: Unnumbered[] = [];
  for (const item of Array.isArray(value) ? value : [value]) {
    if (!isObject(item)) return [];
    const call = isObject(item.function) ? item.function : item;
    const name = call.name ?? call.tool;
    const given = call.arguments ?? call.parameters ?? call.args ?? call.input;
    // A record such as {"name": "search", "owner": "Ann"} is data.
    if (typeof name !== "string" || (given === undefined && Object.keys(call).length > 1)) return [];
    calls.push({ name, arguments: argumentsOf(given) });
  }
  return calls;
}

/** The outermost bracketed spans of `text`, found in one pass. A bracket that never closes hides nothing after it. */
function bracketed(text: string): { start: number; end: number }[] {
  const spans: { start: number; end: number }[] = [];
  const open: number[] = [];
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (quoted) {
      if (character === "\\") at++;
      else quoted = character !== '"' && character !== "\n";
    } else if (character === '"') quoted = open.length > 0;
    else if (character === "{" || character === "[") open.push(at);
    else if ((character === "}" || character === "]") && open.length) {
      const start = open.pop()!;
      while (spans.length && spans.at(-1)!.start > start) spans.pop();
      spans.push({ start, end: at + 1 });
    }
  }
  return spans;
}

function functionArguments(body: string): JsonObject | string {
  const parameters = [...body.matchAll(/<parameter=([\w.-]+)>\n?([\s\S]*?)\n?(?:<\/parameter>|(?=<parameter=)|$)/g)];
  if (!parameters.length) return argumentsOf(body.trim());
  return Object.fromEntries(parameters.map(([, name, value]) => [name, tryJson(value!) ?? value]));
}

/**
 * Finds the calls that a model wrote into its text, and gives the text without them. Inside `<tool_call>` or
 * `<function=…>` any name counts, so that the model hears of a wrong one. Bare or fenced JSON must name a known tool.
 */
export function callsInText(text: string, toolNames: readonly string[]): { calls: Call[]; text: string } {
  const found: { start: number; end: number; calls: Unnumbered[] }[] = [];
  for (const match of text.matchAll(/<function=([\w.-]+)>([\s\S]*?)(?:<\/function>|(?=<\/tool_call>)|$)/g)) {
    const calls = [{ name: match[1]!, arguments: functionArguments(match[2]!) }];
    found.push({ start: match.index, end: match.index + match[0].length, calls });
  }
  for (const { start, end } of found.length ? [] : bracketed(text)) {
    const calls = callsInJson(tryJson(text.slice(start, end)));
    const tagged = /<tool_call>\s*$/.test(text.slice(Math.max(0, start - 40), start));
    if (calls.length && (tagged || calls.every(({ name }) => toolNames.includes(name)))) {
      found.push({ start, end, calls });
    }
  }
  if (!found.length) return { calls: [], text };
  const around = [
    ...found.map(({ start }, at) => text.slice(found[at - 1]?.end ?? 0, start)),
    text.slice(found.at(-1)!.end),
  ];
  return {
    calls: found.flatMap(({ calls }) => calls).map((call, at) => ({ id: `text${at + 1}`, ...call })),
    text: around
      .join("")
      .replace(/<\/?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|```\w*[\s,]*```/g, "")
      .trim(),
  };
}

/** Parts a leading `<think>` block from the answer, so that a grader never reads a model's second thoughts. */
export function splitReasoning(output: string): { text: string; reasoning?: string } {
  const thought = output.match(/^\s*<think>([\s\S]*?)(?:<\/think>\s*|$)/);
  return thought ? { text: output.slice(thought[0].length), reasoning: thought[1]!.trim() } : { text: output };
}
