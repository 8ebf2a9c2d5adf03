import { agentdojo } from "./agentdojo.js";
import { atif, atifLines } from "./atif.js";
import { anthropic, chat, messages, responses } from "./chat.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import type { EventFormat, RecordFormat } from "./format.js";
import { inspect } from "./inspect.js";
import { langfuse, langfuseObservations } from "./langfuse.js";
import { openhandsClassic, openhandsClassicEvents } from "./openhands-classic.js";
import { openhandsSdk, openhandsSdkEvents } from "./openhands-sdk.js";
import { otel } from "./otel.js";
import { own } from "./own.js";
import { sequences } from "./rows.js";
import type { SpanFormat } from "./spans.js";
import { miniSweAgent, miniSweMessages, sweAgent } from "./swe-agent.js";
import { tau, tau2 } from "./tau.js";

export type Format = RecordFormat | EventFormat | SpanFormat;

/** The first that matches wins, so formats built on chat messages stand before the plain ones. */
export const formats: Format[] = [
  own,
  atif,
  tau,
  tau2,
  agentdojo,
  inspect,
  sweAgent,
  miniSweAgent,
  openhandsSdk,
  openhandsClassic,
  langfuse,
  anthropic,
  responses,
  chat,
  atifLines,
  claudeCode,
  codex,
  openhandsSdkEvents,
  openhandsClassicEvents,
  otel,
  langfuseObservations,
  miniSweMessages,
  messages,
  sequences,
];
