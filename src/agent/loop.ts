import type { Call } from "../base/terms.js";
import type { Message } from "../models/contract.js";
import { hookModel, type Step, type StopReason } from "../trajectory/record.js";
import type { Outcome, Turn, Verdict } from "./behaviour.js";

/** The loop's three seams. A harness changes what is behind them, never the loop. */
export interface Agent {
  reply(history: Message[]): Promise<Turn>;
  call(call: Call): Promise<Outcome>;
  finish(answer: string): Promise<Verdict>;
}

/** Runs an agent on a request, adding to `steps` as it goes so that an outage leaves what came before it. */
export async function loop(agent: Agent, input: string, steps: Step[], maxSteps: number): Promise<StopReason> {
  const history: Message[] = [];
  const tell = (text: string): void => {
    history.push({ role: "user", content: text });
    steps.push({ role: "user", text, calls: [] });
  };

  tell(input);
  for (let turn = 0; turn < maxSteps; turn++) {
    const { text, calls, echo, failure, author, ...measures } = await agent.reply([...history]);
    const outcomes: Outcome[] = [];
    const step: Step = {
      role: "agent",
      text,
      calls: outcomes,
      ...measures,
      ...(author && { model: hookModel(author) }),
    };
    if (failure !== "overflow") steps.push(step);
    if (failure) return failure;

    for (const call of calls) outcomes.push(await agent.call(call));
    const made = outcomes.map(({ id, name, arguments: args }) => ({ id, name, arguments: args }));
    history.push({ role: "assistant", content: text, ...(made.length > 0 && { calls: made }), ...(echo && { echo }) });
    for (const { id, result } of outcomes) history.push({ role: "tool", callId: id, content: result });
    if (calls.length > 0) continue;

    const verdict = await agent.finish(text);
    if ("answer" in verdict) {
      if (verdict.answer !== text) steps.push({ role: "agent", text: verdict.answer, calls: [], model: "harness" });
      return "finished";
    }
    tell(verdict.block);
  }
  return "max-steps";
}
