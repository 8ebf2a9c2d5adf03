import { createRequire } from "node:module";
import type { ModelPrice, PriceOptions } from "@pydantic/genai-prices";
import type { Usage } from "../base/terms.js";
import type { Price } from "./contract.js";

const require = createRequire(import.meta.url);

function listedRates(name: string, baseUrl?: string): ModelPrice | undefined {
  // The table takes 40 ms to load, so only those who ask for a price pay that.
  const { calcPrice } = require("@pydantic/genai-prices") as typeof import("@pydantic/genai-prices");
  // A fixed hour, so that a provider's off-peak discount does not make two runs disagree.
  const timestamp = new Date(new Date().setUTCHours(8));
  const [prefix, ...rest] = name.split("/");
  const readings: [string, PriceOptions][] = [[name, {}]];
  if (baseUrl) readings.unshift([name, { providerApiUrl: baseUrl }]);
  // Logs and gateways write "anthropic/claude-…" or "openrouter/qwen/qwen3-32b".
  if (rest.length) readings.push([rest.join("/"), { providerId: prefix }], [rest.at(-1)!, {}]);
  for (const [model, options] of readings) {
    const found = calcPrice({}, model, { ...options, timestamp });
    if (found) return found.model_price;
  }
  return undefined;
}

/**
 * A hosted model's list price from genai-prices' offline table, or undefined when it is not listed. `baseUrl` picks the
 * provider, and `promptTokens` the dearer rates that some charge for one long prompt.
 */
export function priceOf(name: string, call: { baseUrl?: string; promptTokens?: number } = {}): Price | undefined {
  const rates = listedRates(name, call.baseUrl);
  const rate = (key: string): number | undefined => {
    const listed = rates?.[key];
    if (typeof listed !== "object") return listed;
    return listed.tiers.findLast(({ start }) => (call.promptTokens ?? 0) > start)?.price ?? listed.base;
  };
  const [input, output] = [rate("input_mtok"), rate("output_mtok")];
  if (input === undefined || output === undefined) return undefined;
  return { input, output, cachedInput: rate("cache_read_mtok"), cacheWrite: rate("cache_write_mtok") };
}

/**
 * What `usage` costs at `price`, whatever its own `costUsd` says. Undefined when the price, or an amount that it charges
 * for, is unknown. Reasoning tokens lie within the output, and cached ones within the input.
 */
export function costOf(usage: Usage, price: Price | undefined, seconds?: number): number | undefined {
  if (!price) return undefined;
  if ("perHour" in price) return seconds === undefined ? undefined : (price.perHour * seconds) / 3600;
  const { inputTokens, outputTokens, cachedInputTokens = 0, cacheWriteTokens = 0 } = usage;
  if ((inputTokens === undefined && price.input > 0) || (outputTokens === undefined && price.output > 0)) {
    return undefined;
  }
  const fresh = Math.max(0, (inputTokens ?? 0) - cachedInputTokens - cacheWriteTokens);
  const millionths =
    fresh * price.input +
    cachedInputTokens * (price.cachedInput ?? price.input) +
    cacheWriteTokens * (price.cacheWrite ?? price.input) +
    (outputTokens ?? 0) * price.output;
  return millionths / 1e6;
}
