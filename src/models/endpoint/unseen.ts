import type { ToolSpec } from "../../base/terms.js";
import type { ChatRequest, Message } from "../contract.js";

// Some servers answer 200 to a prompt that the model saw only part of. The only sign is their count of its tokens.

/** No server's window is smaller, so a lower count is not one that was cut. */
const smallestWindow = 200;
const rememberedPrompts = 2000;

function textOf(message: Message): string {
  const calls = message.role === "assistant" ? (message.calls ?? []) : [];
  return message.content + calls.map((call) => JSON.stringify(call.arguments)).join("");
}

function lengthOf(texts: string[]): number {
  return texts.reduce((total, text) => total + text.length, 0);
}

/** Tokenizers do not join words, so text has at least about as many tokens as words. */
function wordsIn(texts: string[]): number {
  return texts.reduce((total, text) => total + (text.match(/[\p{L}\p{M}\p{N}]+/gu)?.length ?? 0), 0);
}

/** Tells whether a prompt's token count is too small for its words, or has stalled while its conversation grew. */
export function truncationWatch(): (messages: Message[], tools: ToolSpec[], inputTokens: number) => boolean {
  const counts = new Map<string, number>();
  return (messages, tools, inputTokens) => {
    if (inputTokens < smallestWindow) return false;
    const texts = messages.map(textOf);
    const keyOf = (start: string[]): string =>
      [
        tools.map(({ name, description }) => name + description.length),
        start.map(({ length }) => length),
        start.at(-1)?.slice(-64),
      ].join("|");
    const turn = messages.findLastIndex(({ role }) => role === "assistant");
    const before = turn < 0 ? undefined : counts.get(keyOf(texts.slice(0, turn)));
    counts.set(keyOf(texts), inputTokens);
    if (counts.size > rememberedPrompts) counts.delete(counts.keys().next().value!);
    const characters = lengthOf(texts);
    if (characters > 4 * inputTokens && inputTokens < 0.8 * wordsIn(texts)) return true;
    // Templates drop earlier reasoning when the user speaks again, which rightly shortens the prompt.
    const shedsReasoning =
      messages.at(-1)?.role === "user" && messages.some((message) => "echo" in message && message.echo);
    if (before === undefined || shedsReasoning || characters < inputTokens) return false;
    return inputTokens - before < wordsIn(texts.slice(turn)) / 2;
  };
}

/** Whether the count leaves room for doubt that the prompt held the tools. */
export function mayLackTools(messages: Message[], tools: ToolSpec[], inputTokens: number): boolean {
  return inputTokens < (lengthOf(messages.map(textOf)) + JSON.stringify(tools).length) / 4.1;
}

/** A tiny request, whose count shows whether the server counts at all. */
export const countProbe: ChatRequest = { messages: [{ role: "user", content: "Say yes." }], maxOutputTokens: 16 };

export const toolProbeTokens = 200;

/** The same with a tool that takes `toolProbeTokens` or more, if the server shows tools to the model. */
export const toolProbe: ChatRequest = {
  ...countProbe,
  tools: [
    { name: "wait", description: "wait ".repeat(toolProbeTokens), parameters: { type: "object", properties: {} } },
  ],
};
