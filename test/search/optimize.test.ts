import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import {
  cascade,
  loadHarness,
  optimize,
  type Proposer,
  readRun,
  report,
  runCascade,
  saveReport,
  solveInstance,
  splitInstances,
} from "../../src/index.js";
import { scratch } from "../support/files.js";
import { scriptedModel } from "../support/scripted-model.js";
import { shopTask } from "../support/shop-task.js";
import { adding, copycat, guesser, quiz } from "./doubles.js";

test("free diagnosis learns the decision that a pasted example leaves to chance", async () => {
  const dir = scratch();
  const result = await optimize({ task: shopTask(), model: { ...copycat(), settings: { temperature: 0 } }, dir });
  expect(result).toMatchObject({ testInstances: 60, baselineScore: 0, testLooks: 1 });
  expect(result.exampleScore).toBeLessThan(0.8);
  expect(result.adaptedScore).toBeGreaterThan(0.9);
  expect(result.gainOverExample!.low).toBeGreaterThan(0);
  expect(result.teacher).toBe("the task's reference solver, on 20 training instances");
  expect(result.caveats.join()).toContain("says nothing about the model");
  expect(await loadHarness(result.harnessDir!)).toEqual(result.harness);
  expect(JSON.stringify(await report(dir))).toBe(JSON.stringify(result));
  expect(inspect(result)).toContain("Adapting helped");
});

test("no proposer sees a validation or test instance, and the test runs only after the choice", async () => {
  const task = quiz();
  const splits = splitInstances(task.instances, 0);
  const model = guesser((system) => (system.includes("good") ? 0.9 : 0.2));
  const seen: string[] = [];
  const proposer = adding(({ trajectories, successes, memory }) => {
    seen.push(...JSON.stringify([trajectories, successes, memory]).match(/Question \d+/g)!);
    return [memory.length ? `idle${memory.length}` : "good"];
  });
  await optimize({ task, model, proposer, budget: { calls: 500 } });
  expect(splits.train.map(({ input }) => input)).toEqual(expect.arrayContaining([...new Set(seen)]));
  const heldOut = model.requests.map(({ messages }) =>
    splits.test.some(({ input }) => input === messages.at(-1)!.content),
  );
  expect(heldOut.slice(heldOut.indexOf(true))).toEqual(Array(120).fill(true));
});

test("with no success and no teacher, nothing improves and the report says what to supply", async () => {
  const result = await optimize({ task: shopTask(), model: copycat(), teacher: false });
  expect(result).toMatchObject({ exampleScore: null, teacher: null, gain: { estimate: 0, low: 0, high: 0 } });
  expect(result.verdict).toMatch(/^Nothing improved/);
  expect(result.caveats[0]).toContain("--teacher");
});

test("of a teacher's logs, only successes on training instances are used", async () => {
  const task = shopTask();
  const logs = await Promise.all(task.instances.map((instance) => solveInstance(task, instance)));
  const teacher = logs.map((log) => ({ ...log, instance: undefined, usage: { costUsd: 0.5 } }));
  const result = await optimize({ task, model: copycat(), teacher, method: "few-shot", budget: { calls: 900 } });
  expect(result.teacher).toBe("the logs given, on 20 training instances");
  expect(result.breakEven!.runs).toBe(Math.ceil(result.spentUsd! / (0.5 - result.arms[2]!.costUsd!)));
  const failed = logs.map((log) => ({ ...log, score: 0 }));
  await expect(optimize({ task, model: copycat(), teacher: failed })).rejects.toThrow("is a success on a training");
});

test.each([0.008, 0.015, 0.03])("a cap of $%d holds under concurrency, with the whole test inside it", async (usd) => {
  const model = guesser((system) => Math.min(0.9, system.length / 100));
  const proposer = adding(({ memory }) => [`longer-and-dearer-${memory.length}`], usd > 0.01);
  let plan = "";
  const result = await optimize({
    task: quiz(),
    model,
    proposer,
    budget: { usd },
    concurrency: 16,
    onPlan: (text) => (plan = text),
  });
  expect(result.spentUsd).toBeLessThanOrEqual(usd);
  expect(result.spent.calls).toBe(model.requests.length);
  expect(plan).toContain(`a test on ${result.testInstances} of 60`);
  expect(result.caveats.join()).toContain("The budget ended the search");
});

