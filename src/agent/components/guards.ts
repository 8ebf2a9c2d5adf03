import { z } from "zod";
import { canonical } from "../../base/json.js";
import type { Call } from "../../base/terms.js";
import { callsInText } from "../../models/text-calls.js";
import { defineKind, refusal } from "../behaviour.js";
import { count, toolName } from "./fields.js";

export const repairCalls = defineKind({
  description: "Turns a call that the model left in its text into a real call.",
  modes: ["tool-use"],
  strategy: "hooks",
  fields: {},
  summary: () => "repairs calls left in the text",
  start: (_, scene) => ({
    async chat(prompt, next) {
      const reply = await next(prompt);
      if (reply.calls.length > 0 || reply.failure) return reply;
      const found = callsInText(
        reply.text,
        prompt.tools.map(({ name }) => name),
      );
      if (found.calls.length === 0) return reply;
      scene.acted();
      const calls = found.calls.map((call, index) => ({ ...call, id: `repair${scene.calls.length + index}` }));
      return { ...reply, text: found.text, calls };
    },
  }),
});

export const stopRepeats = defineKind({
  description: "Refuses a call that was already made `limit` times with the same arguments.",
  modes: ["planning"],
  strategy: "hooks",
  fields: { limit: count.default(1) },
  summary: ({ limit }) => `refuses a call already made ${limit === 1 ? "once" : `${limit} times`}`,
  start({ limit }, scene) {
    const made = new Map<string, number>();
    const keyOf = (call: Call): string => canonical([call.name, call.arguments]);
    return {
      async call(call, next) {
        const times = made.get(keyOf(call)) ?? 0;
        made.set(keyOf(call), times + 1);
        if (times < limit) return next(call);
        scene.acted();
        return refusal(call, "You already made this call. Use its result, and take the next step.");
      },
    };
  },
});

export const gateFinish = defineKind({
  description:
    "Sends the agent back, at most `retries` times, when it finishes before each tool in `required` has been called without error.",
  modes: ["instruction-following", "planning"],
  strategy: "hooks",
  fields: { required: z.array(toolName).min(1), retries: count.default(2) },
  summary: ({ required }) => `allows no finish before ${required.join(", ")}`,
  start({ required, retries }, scene) {
    let blocked = 0;
    return {
      finish(answer) {
        const done = scene.calls.flatMap((call) => [call, ...(call.inner ?? [])]).filter(({ isError }) => !isError);
        const owed = required.filter((tool) => !done.some(({ name }) => name === tool));
        if (owed.length === 0 || blocked++ >= retries) return { answer };
        scene.acted();
        return { block: `You have not finished. You still need to call ${owed.join(", then ")}.` };
      },
    };
  },
});
