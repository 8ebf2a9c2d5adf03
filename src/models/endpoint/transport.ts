import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import OpenAI, { APIError } from "openai";
import { messageOf } from "../../base/errors.js";
import { isObject, type Json, type JsonObject, tryJson } from "../../base/json.js";
import { limits } from "../../base/limits.js";
import { clip } from "../../base/render.js";
import { openAiUrl } from "./access.js";

/** An answer that holds no reply. */
export interface Fault {
  /** The HTTP status, or the one that an error inside a 200 states. */
  status: number | "unreachable" | "timeout";
  /** The server's code and words, on one line and without the API key. */
  message: string;
  retryAfterSeconds?: number;
}

export type Answer = { completion: JsonObject; seconds: number } | { fault: Fault };

export interface Transport {
  complete(body: JsonObject, signal?: AbortSignal): Promise<Answer>;
  /** Asks for a path beside the base URL. Undefined when the server does not answer at all. */
  look(path: string): Promise<Json | undefined>;
}

/** `openai` adds headers from the environment that are meant for OpenAI alone. */
const sharedHeaders = /^(accept|authorization|content-type|user-agent)$/;

/** Stands in for Node's `fetch`, which gives up on a slow server after 300 s and takes several times as long a call. */
function plainFetch(url: string | URL | Request, init: RequestInit & { stop?: AbortSignal } = {}): Promise<Response> {
  init.stop?.throwIfAborted();
  const address = String(url);
  const headers = Object.fromEntries(
    [...(init.headers as Headers)].filter(([name]) => sharedHeaders.test(name) || address.startsWith(openAiUrl)),
  );
  return new Promise((resolve, reject) => {
    const send = address.startsWith("https:") ? httpsRequest : httpRequest;
    const outgoing = send(address, { method: init.method, headers }, (incoming) => {
      let text = "";
      incoming.setEncoding("utf8").on("error", reject);
      incoming.on("data", (chunk: string) => {
        text += chunk;
        if (text.length > limits.documentBytes) outgoing.destroy(new Error("the reply has no end"));
      });
      incoming.on("end", () => {
        const status = incoming.statusCode!;
        // A real Response would pass the text through a web stream again. `openai` reads only these fields.
        const headers = new Headers(incoming.headers as Record<string, string>);
        resolve({ url: address, status, ok: status < 300, headers, text: async () => text } as Response);
      });
    });
    const cancel = (): void => void outgoing.destroy(new DOMException("The call was cut off.", "AbortError"));
    for (const signal of [init.signal, init.stop]) signal?.addEventListener("abort", cancel);
    outgoing.on("close", () => init.stop?.removeEventListener("abort", cancel));
    outgoing.on("error", reject).end(init.body);
  });
}

class Client extends OpenAI {
  /** The stock error drops any body that is not shaped like OpenAI's. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, { body: body ?? text }, text, headers);
  }
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const stated = headers?.get("retry-after");
  const exact = Number.parseFloat(headers?.get("retry-after-ms") ?? "") / 1000;
  const readings = [exact, Number(stated || Number.NaN), (Date.parse(stated ?? "") - Date.now()) / 1000];
  return readings.find(Number.isFinite);
}

/** Errors come as a string, as an object with or without an `error` around it, or as a list of those. */
function faultIn(body: Json | undefined, status: number): Fault {
  const outer = Array.isArray(body) ? body[0] : body;
  const error = isObject(outer) ? (outer.error ?? outer) : outer;
  if (!isObject(error)) return { status, message: String(error ?? "no explanation") };
  const { code, type, message, ...rest } = error;
  const details = rest.details ?? rest.metadata ?? (message ? undefined : rest);
  const words = [message, typeof code === "string" ? code : undefined, type, details].filter(Boolean);
  return {
    status: status < 300 && Number(code) >= 400 ? Number(code) : status,
    message: words.map((word) => (typeof word === "string" ? word : JSON.stringify(word))).join("; "),
  };
}

export function transportTo(baseUrl: string, apiKey: string | undefined, timeoutSeconds: number): Transport {
  const { origin, pathname, searchParams } = new URL(baseUrl);
  const client = new Client({
    baseURL: origin + pathname,
    defaultQuery: Object.fromEntries(searchParams),
    // The client insists on a key, and would otherwise take OPENAI_API_KEY wherever it goes.
    apiKey: apiKey ?? "none",
    adminAPIKey: null,
    defaultHeaders: { Authorization: apiKey ? `Bearer ${apiKey}` : null },
    maxRetries: 0,
    timeout: Math.ceil(timeoutSeconds * 1000),
    logLevel: "off",
    fetch: plainFetch,
  });

  function failed({ status, message }: Fault, headers?: Headers): Answer {
    // Placeholders such as "x" or "ollama" are no secret, and blanking them would garble the message.
    const safe = apiKey && apiKey.length > 6 ? message.replaceAll(apiKey, "[API key]") : message;
    return {
      fault: { status, message: clip(safe.replace(/\s+/g, " "), 2000), retryAfterSeconds: retryAfter(headers) },
    };
  }

  return {
    async complete(body, signal) {
      const started = performance.now();
      try {
        // The signal goes past the client, which never removes its listener and so would keep every request in memory.
        const options = { body, fetchOptions: { stop: signal } as object };
        const response = await client.post("/chat/completions", options).asResponse();
        const text = await response.text();
        const completion = tryJson(text) ?? text;
        const choice = isObject(completion) && Array.isArray(completion.choices) ? completion.choices[0] : undefined;
        if (!isObject(choice) || !isObject(choice.message) || choice.error || choice.finish_reason === "error") {
          return failed(faultIn(choice ?? completion, response.status), response.headers);
        }
        return { completion: completion as JsonObject, seconds: (performance.now() - started) / 1000 };
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof APIError)) throw error;
        if (error.status) return failed(faultIn(error.error.body, error.status), error.headers);
        const status = performance.now() - started > timeoutSeconds * 990 ? "timeout" : "unreachable";
        const cause = error.cause as NodeJS.ErrnoException | undefined;
        return failed({ status, message: typeof cause?.code === "string" ? cause.code : messageOf(cause ?? error) });
      }
    },
    async look(path) {
      try {
        const response = await client.get(new URL(path, `${client.baseURL}/`).href, { timeout: 3000 }).asResponse();
        return tryJson(await response.text()) ?? null;
      } catch (error) {
        return error instanceof APIError && error.status ? null : undefined;
      }
    },
  };
}