test("a budget too small for a test is refused with the amount needed, and raising it goes on", async () => {
  const options = { task: quiz(), model: guesser(() => 0.5), dir: scratch() };
  await expect(optimize({ ...options, budget: { calls: 20 } })).rejects.toThrow("Raise it to about 46 calls");
  await expect(report(options.dir)).rejects.toThrow("no held-out result yet");
  expect((await optimize({ ...options, budget: { calls: 46 } })).testInstances).toBe(13);
});

test("running again pays nothing, and a raised budget goes on and counts its second look", async () => {
  const dir = scratch();
  const model = guesser(
    (system) => 0.1 + 0.3 * Number(system.includes("step0")) + 0.55 * Number(system.includes("step4")),
  );
  const options = { task: quiz(), model, proposer: adding(({ memory }) => [`step${memory.length}`]), dir };
  const first = await optimize({ ...options, budget: { calls: 170 } });
  const paid = model.requests.length;
  writeFileSync(join(first.harnessDir!, "step0.md"), "edited");
  expect(JSON.stringify(await optimize({ ...options, budget: { calls: 170 } }))).toBe(JSON.stringify(first));
  expect(model.requests.length).toBe(paid);

  const second = await optimize({ ...options, budget: { calls: 1200 } });
  expect(second.adaptedScore).toBeGreaterThan(first.adaptedScore + 0.2);
  expect(second.caveats.join()).toContain("looked at 2 times");
  expect(new Set(model.requests.map((request) => JSON.stringify(request))).size).toBe(model.requests.length);
  expect(readFileSync(join(first.harnessDir!, "step0.md"), "utf8")).toBe("edited");
  expect(await loadHarness(second.harnessDir!)).toEqual(second.harness);
  await expect(optimize({ ...options, seed: 1 })).rejects.toThrow("seed was 0 and is now 1");
});

test("the cheapest harness within a margin is chosen over a dearer best one", async () => {
  const model = guesser(
    (system, input) => Number(system.includes("full") || (system.includes("lean") && !input.endsWith("7"))),
    0,
    { settings: { temperature: 0 } },
  );
  const proposer = adding(({ memory }) => [["lean"], [`full${"-x".repeat(25)}`]][memory.length]);
  const names = async (within: number) =>
    (await optimize({ task: quiz(), model, proposer, cheapest: { within } })).harness.components.map(({ name }) =>
      name.slice(0, 4),
    );
  expect(await names(0)).toEqual(["full"]);
  expect(await names(0.3)).toEqual(["lean"]);
});

test.each(["study", "few-shot", "random", "sampling"] as const)(
  "the %s baseline runs under the same budget and test",
  async (method) => {
    const result = await optimize({ task: shopTask(50), model: copycat(), method, budget: { calls: 900 } });
    expect(result).toMatchObject({ method, testInstances: 30 });
    expect(result.spent.calls).toBeLessThanOrEqual(900);
    if (method === "sampling") expect(result.harness.components).toMatchObject([{ kind: "voting" }]);
    else expect(result.gain.low).toBeGreaterThan(0);
  },
);

test("OPRO shows its writer the earlier instructions with their scores", async () => {
  const writer = scriptedModel(["Be idle.", "Be good."], { name: "writer" });
  const model = guesser((system) => Number(system.includes("good")));
  expect((await optimize({ task: quiz(), model, method: "opro", proposer: writer })).adaptedScore).toBe(1);
  expect(writer.requests[1]!.messages[0]!.content).toContain("Score 0.00: Be idle.");
});

test("restarts share one budget, and their winners are merged", async () => {
  const model = guesser((system) => 0.05 + 0.45 * (system.match(/left|right/g)?.length ?? 0));
  const proposer = adding(({ key }) => [key.includes("restart") ? "left" : "right"]);
  const result = await optimize({ task: quiz(), model, proposer, restarts: 2, budget: { calls: 900 } });
  expect(result.harness.components.map(({ name }) => name).sort()).toEqual(["left", "right"]);
  expect(result.candidates.find(({ outcome }) => outcome === "chosen")!.parents).toHaveLength(2);
});

