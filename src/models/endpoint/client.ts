import { isObject } from "../../base/json.js";
import { totalUsage, type Usage } from "../../base/terms.js";
import type { ChatRequest, Model, Reply } from "../contract.js";
import { callsInText } from "../text-calls.js";
import { apiKeyFor, isHosted } from "./access.js";
import type { EndpointOptions } from "./model.js";
import type { Habit } from "./quirks.js";
import { replyOf, usageOf } from "./reply.js";
import { offeredTools } from "./request.js";
import { sender } from "./sender.js";
import { transportTo } from "./transport.js";
import { countProbe, mayLackTools, toolProbe, toolProbeTokens, truncationWatch } from "./unseen.js";

/** Chats with one endpoint, making sure that the model saw what it was sent. Replies are not priced yet. */
export function connect(name: string, options: EndpointOptions): Model["chat"] {
  const { baseUrl } = options;
  const transport = transportTo(baseUrl, apiKeyFor(baseUrl, options), options.timeoutSeconds);
  const habits = new Set<Habit>(options.tools === "text" ? ["tools-in-text"] : []);
  const send = sender(name, options, transport, habits);
  const looksCut = truncationWatch();
  const probes = new Map<ChatRequest, Promise<number | undefined>>();
  let toolsArrive = options.tools === "native" || isHosted(baseUrl);
  let asked: Promise<void> | undefined;
  let warned = false;

  /** llama-server says whether the model's template can show tools. */
  async function askAboutTools(): Promise<void> {
    const props = await transport.look("../props");
    const abilities = isObject(props) ? props.chat_template_caps : undefined;
    if (isObject(abilities) && abilities.supports_tools === false) habits.add("tools-in-text");
  }

  /** A probe is sent once, and charged to the reply that needed it. */
  function tokensIn(probe: ChatRequest, spent: Usage[], signal?: AbortSignal): Promise<number | undefined> {
    if (!probes.has(probe)) {
      const counted = send(probe, signal).then((outcome) => {
        const usage = "completion" in outcome ? usageOf(outcome.completion) : {};
        spent.push(usage);
        return usage.inputTokens;
      });
      probes.set(probe, counted);
      counted.catch(() => probes.delete(probe));
    }
    return probes.get(probe)!;
  }

  async function chat(request: ChatRequest, signal?: AbortSignal, spent: Usage[] = []): Promise<Reply> {
    const { messages } = request;
    const tools = offeredTools(request);
    if (tools.length && !toolsArrive) {
      asked ??= askAboutTools();
      await asked;
    }
    const outcome = await send(request, signal);
    const { seconds } = outcome;
    if ("failure" in outcome) {
      // A prompt that was refused costs nothing. What a lost reply cost is unknown.
      const usage = outcome.failure === "overflow" ? { inputTokens: 0, outputTokens: 0 } : {};
      return { text: "", calls: [], failure: outcome.failure, usage: totalUsage([usage, ...spent]), seconds };
    }
    const reply: Reply = { ...replyOf(outcome.completion, messages), seconds };
    const count = reply.usage.inputTokens;
    spent.push(reply.usage);
    toolsArrive ||= reply.calls.length > 0;
    if (count && tools.length && !toolsArrive && !outcome.inText && mayLackTools(messages, tools, count)) {
      const probed = await tokensIn(toolProbe, spent, signal);
      if (probed && probed !== count && probed < toolProbeTokens) {
        habits.add("tools-in-text");
        return chat(request, signal, spent);
      }
    }
    if (count && !isHosted(baseUrl) && looksCut(messages, tools, count)) {
      if (((await tokensIn(countProbe, spent, signal)) ?? 0) !== count) {
        if (!warned)
          process.emitWarning(
            `${baseUrl} cut a prompt to ${count} tokens, which counts as an overflow. Raise the server's window (in Ollama, OLLAMA_CONTEXT_LENGTH).`,
          );
        warned = true;
        return { text: "", calls: [], failure: "overflow", usage: totalUsage(spent), seconds };
      }
    }
    if (outcome.inText && tools.length && !reply.calls.length) {
      const { text, calls } = callsInText(
        reply.text,
        tools.map((tool) => tool.name),
      );
      reply.text = text;
      reply.calls = calls.map((call, at) => ({ ...call, id: `call${messages.length}n${at}` }));
    }
    if (outcome.unlimited && reply.cutOff) reply.failure = "overflow";
    return { ...reply, usage: totalUsage(spent) };
  }
  return (request, signal) => chat(request, signal);
}
