import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { type ChatRequest, type ModelOptions, model } from "../../src/models/index.js";

export interface Wire {
  messages: { role: string; content: string; tool_call_id?: string; tool_calls?: WireCall[] }[];
  [field: string]: unknown;
}
type WireCall = { id: string; function: { name: string; arguments: string } };
type Answer = { status?: number; body: unknown; headers?: Record<string, string> };

export const says = (message: object, rest: object = {}, finish_reason = "stop"): Answer => ({
  body: { choices: [{ message: { role: "assistant", content: null, ...message }, finish_reason }], ...rest },
});
export const fine = says({ content: "Fine." });
export const refuses = (status: number, message: string, fields = {}): Answer => ({
  status,
  body: { error: { message, ...fields } },
  headers: { "retry-after": "0" },
});
export const wireCall = (id: string, args: unknown = "{}", extra = {}) => ({
  id,
  type: "function",
  function: { name: "weather", arguments: args },
  ...extra,
});

export const weather = {
  name: "weather",
  description: "Get the weather that a city has today.",
  parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
};
export const hello: ChatRequest = { messages: [{ role: "user", content: "Hello." }], maxOutputTokens: 50 };
export const withTools: ChatRequest = { ...hello, tools: [weather] };

/** A loopback server that misbehaves as told, and a model that talks to it. A list's last answer repeats. */
export async function serve(
  script: Answer[] | ((request: Wire) => Answer | Promise<Answer>),
  { props, ...options }: ModelOptions & { props?: object } = {},
) {
  const requests: Wire[] = [];
  const headers: IncomingHttpHeaders[] = [];
  const server = createServer(async (incoming, response) => {
    headers.push(incoming.headers);
    if (incoming.url === "/props" && props) return void response.end(JSON.stringify(props));
    if (incoming.url !== "/v1/chat/completions") return void response.writeHead(404).end();
    const request = (await json(incoming)) as Wire;
    const turn = requests.push(request) - 1;
    const answer = Array.isArray(script) ? (script[turn] ?? script.at(-1)!) : await script(request);
    response.writeHead(answer.status ?? 200, answer.headers).end(JSON.stringify(answer.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const served = model("served", { baseUrl, ...options });
  return { baseUrl, requests, headers, stop, served, chat: served.chat };
}