test("a mixture solves two kinds of request that no one harness can", async () => {
  const kindOf = (text: string) => /apples|trains/.exec(text)?.[0];
  const base = quiz(100, (index) => `Question ${index} on ${index % 2 ? "apples" : "trains"}`);
  const tools = ["apples", "trains"].map((name) => ({
    name,
    description: name,
    parameters: { type: "object" },
    run: () => "ok",
  }));
  const task: typeof base = {
    ...base,
    start: async (...given) => ({ ...(await base.start(...given)), tools }),
    solve: ({ input }, call) => call(kindOf(input)!).then(() => "right"),
  };
  const model = guesser((system, input) => Number(system === `Answer.\n\n${kindOf(input)}`), 0, {
    settings: { temperature: 0 },
  });
  const proposer = {
    name: "specialist",
    propose: (brief) =>
      adding(() => [kindOf(brief.trajectories.find(({ score }) => !score)!.steps[1]!.text)!]).propose({
        ...brief,
        parent: { components: [] },
      }),
  } satisfies ReturnType<typeof adding>;
  expect((await optimize({ task, model, proposer })).adaptedScore).toBeLessThan(0.65);
  expect((await optimize({ task, model, proposer, mixture: 2 })).adaptedScore).toBe(1);
  // Routes that could go on for ever still leave enough to validate the mixture.
  const restless: Proposer = {
    name: "restless",
    bold: true,
    propose: async (brief) => [...(await proposer.propose(brief)), ...(await adding(() => [brief.key]).propose(brief))],
  };
  const flawed = guesser(
    (system, input) => Number(system === `Answer.\n\n${kindOf(input)}` && !/[23] /.test(input)),
    0,
    {
      settings: { temperature: 0 },
    },
  );
  const capped = await optimize({
    task,
    model: flawed,
    proposer: restless,
    mixture: 2,
    limit: 20,
    budget: { calls: 300 },
  });
  expect(capped.harness.components[0]!.kind).toBe("router");
});

test("a frontier model gives the verdict, the break-even and the cascade's curve", async () => {
  const stalls = (text: string) => /[05]$/.test(text);
  const model = scriptedModel(({ messages }) =>
    stalls(messages.at(-1)!.content) ? { text: "wr", cutOff: true } : "right",
  );
  const usage = { inputTokens: 10, outputTokens: 10, costUsd: 0.001 };
  const frontier = scriptedModel(() => ({ text: "right", usage }), {
    name: "frontier",
    price: { input: 50, output: 50 },
  });
  const task = quiz();
  const result = await optimize({ task, model, frontier, proposer: adding(() => []) });
  expect(result.frontier!.verdict).toBe("worse");
  expect(result.teacher).toBe("frontier, on 20 training instances");
  expect(result.breakEven!.runs).toBe(Math.ceil(result.spentUsd! / (0.001 - result.arms[2]!.costUsd!)));

  const share = splitInstances(task.instances, 0).test.filter(({ input }) => stalls(input)).length / 60;
  const [never, stopped, , , always] = await cascade(result);
  expect(stopped).toMatchObject({ escalated: share, score: { estimate: 1 } });
  expect(stopped!.costUsd).toBeCloseTo(never!.costUsd! + share * 0.001, 9);
  expect(always!.costUsd).toBeCloseTo(0.001, 9);
  const deployed = { model, frontier, when: "stopped short", instructions: "Answer." } as const;
  expect(await runCascade({ ...deployed, input: "Question 5" })).toMatchObject({ answer: "right", escalated: true });
  expect(await runCascade({ ...deployed, input: "Question 6" })).toMatchObject({ answer: "right", escalated: false });
});

test("the standalone page keeps a proposer's text as text, and the journal holds its reasons", async () => {
  const dir = scratch();
  const good = adding(() => ["good"]);
  const reason = "<script>alert(1)</script>";
  const proposer: typeof good = {
    ...good,
    propose: async (brief) => (await good.propose(brief)).map((one) => ({ ...one, reason })),
  };
  const result = await optimize({
    task: quiz(),
    model: guesser((system) => Number(system.includes("good"))),
    proposer,
    dir,
  });
  await saveReport(result, join(dir, "report.html"));
  const page = readFileSync(join(dir, "report.html"), "utf8");
  expect(page).toContain("&#60;script&#62;alert");
  expect(page.match(/<img /g)).toHaveLength(4);
  expect((await readRun(dir)).notes).toContainEqual(
    expect.objectContaining({ type: "candidate", edit: "+good", reason }),
  );
});

