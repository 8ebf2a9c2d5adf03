import type { JsonObject } from "../../base/json.js";
import type { Fault } from "./transport.js";

/** What an endpoint has shown of its ways. Each is learned from one refusal, and then holds for all later requests. */
export type Habit =
  | "tools-in-text"
  | "max-completion-tokens"
  | "short-ids"
  | "no-echo"
  | "no-strict"
  | "no-tool-choice"
  | "no-response-format"
  | "no-temperature"
  | "no-seed";

export type Verdict =
  /** The agent's own failure, which is scored. */
  | { failure: "overflow" | "malformed" }
  /** Send the request again, in the server's way. */
  | { habit: Habit }
  /** Send it again without an output limit: the room that is left is smaller than the limit, and so bounds the reply. */
  | { unlimited: true }
  /** Wait and try again. `busy` also means fewer requests at once. */
  | { retry: "busy" | "fault" }
  /** No call can work until the user does this. */
  | { remedy: string }
  /** The server will not take this request, and we cannot tell why. */
  | { refused: true };

interface Quirk {
  statuses?: Fault["status"][];
  says?: RegExp;
  /** Applies only to a request with this field. */
  sent?: string;
  verdict: Verdict;
}

const rejected = [200, 400, 404, 422, 500];
const giveKey = "Check the API key, and name its variable with --api-key-env (apiKeyEnv).";
const tooMuchOutput = /maximum context length.*(completion|output|max_tokens)|max_\w*tokens.{0,40}too large/i;

/** Every way that servers refuse a request. The first row that fits decides. */
const quirks: Quirk[] = [
  { statuses: [401, 403], says: /^(?!.*(moderation|flagged))/i, verdict: { remedy: giveKey } },
  { statuses: [400], says: /api.key/i, verdict: { remedy: giveKey } },
  { statuses: [402], verdict: { remedy: "Add credit, then run again to resume." } },
  {
    says: /insufficient_quota|per.?day|daily/i,
    verdict: { remedy: "Raise the quota or wait, then run again to resume." },
  },
  { statuses: [429, 503, 529], verdict: { retry: "busy" } },
  // llama.cpp: other requests filled the cache that all share.
  { says: /Context size has been exceeded/i, verdict: { retry: "busy" } },
  // vLLM and OpenRouter count the output that was asked for against the window.
  { says: tooMuchOutput, sent: "max_tokens", verdict: { unlimited: true } },
  { says: tooMuchOutput, sent: "max_completion_tokens", verdict: { unlimited: true } },
  {
    says: /exceed_context_size|context_length_exceeded|maximum (context|model) length|(than|exceeds?) the (\w+ )?context|prompt is too long|input token count.*exceeds/i,
    verdict: { failure: "overflow" },
  },
  { statuses: [413], verdict: { failure: "overflow" } },
  // Ollama, llama.cpp and Groq report a model's bad call as their own error.
  {
    says: /error parsing tool call|failed to parse (tool call|input at)|tool_use_failed/i,
    verdict: { failure: "malformed" },
  },
  {
    says: /not support (tool|function)|support tool use|requires --(jinja|enable-auto-tool-choice|tool-call-parser)/i,
    sent: "tools",
    verdict: { habit: "tools-in-text" },
  },
  // `max_tokens` goes first because Ollama ignores the newer name, whereas OpenAI's reasoning models say what they want.
  { says: /max_completion_tokens/, sent: "max_tokens", verdict: { habit: "max-completion-tokens" } },
  { says: /tool.?call.?id.*(length|9)/i, verdict: { habit: "short-ids" } },
  { statuses: rejected, says: /tool_choice/, sent: "tool_choice", verdict: { habit: "no-tool-choice" } },
  { statuses: rejected, says: /strict|schema for function/i, sent: "tools", verdict: { habit: "no-strict" } },
  {
    statuses: rejected,
    says: /response_format|schema|grammar|sampler/i,
    sent: "response_format",
    verdict: { habit: "no-response-format" },
  },
  {
    statuses: rejected,
    says: /unsupported.*temperature|temperature.*not support/i,
    sent: "temperature",
    verdict: { habit: "no-temperature" },
  },
  { statuses: rejected, says: /\bseed\b/, sent: "seed", verdict: { habit: "no-seed" } },
  {
    statuses: [400, 422],
    says: /messages.*(unsupported|not permitted|extra_forbidden)/i,
    verdict: { habit: "no-echo" },
  },
  {
    statuses: [301, 302, 307, 308, 404, 405],
    verdict: { remedy: "Check the model's name and the base URL, which usually ends in /v1." },
  },
  { statuses: ["unreachable", "timeout", 408, 409], verdict: { retry: "fault" } },
];

export function verdictOn({ status, message }: Fault, body: JsonObject): Verdict {
  const quirk = quirks.find(
    ({ statuses, says, sent }) =>
      (statuses?.includes(status) ?? true) && (says?.test(message) ?? true) && (!sent || body[sent] !== undefined),
  );
  return quirk?.verdict ?? (Number(status) >= 500 || Number(status) < 300 ? { retry: "fault" } : { refused: true });
}
