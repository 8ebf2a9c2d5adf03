import type { JsonObject } from "../base/json.js";
import type { Call, ToolSpec, Usage } from "../base/terms.js";

export type Message =
  | { role: "system" | "user"; content: string }
  | { role: "assistant"; content: string; calls?: Call[]; echo?: JsonObject }
  | { role: "tool"; content: string; callId: string };

export interface ChatRequest {
  messages: Message[];
  tools?: ToolSpec[];
  /**
   * The tools that may be called in this turn, out of `tools`. A model that can enforce this while decoding keeps all
   * of `tools` in its prompt, and so its cached prefix. Any other is sent only these. Empty means "reply in text".
   */
  allowedTools?: string[];
  /** The reply must be a call. */
  requireCall?: boolean;
  /** Hold arguments to the tool's schema, where the server can. */
  strict?: boolean;
  /** Always set, so that the budget can reserve the call's highest cost. */
  maxOutputTokens: number;
  temperature?: number;
  /** Tells apart samples of one request: trials, and votes within a trial. */
  seed?: number;
}

export interface Reply {
  text: string;
  calls: Call[];
  reasoning?: string;
  /** Fields that the server needs back with this message. */
  echo?: JsonObject;
  /** The reply hit the output limit. */
  cutOff?: boolean;
  /** Set when the agent's own request or output failed. It is recorded and scored like any other reply. */
  failure?: "overflow" | "malformed" | "timeout";
  /** With `costUsd` whenever the price is known. */
  usage: Usage;
  /** Time spent on this reply, without any wait in a queue or between retries. */
  seconds: number;
}

/** Dollars per million tokens, or per hour for a self-hosted model. */
export type Price = { input: number; output: number; cachedInput?: number; cacheWrite?: number } | { perHour: number };

export interface Model {
  name: string;
  /** All that decides the replies, and so keys the journal. Never holds an API key. */
  settings: JsonObject;
  /** In tokens. Absent when unknown. */
  contextWindow?: number;
  /** Absent when unknown. */
  price?: Price;
  /** How many episodes to run at once, unless the user says otherwise. */
  concurrency?: number;
  /** Throws `Outage` when the server failed, and `UserError` when no call can work, as with a wrong key. */
  chat(request: ChatRequest, signal?: AbortSignal): Promise<Reply>;
}

/** The server failed, through no fault of the agent. The episode is missing data, and is tried again on resuming. */
export class Outage extends Error {
  override name = "Outage";
}
