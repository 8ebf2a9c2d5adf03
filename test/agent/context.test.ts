import * as fc from "fast-check";
import { expect, test } from "vitest";
import { play, toolNames } from "./play.js";

const tokensOf = ({ messages, tools }) => Math.ceil(JSON.stringify([messages, tools]).length / 4);
const isSummary = ({ messages }) => messages[0].content.startsWith("Summarise");

/** An agent that reads results of the given sizes, turn by turn, then finishes. */
function reading(strategy, window, turns, last = "Done.") {
  const read = { name: "read", description: "", parameters: {}, run: ({ size }) => "x".repeat(size) };
  const start = () => ({ tools: [read], grade: () => ({ score: 1, feedback: "" }) });
  let turn = 0;
  const script = (request) => {
    if (isSummary(request)) return "I read things.";
    const sizes = turns[turn++];
    if (!sizes) return turn === turns.length + 1 ? last : "Done.";
    return { calls: sizes.map((size, index) => ({ id: `c${turn}-${index}`, name: "read", arguments: { size } })) };
  };
  return play([{ kind: "context", strategy, window }], script, { start, maxSteps: 100 });
}

const longRun = Array(30).fill([800]);

test("T1 to T4 stay inside the window, keep the task and recent turns, and never split a call from its result", async () => {
  const turns = fc.array(fc.array(fc.integer({ min: 0, max: 700 }), { minLength: 1, maxLength: 2 }), {
    minLength: 12,
    maxLength: 20,
  });
  await fc.assert(
    fc.property(
      fc.constantFrom("T1", "T2", "T3", "T4"),
      fc.integer({ min: 2500, max: 4000 }),
      turns,
      async (strategy, window, sizes) => {
        const { requests, trajectory } = await reading(strategy, window, sizes);
        expect(trajectory.stop).toBe("finished");
        for (const request of requests) expect(tokensOf(request)).toBeLessThanOrEqual(window);
        requests
          .filter((request) => !isSummary(request))
          .forEach(({ messages }, turn) => {
            expect(messages[0].content).toBe("You do the shopping.");
            expect(messages[1].content).toContain(trajectory.steps[1].text);
            const results = messages.filter(({ role }) => role === "tool");
            expect(results.map(({ callId }) => callId)).toEqual(
              messages.flatMap(({ calls = [] }) => calls.map(({ id }) => id)),
            );
            const recent = sizes.slice(Math.max(0, turn - 2), turn).flat();
            expect(results.slice(results.length - recent.length).map(({ content }) => content.length)).toEqual(recent);
          });
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test("T0 overflows where the others go on", async () => {
  const stops = [];
  for (const strategy of ["T0", "T1", "T2", "T3", "T4"])
    stops.push((await reading(strategy, 3000, longRun)).trajectory.stop);
  expect(stops).toEqual(["overflow", "finished", "finished", "finished", "finished"]);
});

test("recall is offered once something was removed, and brings it back", async () => {
  const { requests, calls } = await reading("T2", 3000, longRun, ["recall", { id: 2 }]);
  expect([toolNames(requests[0]), toolNames(requests.at(-1))]).toEqual([["read"], ["read", "recall"]]);
  expect(requests.at(-1).messages[3].content).toBe("[Removed. recall id 2]");
  expect(calls.at(-1).result).toBe("x".repeat(800));
});

test("T3 carries its summary forward, and pays for it", async () => {
  const { requests, trajectory } = await reading("T3", 3000, longRun);
  expect(requests.at(-1).messages[1].content).toContain("I read things.");
  expect(requests.filter(isSummary)[1].messages[1].content).toContain("I read things.");
  expect(trajectory.usage.outputTokens).toBe(10 * requests.length);
});
