import { type Call, totalUsage } from "../base/terms.js";
import type { ChatRequest, Model, Reply } from "../models/contract.js";
import { answerOf, type Step, type ToolCall, type Trajectory } from "../trajectory/record.js";
import type { Behaviour, Outcome, Prompt, Scene, Turn, Verdict } from "./behaviour.js";
import { activeComponents, kindOf } from "./components/index.js";
import { genericHarness, type Harness } from "./harness.js";
import { type Agent, loop } from "./loop.js";
import { defaultOutputTokens, type Tool } from "./task.js";
import { execute, Interruption, specOf } from "./toolbox.js";

export interface Assignment {
  model: Model;
  /** Already parsed. */
  harness: Harness;
  instructions: string;
  input: string;
  tools: Tool[];
  maxSteps?: number;
  maxOutputTokens?: number;
  trial?: number;
  signal?: AbortSignal;
}

/** Nests the wrappers around `core`, the first outermost. */
function layered<In, Out>(
  wrappers: (((value: In, next: (value: In) => Out) => Out) | undefined)[],
  core: (value: In) => Out,
): (value: In) => Out {
  return wrappers.reduceRight<(value: In) => Out>(
    (next, wrap) => (wrap ? (value: In) => wrap(value, next) : next),
    core,
  );
}

function requestFor({ system, examples, history, tools, ...settings }: Prompt): ChatRequest {
  return {
    messages: [...(system ? [{ role: "system" as const, content: system }] : []), ...examples, ...history],
    ...(tools.length > 0 && { tools: tools.map(specOf) }),
    ...settings,
  };
}

/** Puts a harness around a model and runs the loop, writing what happens into `record`. */
export async function perform(assignment: Assignment, record: Trajectory): Promise<void> {
  const {
    model,
    harness,
    instructions,
    input,
    signal,
    trial = 1,
    maxSteps = 30,
    maxOutputTokens = defaultOutputTokens,
  } = assignment;
  const calls: Outcome[] = [];
  let inner: ToolCall[] = [];
  let turns = 0;
  let called = false;

  async function chat(request: ChatRequest): Promise<Reply> {
    signal?.throwIfAborted();
    const reply = await model.chat({ seed: trial, ...request }, signal);
    called = true;
    record.usage = totalUsage([record.usage, reply.usage]);
    record.seconds = (record.seconds ?? 0) + reply.seconds;
    return reply;
  }

  const timed = (tool: Tool): Tool => ({
    ...tool,
    async run(args, toolSignal) {
      const start = performance.now();
      try {
        return await tool.run(args, toolSignal);
      } finally {
        record.seconds = (record.seconds ?? 0) + Math.floor(performance.now() - start) / 1000;
      }
    },
  });
  const taskTools = assignment.tools.map(timed);

  const sceneFor = (name: string): Scene => ({
    input,
    calls,
    taskTools,
    chat,
    acted() {
      record.acted = { ...record.acted, [name]: (record.acted?.[name] ?? 0) + 1 };
    },
    faulted(message) {
      record.faults = { [name]: message, ...record.faults };
    },
    async callTaskTool(tool, args) {
      const outcome = await execute(taskTools, { id: `inner${inner.length + 1}`, name: tool, arguments: args }, signal);
      inner.push(outcome);
      return outcome;
    },
    async delegate(job) {
      const side: Trajectory = { id: name, steps: [], usage: {} };
      const settings = { model: { ...model, chat }, harness: genericHarness, trial, maxSteps, maxOutputTokens, signal };
      await perform({ ...settings, ...job }, side).catch((cause) => {
        throw new Interruption("A sub-agent was interrupted.", { cause });
      });
      inner.push(...side.steps.flatMap((step) => step.calls));
      if (side.stop !== "finished") throw new Error(`The sub-agent stopped early: ${side.stop}.`);
      return answerOf(side);
    },
  });

  const behaviours: Behaviour[] = activeComponents(harness, input).map((component) =>
    kindOf(component).start(component, sceneFor(component.name)),
  );
  const tools = behaviours.reduce((current, behaviour) => behaviour.tools?.(current) ?? current, taskTools);
  const system: Step = { role: "system", text: instructions, calls: [] };
  record.tools = tools.map(specOf);
  record.steps.push(system);

  const ask = layered<Prompt, Promise<Turn>>(
    behaviours.map((behaviour) => behaviour.chat),
    (prompt) => {
      if (turns++ === 0) system.text = prompt.system;
      return chat(requestFor(prompt));
    },
  );
  const serve = layered<Call, Promise<Outcome>>(
    behaviours.map((behaviour) => behaviour.call),
    (call) => execute(tools, call, signal),
  );
  const agent: Agent = {
    reply: (history) => ask({ system: instructions, examples: [], history, tools, maxOutputTokens, seed: trial }),
    async call(call) {
      const outcome = await serve(call);
      calls.push(inner.length > 0 ? { ...outcome, inner } : outcome);
      inner = [];
      return calls.at(-1)!;
    },
    async finish(answer) {
      let verdict: Verdict = { answer };
      for (const { finish } of behaviours) if (finish && "answer" in verdict) verdict = await finish(verdict.answer);
      return verdict;
    },
  };
  record.stop = await loop(agent, input, record.steps, maxSteps).catch((error) => {
    throw error instanceof Interruption ? error.cause : error;
  });
  // An episode that hooks ran alone cost nothing, which is not the same as unknown.
  if (!called) record.usage = { inputTokens: 0, outputTokens: 0, costUsd: 0 };
}
