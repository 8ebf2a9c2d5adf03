import { inspect } from "node:util";
import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { adding, guesser, quiz } from "./doubles.js";

test("where no edit has any effect, at most 5% of 200 searches report a gain", { timeout: 120_000 }, async () => {
  let [changed, gains] = [0, 0];
  for (let seed = 0; seed < 200; seed++) {
    const proposer = adding(({ memory }) => [`idle${memory.length}`], seed % 2 === 0);
    const result = await optimize({
      task: quiz(50),
      model: guesser(() => 0.5, seed),
      proposer,
      seed,
      budget: { calls: 150 },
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

test("the screen puts together helpful edits that were proposed apart, and leaves out harmful ones", async () => {
  const count = (system: string, word: string) => system.split(word).length - 1;
  const model = guesser((system) => 1 / (1 + Math.exp(2 - 1.5 * (count(system, "helps") - count(system, "harms")))));
  const texts = ["helps1", "harms1", "helps2", "harms2", "helps3", "harms3"];
  const proposer = adding(({ memory }) => texts.slice(memory.length, memory.length + 1), false);
  const result = await optimize({ task: quiz(), model, proposer, budget: { calls: 400 } });
  expect(result.harness.components.map(({ name }) => name).sort()).toEqual(["helps1", "helps2", "helps3"]);
  const ids = result.candidates.map(({ id }) => id);
  expect(ids).toEqual(expect.arrayContaining(result.candidates.flatMap(({ parents }) => parents)));
});

test("two edits that help alone and fail together are not both chosen", async () => {
  const model = guesser((system) => [0.2, 0.8, 0][system.match(/either/g)?.length ?? 0]!);
  const proposer = adding(({ memory }) => (memory.length < 2 ? [`either${memory.length}`] : []), false);
  expect((await optimize({ task: quiz(), model, proposer })).harness.components).toHaveLength(1);
});

test.each([
  [0.25, 0.65],
  [0.25, 0.05],
  [0.65, 0.9],
  [0.85, 0.65],
])("of a greedy leader at %d and a challenger at %d, the race mostly keeps the better", async (leader, challenger) => {
  const chance = (system: string) => (system.includes("second") ? challenger : system.includes("first") ? leader : 0);
  let right = 0;
  for (let seed = 100; seed < 130; seed++) {
    const model = guesser(chance, seed, { settings: { temperature: 0 } });
    const proposer = adding(({ memory }) => [["first"], ["second"]][memory.length]);
    const { candidates } = await optimize({ task: quiz(), model, proposer, seed, limit: 10 });
    const kept = candidates.some(({ index, outcome }) => index === 2 && outcome !== "dropped");
    right += Number(kept === challenger > leader);
  }
  // On 20 validation instances, luck sometimes puts the worse one ahead.
  expect(right).toBeGreaterThanOrEqual(24);
});
