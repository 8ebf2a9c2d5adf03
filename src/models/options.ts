import type { JsonObject } from "../base/json.js";
import type { Price } from "./contract.js";

export interface ModelOptions {
  /** An OpenAI-compatible endpoint, such as `http://localhost:11434/v1`. */
  baseUrl?: string;
  apiKey?: string;
  /** The environment variable that holds this endpoint's key. */
  apiKeyEnv?: string;
  /** The default is the list price of a known hosted model, and nothing for an embedded one. */
  price?: Price;
  /** In tokens. An embedded model's default is 8,192. */
  contextWindow?: number;
  /** For requests that set none. An embedded model's default is 0, and an endpoint's is the server's. */
  temperature?: number;
  /** Episodes at once. */
  concurrency?: number;
  /** How an endpoint is given its tools. The default is "native", unless the server turns out to have no support. */
  tools?: "native" | "text";
  /** More fields for each request's body, such as `{ reasoning_effort: "low" }`. */
  body?: JsonObject;
  /** The longest wait for one reply from an endpoint. The default is 600. */
  timeoutSeconds?: number;
  /** Further tries after a rate limit or a server's fault. The default is 9 and 5. */
  retries?: number;
}
