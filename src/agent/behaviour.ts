import type { z } from "zod";
import type { JsonObject } from "../base/json.js";
import type { Call, FailureMode, Strategy } from "../base/terms.js";
import type { ChatRequest, Message, Reply } from "../models/contract.js";
import type { ToolCall } from "../trajectory/record.js";
import type { Tool } from "./task.js";

/** What the model is about to be shown. Components return changed copies, and never alter what happened. */
export interface Prompt extends Omit<ChatRequest, "messages" | "tools"> {
  system: string;
  examples: Message[];
  /** Starts with the task's request. */
  history: Message[];
  tools: Tool[];
  seed: number;
}

/** A reply, or one that the named component gave in the model's place. */
export type Turn = Reply & { author?: string };

export type Outcome = ToolCall & { result: string };

/** Accepts an answer, perhaps changed, or sends the agent back to work. */
export type Verdict = { answer: string } | { block: string };

/** A component's part in one episode. `chat` and `call` wrap the step, and may skip `next` or use it several times. */
export interface Behaviour {
  tools?(tools: Tool[]): Tool[];
  chat?(prompt: Prompt, next: (prompt: Prompt) => Promise<Turn>): Promise<Turn>;
  call?(call: Call, next: (call: Call) => Promise<Outcome>): Promise<Outcome>;
  finish?(answer: string): Verdict | Promise<Verdict>;
}

/** The episode, as one component sees it. */
export interface Scene {
  input: string;
  /** The calls so far, with their results. */
  calls: readonly Outcome[];
  /** The task's own tools, before any component changed them. */
  taskTools: readonly Tool[];
  /** Records that the component changed something. */
  acted(): void;
  /** Records that the component's code failed. */
  faulted(message: string): void;
  /** A call to the model outside the conversation, counted in the episode's cost. */
  chat(request: ChatRequest): Promise<Reply>;
  /** A call to one of the task's own tools, recorded inside the call being served. */
  callTaskTool(name: string, args: JsonObject): Promise<Outcome>;
  /** Runs a fresh agent on the same model and environment, and gives its answer. */
  delegate(job: { instructions: string; input: string; tools: Tool[] }): Promise<string>;
}

export interface Kind<Shape extends z.ZodRawShape = z.ZodRawShape> {
  /** Serves as both the user's docs and the proposers' reference. */
  description: string;
  modes: FailureMode[];
  strategy: Strategy;
  /** On disk, `text` is kept in a .md file and `code` in a .js file. */
  fields: Shape;
  /** What this one does, in a line of a report. */
  summary(component: Fields<Shape>): string;
  start(component: Fields<Shape>, scene: Scene): Behaviour;
}

type Fields<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>> & { name: string };

export function defineKind<Shape extends z.ZodRawShape>(kind: Kind<Shape>): Kind<Shape> {
  return kind;
}

/** The behaviour of a component that only changes what the model is shown. Returning nothing means no change. */
export function reshapes(scene: Scene, change: (prompt: Prompt) => Partial<Prompt> | undefined): Behaviour {
  return {
    chat(prompt, next) {
      const changes = change(prompt);
      if (!changes) return next(prompt);
      scene.acted();
      return next({ ...prompt, ...changes });
    },
  };
}

export function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}

/** Adds text to one message. A turn of its own would break the alternation that some servers demand. */
export function appendTo(history: Message[], index: number, text: string): Message[] {
  const message = history.at(index)!;
  return history.with(index, { ...message, content: paragraphs(message.content, text) });
}

export function refusal(call: Call, reason: string): Outcome {
  return { ...call, result: reason, isError: true };
}
