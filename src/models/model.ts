import { z } from "zod";
import { parseWith, UserError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { Model } from "./contract.js";
import { cleanBaseUrl, openAiUrl } from "./endpoint/access.js";
import { endpointModel } from "./endpoint/model.js";
import { localModel } from "./local/model.js";
import type { ModelOptions } from "./options.js";

const amount = z.number().nonnegative();
const optionsSchema = z
  .strictObject({
    baseUrl: z.string(),
    apiKey: z.string(),
    apiKeyEnv: z.string(),
    price: z.union([
      z.strictObject({ input: amount, output: amount, cachedInput: amount.optional(), cacheWrite: amount.optional() }),
      z.strictObject({ perHour: amount }),
    ]),
    contextWindow: z.int().positive(),
    temperature: amount,
    concurrency: z.int().positive(),
    tools: z.enum(["native", "text"]),
    body: z.record(z.string(), z.json()),
    timeoutSeconds: z.number().positive().max(86_400),
    retries: z.int().nonnegative(),
  })
  .partial();

/**
 * A model by name: `local`, `local:135m`, `local:1.7b`, a GGUF file, `hf:owner/repo`, or what an OpenAI-compatible
 * endpoint serves. Nothing is loaded or contacted before the first call.
 */
export function model(name: string, options: ModelOptions = {}): Model {
  const checked = parseWith(optionsSchema, options, `An option of the model "${name}"`);
  const embedded = checked.baseUrl ? undefined : localModel(name, checked);
  if (embedded) return embedded;
  const usual = process.env.OPENAI_BASE_URL || (/^(ft:)?(gpt-\d|chatgpt-|o\d)/.test(name) ? openAiUrl : undefined);
  const baseUrl = checked.baseUrl ?? (/^local\b/i.test(name) ? undefined : usual);
  if (!baseUrl) {
    throw new UserError(
      `Unknown model "${name}". Use local, local:135m, local:1.7b, a .gguf file or hf:owner/repo, or give its endpoint with --base-url (baseUrl).`,
    );
  }
  return endpointModel(name, { ...checked, baseUrl: cleanBaseUrl(baseUrl) });
}

/** Rebuilds a model from its `settings`. These hold no key and name no variable, so `own` gives this machine's. */
export function modelFromSettings(settings: JsonObject, own: Pick<ModelOptions, "apiKey" | "apiKeyEnv"> = {}): Model {
  const { name, weights, engineVersion, ...options } = settings;
  const rebuilt = model(String(name), { ...options, apiKey: own.apiKey, apiKeyEnv: own.apiKeyEnv });
  if (rebuilt.settings.weights !== weights || rebuilt.settings.engineVersion !== engineVersion) {
    throw new UserError(`"${name}" is not the same model here. Use the same model file and version of harness-lab.`);
  }
  return rebuilt;
}
