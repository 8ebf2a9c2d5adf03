import { inspect } from "node:util";
import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { adding, guesser, quiz } from "./doubles.js";

test("where no edit has any effect, at most 5% of 200 searches report a gain", { timeout: 120_000 }, async () => {
  const proposer = adding(({ memory }) => [`idle${memory.length}`]);
  let [changed, gains] = [0, 0];
  for (let seed = 0; seed < 200; seed++) {
    const result = await optimize({
      task: quiz(50),
      model: guesser(() => 0.5, seed),
      proposer,
      seed,
      budget: { calls: 200 },
    });
    changed += Number(result.harness.components.length > 0);
    gains += Number(result.verdict.startsWith("Adapting helped"));
  }
  // The bound means something only if luck often did put another harness to the test.
  expect(changed).toBeGreaterThan(50);
  expect(gains).toBeLessThanOrEqual(10);
});

test.each([0, 1, 2])("a planted useful component is told from a useless one (world %d)", async (world) => {
  const model = guesser((system) => (system.includes("useful") ? 0.85 : 0.15), world);
  const proposer = adding(({ memory }) => (memory.length ? undefined : ["useful", "useless"]));
  const result = await optimize({ task: quiz(200), model, proposer });
  const worth = Object.fromEntries(result.components.map(({ name, worth }) => [name, worth!]));
  expect(worth.useful!.low).toBeGreaterThan(0);
  expect(!worth.useless || /no signal.*says: useless/.test(inspect(result))).toBe(true);
});

test("components that never act, or only cost tokens, are pruned", async () => {
  const model = guesser((system) => Number(system.includes("useful")), 0, { settings: { temperature: 0 } });
  const harness = { components: [{ kind: "skill", name: "asleep", text: "Hm.", triggers: ["never seen"] }] };
  const result = await optimize({ task: quiz(), model, harness, proposer: adding(() => ["useful", "useless"]) });
  expect(result.harness.components.map(({ name }) => name)).toEqual(["useful"]);
  expect(result.arms[0]!.name).toBe("starting");
});
