import { UserError } from "../../base/errors.js";
import type { ModelOptions } from "../options.js";

export const openAiUrl = "https://api.openai.com/v1";

/** Each provider's usual variable, which is sent to that provider alone. */
const keyVariables: Record<string, string> = {
  "https://api.openai.com": "OPENAI_API_KEY",
  "https://openrouter.ai": "OPENROUTER_API_KEY",
  "https://api.anthropic.com": "ANTHROPIC_API_KEY",
  "https://generativelanguage.googleapis.com": "GEMINI_API_KEY",
  "https://api.mistral.ai": "MISTRAL_API_KEY",
  "https://api.groq.com": "GROQ_API_KEY",
  "https://api.together.xyz": "TOGETHER_API_KEY",
  "https://api.deepseek.com": "DEEPSEEK_API_KEY",
  "https://api.fireworks.ai": "FIREWORKS_API_KEY",
  "https://router.huggingface.co": "HF_TOKEN",
};

/** The base URL as users paste it, made exact: a bare host gets `/v1`, and a full route loses its end. */
export function cleanBaseUrl(given: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError("The base URL must start with http:// or https://, as in http://localhost:11434/v1.");
  }
  if (url.username || url.password || /key|token|secret|sig|code/i.test([...url.searchParams.keys()].join())) {
    throw new UserError("The base URL holds a secret, which would be saved with the run. Give it as the API key.");
  }
  return url.origin + (url.pathname.replace(/(\/chat\/completions)?\/*$/, "") || "/v1") + url.search;
}

/** The variable whose key belongs to this endpoint. By setting OPENAI_BASE_URL, a user says where theirs belongs. */
function keyVariable(baseUrl: string, { apiKeyEnv }: ModelOptions): string | undefined {
  if (apiKeyEnv) return apiKeyEnv;
  const { origin } = new URL(baseUrl);
  const { OPENAI_BASE_URL: paired = "", OPENAI_API_KEY: key } = process.env;
  const home = URL.canParse(paired) ? new URL(paired).origin : new URL(openAiUrl).origin;
  if (origin === home && key) return "OPENAI_API_KEY";
  return keyVariables[origin] === "OPENAI_API_KEY" && origin !== home ? undefined : keyVariables[origin];
}

export function apiKeyFor(baseUrl: string, options: ModelOptions): string | undefined {
  const variable = keyVariable(baseUrl, options);
  const key = (options.apiKey ?? (variable && process.env[variable]))?.trim();
  if (!key && variable) {
    // Users paste the key itself where its variable's name belongs.
    const named = /^[A-Z][A-Z\d_]*$/.test(variable) ? variable : "the variable that --api-key-env (apiKeyEnv) names";
    throw new UserError(`${baseUrl} needs an API key. Set ${named}.`);
  }
  if (key && /[^ -~]/.test(key)) throw new UserError("The API key holds a character that no key has. Copy it again.");
  return key || undefined;
}

/** A known provider, which refuses what it cannot show to the model instead of dropping it. */
export function isHosted(baseUrl: string): boolean {
  return new URL(baseUrl).origin in keyVariables;
}
