// A scripted model: it calls `lookup` until the prompt's "N steps" are nearly up, then answers. Usage: server.ts DELAY_MS
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

const delay = Number(process.argv[2]);

const server = createServer(async (request, response) => {
  if (!request.url?.endsWith("/chat/completions")) return void response.writeHead(404).end();
  const body = await text(request);
  const steps = Number(/in (\d+) steps/.exec(body)?.[1]);
  const step = body.split(/"role": ?"tool"/).length;
  const call = { id: `call${step}`, type: "function", function: { name: "lookup", arguments: `{"page":${step}}` } };
  const [message, finish_reason] =
    step < steps
      ? [{ role: "assistant", content: null, tool_calls: [call] }, "tool_calls"]
      : [{ role: "assistant", content: "done" }, "stop"];
  const prompt_tokens = Math.ceil(body.length / 4);
  const usage = { prompt_tokens, completion_tokens: 10, total_tokens: prompt_tokens + 10 };
  if (delay) await setTimeout(delay);
  const choices = [{ index: 0, message, finish_reason }];
  response.setHeader("content-type", "application/json");
  response.end(
    JSON.stringify({ id: "reply", object: "chat.completion", created: 0, model: "scripted", choices, usage }),
  );
});
server.listen(0, "127.0.0.1", 2048, () => process.send!((server.address() as AddressInfo).port));
process.on("disconnect", () => process.exit());
