import type { Step, Trajectory } from "../../src/trajectory/record.js";

export function call(name: string, args: object | string = {}, result = "ok", isError?: boolean): Step {
  const given = typeof args === "string" ? args : { ...args };
  return { role: "agent", text: "", calls: [{ id: "1", name, arguments: given, result, isError }] };
}

export function say(text: string): Step {
  return { role: "agent", text, calls: [] };
}

/** A failed episode, unless `fields` say otherwise. Its request is step 1. */
export function episode(id: string, steps: Step[], fields: Partial<Trajectory> = {}): Trajectory {
  const request: Step = { role: "user", text: `Refund order A-100 (${id}).`, calls: [] };
  return { id, steps: [request, ...steps], usage: {}, stop: "finished", score: 0, ...fields };
}

export const lookUp = call("get_order", { order_id: "A-100" }, '{"payment":"card_77"}');
export const refund = call("refund", { payment_id: "card_77" });
export const goodSteps = [lookUp, refund, say("Refunded.")];
