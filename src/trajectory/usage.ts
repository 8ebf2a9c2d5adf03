import { isObject } from "../base/json.js";
import { totalUsage, type Usage } from "../base/terms.js";
import { amount, type Field, object } from "./fields.js";
import type { Step } from "./record.js";

/** Any provider's token counts, with cached tokens inside the input and reasoning inside the output. */
export function usageOf(raw: Field, cost?: Field): Usage | undefined {
  if (!isObject(raw)) return amount(cost) === undefined ? undefined : { costUsd: amount(cost) };
  const inputDetails = object(raw.prompt_tokens_details ?? raw.input_tokens_details);
  const outputDetails = object(raw.completion_tokens_details ?? raw.output_tokens_details);
  // Anthropic and Inspect count the cache beside `input_tokens`. Gateways repeat those fields beside `prompt_tokens`.
  const read = amount(raw.cache_read_input_tokens ?? raw.input_tokens_cache_read);
  const written = amount(raw.cache_creation_input_tokens ?? raw.input_tokens_cache_write);
  const output = amount(raw.completion_tokens ?? raw.output_tokens);
  const total = amount(raw.total_tokens);
  const stated = amount(raw.input_tokens);
  const inclusive = stated === undefined || total === stated + (output ?? 0);
  const input = amount(raw.prompt_tokens) ?? (inclusive ? stated : stated + (read ?? 0) + (written ?? 0));
  const reasoning = amount(outputDetails.reasoning_tokens ?? raw.reasoning_tokens ?? raw.reasoning_output_tokens);
  const reasoningApart = reasoning && input && output !== undefined && total === input + output + reasoning;
  return {
    inputTokens: input,
    cachedInputTokens:
      read ??
      amount(inputDetails.cached_tokens ?? raw.cached_tokens ?? raw.cached_input_tokens ?? raw.cache_read_tokens),
    cacheWriteTokens: written ?? amount(raw.cache_write_tokens ?? raw.cache_write_input_tokens),
    outputTokens: reasoningApart ? output + reasoning : output,
    reasoningTokens: reasoning,
    costUsd: amount(cost ?? raw.cost ?? raw.cost_usd ?? raw.total_cost),
  };
}

/** The episode's usage: each total that the log states, and the steps' sum for the others. */
export function episodeUsage(steps: Step[], stated?: Usage): Usage {
  const summed = steps.some((step) => step.usage) ? totalUsage(steps.map((step) => step.usage)) : {};
  return stated ? Object.assign(summed, totalUsage([stated])) : summed;
}
