import { defineTask, defineTool } from "harness-lab";
import { z } from "zod";

// Your cases. The agent sees only `input`. Any other field is for the tools and the grader.
const instances = Array.from({ length: 100 }, (_, at) => ({
  input: `Order A${100 + at} is being returned. Settle it.`,
  order: `A${100 + at}`,
  opened: (at * 7) % 11 < 5,
}));

export default defineTask({
  instructions: "You settle returns. Look the order up. A sealed item gets a refund, and an opened one gets credit.",
  instances,

  // Each episode starts with a state of its own.
  setup: () => ({ settled: [] as string[] }),

  tools: ({ instance, state }) => [
    defineTool({
      name: "get_order",
      description: "Get the condition of a returned order.",
      parameters: z.object({ order: z.string() }),
      run({ order }) {
        if (order !== instance.order) throw new Error(`There is no order ${order}.`);
        return { condition: instance.opened ? "opened" : "sealed" };
      },
    }),
    defineTool({
      name: "settle",
      description: "Settle a return.",
      parameters: z.object({ order: z.string(), by: z.enum(["refund", "credit"]) }),
      run({ order, by }) {
        state.settled.push(`${by} for ${order}`);
        return "Settled.";
      },
    }),
  ],

  // A score from 0 to 1, or pass or fail. A search learns from the feedback, so say what was wrong.
  grade(_answer, { instance, state }) {
    const right = `${instance.opened ? "credit" : "refund"} for ${instance.order}`;
    const done = state.settled.join(" and ") || "nothing";
    return { score: done === right, feedback: `Expected ${right}, and got ${done}.` };
  },

  // Optional. It shows that the task can be solved, and can stand in as a search's teacher.
  async solve({ order }, call) {
    const { condition } = JSON.parse(await call("get_order", { order }));
    await call("settle", { order, by: condition === "opened" ? "credit" : "refund" });
    return "The return is settled.";
  },

  maxSteps: 6,
  maxOutputTokens: 128,
});
