import type { Model, Price } from "../contract.js";
import type { ModelOptions } from "../options.js";
import { costOf, priceOf } from "../price.js";

export type EndpointOptions = ModelOptions & { baseUrl: string; timeoutSeconds: number };

/** No provider's dearer rate for long prompts starts below this. */
const longPrompt = 30_000;

export function endpointModel(name: string, options: ModelOptions & { baseUrl: string }): Model {
  const { apiKey, apiKeyEnv, concurrency = 8, retries, ...deciding } = options;
  const { baseUrl, contextWindow, temperature, timeoutSeconds = 600 } = options;
  const price = options.price ?? priceOf(name, { baseUrl });
  const priceFor = (promptTokens = 0): Price | undefined =>
    options.price || promptTokens < longPrompt ? price : priceOf(name, { baseUrl, promptTokens });
  let connection: Promise<Model["chat"]> | undefined;
  return {
    name,
    settings: JSON.parse(JSON.stringify({ name, ...deciding })),
    contextWindow,
    price,
    concurrency,
    async chat(request, signal) {
      connection ??= import("./client.js").then(({ connect }) => connect(name, { ...options, timeoutSeconds }));
      const chat = await connection;
      const reply = await chat({ ...request, temperature: request.temperature ?? temperature }, signal);
      const { usage, seconds } = reply;
      // The user's own price comes first, then what the server says it charged, then the list price.
      const charged = options.price ? undefined : usage.costUsd;
      const costUsd = charged ?? costOf(usage, priceFor(usage.inputTokens), seconds) ?? usage.costUsd;
      return costUsd === undefined ? reply : { ...reply, usage: { ...usage, costUsd } };
    },
  };
}
