import { argumentsOf, isObject, type Json, type JsonObject } from "../../base/json.js";
import type { Call, Usage } from "../../base/terms.js";
import type { Message, Reply } from "../contract.js";
import { splitReasoning } from "../text-calls.js";
import { callId } from "./request.js";

const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
const listOf = (value: Json | undefined): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);
const amountOf = (value: Json | undefined): number | undefined =>
  typeof value === "number" && value >= 0 ? value : undefined;

/** Text may come whole or as a list of parts. */
function textOf(content: Json | undefined): string {
  if (typeof content === "string") return content;
  return listOf(content)
    .map((part) => (typeof part.text === "string" ? part.text : ""))
    .join("");
}

function statedFields(fields: JsonObject): JsonObject | undefined {
  const stated = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  return stated.length ? Object.fromEntries(stated) : undefined;
}

export function usageOf(completion: JsonObject): Usage {
  const usage = objectOf(completion.usage);
  const input = amountOf(usage.prompt_tokens);
  // No prompt has 0 tokens: that is how some gateways say that they do not count.
  if (!input) return { costUsd: amountOf(usage.cost) };
  const inputDetails = objectOf(usage.prompt_tokens_details);
  const output = amountOf(usage.completion_tokens);
  // Some Gemini gateways count reasoning only in the total.
  const unlisted = Math.max(0, (amountOf(usage.total_tokens) ?? 0) - input - (output ?? Infinity));
  return {
    inputTokens: input,
    cachedInputTokens: amountOf(inputDetails.cached_tokens ?? usage.prompt_cache_hit_tokens),
    cacheWriteTokens: amountOf(inputDetails.cache_write_tokens ?? usage.cache_creation_input_tokens),
    outputTokens: output === undefined ? undefined : output + unlisted,
    reasoningTokens: amountOf(objectOf(usage.completion_tokens_details).reasoning_tokens) || unlisted || undefined,
    costUsd: amountOf(usage.cost),
  };
}

/** Calls count whatever the finish reason says, and get ids that are new to the conversation. */
export function replyOf(completion: JsonObject, history: Message[]): Omit<Reply, "seconds"> {
  const choice = listOf(completion.choices)[0]!;
  const { role, content, refusal, annotations, tool_calls, ...unknown } = objectOf(choice.message);
  const taken = new Set(history.flatMap((message) => (message.role === "tool" ? message.callId : [])));
  const callEchoes: [string, JsonObject | undefined][] = [];
  const calls = listOf(tool_calls).map(({ id: given, type, index, function: called, ...extra }): Call => {
    let id = typeof given === "string" ? given : "";
    for (let spare = taken.size; !id || taken.has(id); spare++) id = callId(spare);
    taken.add(id);
    callEchoes.push([id, statedFields(extra)]);
    return { id, name: textOf(objectOf(called).name), arguments: argumentsOf(objectOf(called).arguments) };
  });
  const { text, reasoning } = splitReasoning(textOf(content) || textOf(refusal));
  return {
    text,
    calls,
    reasoning: textOf(unknown.reasoning_content ?? unknown.reasoning) || reasoning,
    echo: statedFields({ ...unknown, tool_calls: statedFields(Object.fromEntries(callEchoes)) }),
    cutOff: choice.finish_reason === "length" || undefined,
    usage: usageOf(completion),
  };
}