test("a budget too small to race every proposal still races the first", async () => {
  const model = guesser((system) => Number(system.includes("good")));
  const one = (text: string) => adding(() => [text]);
  const propose: Proposer["propose"] = async (brief) =>
    (await Promise.all(["good", "idle1", "idle2", "idle3"].map((text) => one(text).propose(brief)))).flat();
  const result = await optimize({ task: quiz(), model, proposer: { ...one(""), propose }, budget: { calls: 60 } });
  expect(result.adaptedScore).toBe(1);
});

test("a task of labels is also scored by the nearest example's label, with no model", async () => {
  const task = quiz(100, (index) => `Question ${index} on ${index % 2 ? "apples" : "trains"}`);
  const labelOf = (input: string) => (input.endsWith("apples") ? "fruit" : "vehicle");
  task.start = ({ input }) => ({
    tools: [],
    grade: (answer) => ({ score: Number(answer === labelOf(input)), feedback: "" }),
  });
  task.solve = async ({ input }) => labelOf(input);
  const result = await optimize({ task, model: scriptedModel(() => "fruit"), proposer: adding(() => []) });
  expect(result.arms[2]).toMatchObject({ name: "nearest label", score: { estimate: 1 }, modelCalls: 0, costUsd: 0 });
  expect(result.caveats.join()).toContain("with no model, scores 1.00");
});

test("the default cap on tokens of unknown price leaves room for the test", async () => {
  const usage = { inputTokens: 30_000, outputTokens: 10 };
  const model = scriptedModel(() => ({ text: "wrong", usage }), { price: undefined });
  const result = await optimize({ task: quiz(), model, proposer: adding(({ memory }) => [`idle${memory.length}`]) });
  expect(result).toMatchObject({ testInstances: 60, spentUsd: null });
  expect(result.caveats.join()).toContain("The budget ended the search");
});

test("a first proposal that fails nothing wins without its rivals being paid for", async () => {
  const model = guesser((system) => Number(system.includes("cure")), 0, { settings: { temperature: 0 } });
  const rivals: Proposer = {
    name: "three",
    bold: true,
    propose: async (brief) =>
      (await Promise.all(["cure", "rival1", "rival2"].map((text) => adding(() => [text]).propose(brief)))).flat(),
  };
  const result = await optimize({ task: quiz(), model, proposer: rivals, limit: 10 });
  expect(result.adaptedScore).toBe(1);
  expect(model.requests.filter(({ messages }) => messages[0]!.content.includes("rival"))).toEqual([]);
  // Three to price the test, 20 to validate the winner, 8 to measure its worth, and 10 for each side of the test.
  expect(result.spent.calls).toBe(51);
});

test("under any budget at which one harness gains, asking for a mixture keeps that gain", async () => {
  const task = { ...quiz(), solve: async () => "right" };
  const model = guesser((system) => Number(system.includes("cure")), 0, { settings: { temperature: 0 } });
  // As with rules, nothing can be learned from one route's few lessons.
  const proposer = adding(({ successes }) => (successes.length === 20 ? ["cure"] : []));
  const options = { task, model, proposer, limit: 10 };
  for (const calls of [56, 60, 70, 90]) {
    expect((await optimize({ ...options, budget: { calls } })).adaptedScore).toBe(1);
    expect((await optimize({ ...options, budget: { calls }, mixture: 2 })).adaptedScore, `${calls} calls`).toBe(1);
  }
});

test("money that a cheaper leader frees goes on searching, even when the budget cut its race short", async () => {
  const waiting = { text: "Soon.", calls: [{ id: "a", name: "wait", arguments: {} }] };
  const model = scriptedModel(
    ({ messages }) => {
      const [system, input] = messages.map(({ content }) => content);
      if (!system!.includes("brief")) return messages.length < 10 ? waiting : "wrong";
      return system!.includes("cure") || !/[048]$/.test(input!) ? "right" : "wrong";
    },
    { settings: { temperature: 0 } },
  );
  const proposer = adding(({ parent }) => [parent.components.length === 0 ? "brief" : "cure"]);
  for (let calls = 200; calls <= 300; calls += 20) {
    const result = await optimize({ task: quiz(), model, proposer, limit: 30, budget: { calls } });
    expect(result.adaptedScore, `${calls} calls`).toBe(1);
    expect(result.spent.calls).toBeLessThanOrEqual(calls);
    expect(result.caveats.join()).not.toContain("have a score for every harness");
  }
});
