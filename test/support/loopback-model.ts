import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface WireRequest {
  model: string;
  messages: { role: string; content: string | null; tool_calls?: { function: { name: string } }[] }[];
  tools?: { function: { name: string } }[];
}

/** A well-behaved OpenAI-compatible server. The script answers with text or one call as `[name, arguments]`. */
export async function loopbackModel(
  script: (
    request: WireRequest,
    headers: IncomingHttpHeaders,
  ) => string | [string, object?] | Promise<string | [string, object?]>,
) {
  const requests: WireRequest[] = [];
  const server = createServer(async (incoming, response) => {
    if (!incoming.url?.endsWith("/chat/completions")) return void response.writeHead(404).end();
    const request = (await json(incoming).catch(() => undefined)) as WireRequest | undefined;
    if (!request) return;
    requests.push(request);
    const answer = await script(request, incoming.headers);
    const message =
      typeof answer === "string"
        ? { role: "assistant", content: answer }
        : {
            role: "assistant",
            content: null,
            tool_calls: [
              {
                id: `call${request.messages.length}`,
                type: "function",
                function: { name: answer[0], arguments: JSON.stringify(answer[1] ?? {}) },
              },
            ],
          };
    const usage = {
      prompt_tokens: Math.ceil(JSON.stringify([request.messages, request.tools]).length / 4),
      completion_tokens: 10,
    };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: "stop" }], usage }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, requests };
}
