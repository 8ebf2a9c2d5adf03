import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { UserError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { clip } from "../../base/render.js";
import { type ChatRequest, Outage, type Reply } from "../contract.js";
import type { EndpointOptions } from "./model.js";
import { type Habit, verdictOn } from "./quirks.js";
import { requestBody } from "./request.js";
import type { Answer, Transport } from "./transport.js";

export type Outcome =
  | { completion: JsonObject; seconds: number; inText: boolean; unlimited: boolean }
  | { failure: NonNullable<Reply["failure"]>; seconds: number };

/** A rate limit can take a minute to lift. A server that fails for ten seconds is down. */
const defaultRetries = { busy: 9, fault: 5 };
const longestWaitSeconds = 300;

/** The one layer of retries. It sends a request until the server answers it, or until it is clear whose fault it is. */
export function sender(
  name: string,
  options: EndpointOptions,
  transport: Transport,
  habits: Set<Habit>,
): (request: ChatRequest, signal?: AbortSignal) => Promise<Outcome> {
  const gate = pLimit(Infinity);
  let allowed = Infinity;
  let pausedUntil = 0;
  let health: "unknown" | "up" | "down" = "unknown";

  /** Requests at once are halved by each wave of refusals, and grow back by one for each round without any. */
  function allow(count: number): void {
    allowed = Math.max(1, count);
    gate.concurrency = Math.floor(allowed);
  }

  async function attempt(body: JsonObject, signal?: AbortSignal): Promise<Answer> {
    while (Date.now() < pausedUntil) await sleep(pausedUntil - Date.now(), undefined, { signal });
    return transport.complete(body, signal);
  }

  return async (request, signal) => {
    let unlimited = false;
    for (let retries = 0; ;) {
      const known = new Set(habits);
      const body: JsonObject = { model: name, ...requestBody(request, known), ...options.body };
      if (unlimited) body.max_tokens = body.max_completion_tokens = undefined;
      const answer = await gate(attempt, body, signal);
      if ("completion" in answer) {
        health = "up";
        if (allowed < Infinity) allow(allowed + 1 / allowed);
        return { ...answer, inText: known.has("tools-in-text"), unlimited };
      }
      const { status, message, retryAfterSeconds } = answer.fault;
      if (status === "timeout" && (await transport.look("models")) !== undefined) {
        return { failure: "timeout", seconds: options.timeoutSeconds };
      }
      const answered = typeof status === "number";
      const what = `${options.baseUrl} ${answered ? `answered ${status}` : "cannot be reached"} (${clip(message, 300)}).`;
      if (!answered && health === "unknown" && !/ECONNRESET|EPIPE/.test(message)) {
        throw new UserError(`${what} Start the server, or correct the base URL.`);
      }
      const verdict = verdictOn(answer.fault, body);
      if ("failure" in verdict) return { failure: verdict.failure, seconds: 0 };
      if ("remedy" in verdict) throw new UserError(`${what} ${verdict.remedy}`);
      if ("unlimited" in verdict) unlimited = true;
      else if ("habit" in verdict && !known.has(verdict.habit)) habits.add(verdict.habit);
      else if (!("retry" in verdict)) {
        throw health === "unknown" ? new UserError(`${what} Check the model's name and options.`) : new Outage(what);
      } else {
        const wait = retryAfterSeconds ?? Math.min(30, 0.25 * 2 ** retries) * (0.75 + Math.random() / 2);
        const patience =
          status === "timeout" ? 0 : health === "down" && status !== 429 ? 1 : defaultRetries[verdict.retry];
        if (retries++ >= (options.retries ?? patience) || wait > longestWaitSeconds) {
          health = "down";
          throw new Outage(what);
        }
        if (verdict.retry === "busy") {
          if (Date.now() >= pausedUntil) allow(Math.min(allowed, gate.activeCount + 1) / 2);
          pausedUntil = Math.max(pausedUntil, Date.now() + wait * 1000);
        } else await sleep(Math.max(0, wait * 1000), undefined, { signal });
      }
    }
  };
}
