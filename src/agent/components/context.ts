import { z } from "zod";
import type { Message } from "../../models/contract.js";
import { appendTo, defineKind, type Prompt, type Turn } from "../behaviour.js";
import { specOf } from "../toolbox.js";
import { count } from "./fields.js";
import { offers, parameters } from "./tool-set.js";

/** The strategies of Fan et al., arXiv:2609.20804, as the shares of the window at which they act. */
const strategies: Record<string, { elideAt?: number; summariseAt?: number; recall?: boolean }> = {
  T0: {},
  T1: { elideAt: 0.85 },
  T2: { elideAt: 0.85, recall: true },
  T3: { summariseAt: 0.85 },
  T4: { elideAt: 0.6, summariseAt: 0.85, recall: true },
};
const recentShare = 0.3;
const summaryShare = 0.1;
const recallTool = "recall";

function characters(messages: Message[]): number {
  // Each message costs its template a few tokens more than its text.
  return messages.reduce((total, message) => total + 16 + textOf(message).length, 0);
}

function textOf(message: Message): string {
  const calls = message.role === "assistant" ? (message.calls ?? []) : [];
  return [message.content, ...calls.map((call) => `${call.name}(${JSON.stringify(call.arguments)})`)].join(" ");
}

function promptCharacters({ system, examples, history, tools }: Prompt): number {
  return system.length + characters(examples) + characters(history) + JSON.stringify(tools.map(specOf)).length;
}

/** Where each turn begins. A turn is a reply with its results, and is never split. */
function turnStarts(history: Message[]): number[] {
  return history.flatMap(({ role }, index) => (role === "assistant" ? [index] : []));
}

export const context = defineKind({
  description:
    'Keeps the prompt within `window` tokens by a `strategy`. "T0" does nothing, and overflow ends the episode. "T1" turns old results into stubs at 85% of the window, and "T2" adds a `recall` tool to get them back. "T3" has the model fold the older turns into a running summary at 85%. "T4" does as T2 at 60%, then as T3 if still at 85%. The system prompt, the request and the recent turns (30% of the window, and at least two) are never touched.',
  modes: ["long-context"],
  strategy: "manage-context",
  fields: { strategy: z.enum(["T0", "T1", "T2", "T3", "T4"]), window: count },
  summary: ({ strategy, window }) => `manages a ${window}-token window by ${strategy}`,
  start({ strategy, window }, scene) {
    const { elideAt = Infinity, summariseAt = Infinity, recall = false } = strategies[strategy]!;
    const elided = new Map<number, string>();
    let folded = { until: 1, summary: "" };
    // Set from the server's own count after each reply.
    let tokensPerCharacter = 0.25;
    const fullness = (size: number): number => (size * tokensPerCharacter) / window;
    const stub = (index: number): string => (recall ? `[Removed. recall id ${index}]` : "[Removed.]");

    function shown(prompt: Prompt): Prompt {
      const kept = prompt.history
        .map((message, index) => (elided.has(index) ? { ...message, content: stub(index) } : message))
        .toSpliced(1, folded.until - 1);
      const history = folded.until > 1 ? appendTo(kept, 0, `Summary of your work so far: ${folded.summary}`) : kept;
      // Recall stays hidden until there is something to recall, so that all strategies share their calls up to there.
      const hidden = recall && elided.size === 0;
      return { ...prompt, history, tools: prompt.tools.filter(({ name }) => !hidden || name !== recallTool) };
    }

    function recentStart(history: Message[]): number {
      const starts = turnStarts(history);
      const fitting = starts.find((start) => fullness(characters(history.slice(start))) <= recentShare);
      return Math.max(folded.until, Math.min(fitting ?? Infinity, starts.at(-2) ?? 1));
    }

    function elide(history: Message[]): void {
      const before = elided.size;
      history.slice(0, recentStart(history)).forEach(({ role, content }, index) => {
        if (role === "tool" && index >= folded.until && content.length > 2 * stub(index).length)
          elided.set(index, content);
      });
      if (elided.size > before) scene.acted();
    }

    async function summarise(prompt: Prompt): Promise<void> {
      const until = recentStart(prompt.history);
      if (until <= folded.until) return;
      const older = shown(prompt).history.slice(0, 1 + until - folded.until);
      const { text, failure } = await scene.chat({
        messages: [
          {
            role: "system",
            content: "Summarise this agent's work so far. Keep every name, number and result that it still needs.",
          },
          { role: "user", content: older.map((message) => `${message.role}: ${textOf(message)}`).join("\n") },
        ],
        maxOutputTokens: Math.min(prompt.maxOutputTokens, Math.ceil(window * summaryShare)),
      });
      if (failure) return;
      folded = { until, summary: text };
      scene.acted();
    }

    const recalls = offers({
      name: recallTool,
      description: "Get back a tool result that was removed.",
      parameters: parameters({ id: { type: "integer" } }),
      run: ({ id }) => elided.get(id as number) ?? Promise.reject(new Error(`No result ${id} was removed.`)),
    });
    const overflow: Turn = { text: "", calls: [], failure: "overflow", usage: {}, seconds: 0 };
    return {
      ...(recall && recalls),
      async chat(prompt, next) {
        const level = (): number => fullness(promptCharacters(shown(prompt)));
        if (level() >= elideAt) elide(prompt.history);
        if (level() >= summariseAt) await summarise(prompt);
        if (level() > 1) return overflow;
        const request = shown(prompt);
        const reply = await next(request);
        const { inputTokens } = reply.usage;
        if (inputTokens) tokensPerCharacter = inputTokens / promptCharacters(request);
        return inputTokens && inputTokens > window ? overflow : reply;
      },
    };
  },
});
