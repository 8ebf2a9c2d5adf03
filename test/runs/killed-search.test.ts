import { cpSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { seeded } from "../../src/base/random.js";
import { type Model, Outage } from "../../src/models/contract.js";
import { type OptimizeOptions, optimize } from "../../src/search/optimize.js";
import { adding, copycat, guesser, quiz } from "../search/doubles.js";
import { scratch } from "../support/files.js";
import { scriptedModel } from "../support/scripted-model.js";
import { shopTask } from "../support/shop-task.js";
import { linesOf, outcomeOf } from "./support.js";

const noisy = {
  task: quiz(50),
  model: guesser((system) => Math.min(0.9, system.length / 60)),
  proposer: adding(({ memory }) => [`a-longer-hint-${memory.length}`]),
};
const shop = { task: shopTask(30), model: { ...copycat(), settings: { temperature: 0 } } };
const writer = scriptedModel(({ messages }) => "Think. ".repeat(messages[0]!.content.split("Score").length), {
  name: "writer",
});
const searches: [string, OptimizeOptions][] = [
  ["tools and a teacher", { ...shop, method: "few-shot" }],
  ["a model that writes the edits", { ...noisy, method: "opro", proposer: writer, budget: { calls: 200 } }],
  [
    "a cap on dollars that binds",
    { ...noisy, task: { ...quiz(50), maxOutputTokens: 1000 }, budget: { usd: 0.012 }, concurrency: 16 },
  ],
  ["restarts", { ...noisy, restarts: 2, budget: { tokens: 12_000 } }],
  ["the study's procedure", { ...noisy, method: "study", budget: { calls: 200 } }],
];

let orders = 0;

/** Replies come back in another order each time. `before` is told each call's number, and the calls in flight. */
async function search(options: OptimizeOptions, dir: string, before = (_call: number, _inFlight: number) => {}) {
  const random = seeded("order", ++orders);
  let [calls, inFlight] = [0, 0];
  const watched = (model: Model): Model => ({
    ...model,
    async chat(request) {
      before(++calls, ++inFlight);
      for (let ticks = random.integer(1, 3); ticks > 0; ticks--) await setImmediate();
      inFlight--;
      return model.chat(request);
    },
  });
  const proposer = options.proposer === writer ? watched(writer) : options.proposer;
  const report = await optimize({ ...options, model: watched(options.model), proposer, dir });
  return {
    outcome: outcomeOf(report),
    calls,
    searchCalls: Math.max(...report.candidates.map(({ spent }) => spent.calls)),
  };
}

function somePoints(name: string, calls: number, count: number) {
  return seeded("points", name)
    .shuffle(Array.from({ length: calls }, (_, before) => before + 1))
    .slice(0, count);
}

test.each(searches)(
  "killed at 10 random points, a search with %s resumes to its undisturbed result",
  async (name, options) => {
    const whole = await search(options, scratch());
    const [dir, points] = [scratch(), somePoints(name, whole.calls, 10)];
    const kills: { left: string; call: number; inFlight: number }[] = [];
    // Nothing is buffered, so a copy taken in mid-call is what kill -9 leaves. killed-search.real.test.ts sends the signal.
    await search(options, dir, (call, inFlight) => {
      if (!points.includes(call)) return;
      kills.push({ left: scratch(), call, inFlight });
      cpSync(dir, kills.at(-1)!.left, { recursive: true });
    });
    expect(kills).toHaveLength(10);
    for (const { left, call, inFlight } of kills) {
      expect(linesOf(left, "replies")).toHaveLength(call - inFlight);
      expect(await search(options, left)).toEqual({ ...whole, calls: whole.calls - (call - inFlight) });
    }
  },
);

test.each(searches)(
  "after its endpoint goes down, a search with %s resumes to its undisturbed result",
  async (name, options) => {
    const whole = await search(options, scratch());
    // The search's last call is the hard case: few episodes go missing, and the choice is next.
    for (const point of [...somePoints(name, whole.calls, 1), whole.searchCalls]) {
      const dir = scratch();
      await search(options, dir, (call) => {
        if (call >= point) throw new Outage("503");
      }).catch((error) => expect(error.message).toMatch(/503/));
      expect(await search(options, dir)).toEqual({ ...whole, calls: whole.calls - (point - 1) });
    }
  },
);
