import type { Task } from "../../src/agent/task.js";
import { seeded } from "../../src/base/random.js";

export interface Order {
  item: string;
  count: number;
  price: number;
  wallet: number;
}

const text = { type: "string" };
const schema = (properties: object) => ({
  type: "object",
  properties: { ...properties },
  required: Object.keys(properties),
});

/** A small task for tests: look up a price and the wallet, then buy if the total fits and decline if not. */
export function shopTask(instances = 100): Task<Order> {
  return {
    name: "shop",
    settings: {},
    instructions: "You do the shopping.",
    maxSteps: 8,
    maxOutputTokens: 100,
    instances: Array.from({ length: instances }, (_, index) => {
      const random = seeded("shop", index);
      const data = {
        item: `item-${index}`,
        count: random.integer(2, 9),
        price: random.integer(5, 40),
        wallet: random.integer(30, 220),
      };
      return { id: `order-${index}`, input: `Get ${data.count} of ${data.item}.`, data };
    }),
    start({ data }) {
      const orders: string[] = [];
      const right = JSON.stringify([data.item, data.count * data.price <= data.wallet ? "buy" : "decline"]);
      return {
        tools: [
          {
            name: "price",
            description: "An item's price.",
            parameters: schema({ item: text }),
            run({ item }) {
              if (item !== data.item) throw new Error("No such item.");
              return { price: data.price };
            },
          },
          {
            name: "wallet",
            description: "The money left.",
            parameters: schema({}),
            run: () => ({ left: data.wallet }),
          },
          { name: "weather", description: "Today's weather.", parameters: schema({}), run: () => "Rain. ".repeat(50) },
          {
            name: "settle",
            description: "Buy or decline.",
            parameters: schema({ item: text, choice: { enum: ["buy", "decline"] } }),
            run: ({ item, choice }) => `Noted as ${orders.push(JSON.stringify([item, choice]))}.`,
          },
        ],
        grade: () =>
          orders.join() === right ? { score: 1, feedback: "Right." } : { score: 0, feedback: "Not settled rightly." },
      };
    },
    async solve({ data: { item, count } }, call) {
      const { price } = JSON.parse(await call("price", { item }));
      const { left } = JSON.parse(await call("wallet"));
      await call("settle", { item, choice: price * count <= left ? "buy" : "decline" });
      return "Settled.";
    },
  };
}
