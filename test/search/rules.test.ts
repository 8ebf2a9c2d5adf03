import * as fc from "fast-check";
import { expect, test } from "vitest";
import { evaluate, type Harness, solveInstance, type Task, type Tool, tasks } from "../../src/index.js";
import { composites } from "../../src/search/proposers/composites.js";
import { exampleOf } from "../../src/search/proposers/lessons.js";
import { studyRuns } from "../../src/search/rules/learn.js";
import { rulesHook } from "../../src/search/rules/write.js";
import { scriptedModel } from "../support/scripted-model.js";
import { shopTask } from "../support/shop-task.js";

async function learn(task: Task, count: number) {
  const lessons = await Promise.all(task.instances.slice(0, count).map((instance) => solveInstance(task, instance)));
  return { lessons, rules: (await studyRuns(lessons))(1), unseen: { ...task, instances: task.instances.slice(count) } };
}

test.each([
  ["a loop over paged records that pass a test", tasks.stockAlert],
  ["a name looked up in a listing, and a query filled in from the request", tasks.anomalyDetection],
  ["a script filled in from an earlier result", tasks.attendanceAudit],
])("a hook learns %s", async (_, make) => {
  const { rules, unseen } = await learn(make({ instances: 20, seed: 7 }), 15);
  const harness = { components: [rulesHook(rules)] };
  expect((await evaluate({ task: unseen, model: scriptedModel([]), harness })).score).toBe(1);
});

test("a hook learns rare branches, by two tests together and by a result that a later call hides", async () => {
  const branches = ["ship", "ship", "ship", "ship", "ship", "hold", "hold", "refund"];
  const task: Task<number> = {
    ...shopTask(1),
    instances: Array.from({ length: 80 }, (_, data) => ({ id: `o${data}`, input: "Handle the order.", data })),
    start({ data }) {
      const branch = branches[data % 8]!;
      const pages: Record<string, string> = {
        order: branch === "ship" && data % 3 ? "It is paid." : "It is disputed.",
        stock: branch === "hold" ? "It is sold out." : "It is here.",
        customer: branch === "refund" || (branch === "ship" && data % 3) ? "She is new." : "She is known.",
      };
      let done = "";
      const tool = (name: string, run: Tool["run"]) => ({
        name,
        description: name,
        parameters: { type: "object" },
        run,
      });
      const tools = [
        tool("read", ({ page }) => pages[String(page)]!),
        ...["ship", "hold", "refund"].map((name) => tool(name, () => (done = name))),
      ];
      return { tools, grade: () => ({ score: Number(done === branch), feedback: "" }) };
    },
    async solve({ data }, call) {
      for (const page of ["order", "stock", "customer"]) await call("read", { page });
      await call(branches[data % 8]!);
      return "Done.";
    },
  };
  const { rules, unseen } = await learn(task, 56);
  const harness = { components: [rulesHook(rules)] };
  expect((await evaluate({ task: unseen, model: scriptedModel(() => "I cannot."), harness })).score).toBe(1);
});

test("a composite tool makes the calls that follow from the first", async () => {
  const { lessons, rules, unseen } = await learn(shopTask(30), 20);
  const harness: Harness = { components: composites(lessons.map(exampleOf), rules, lessons[0]!.tools!).tools };
  const model = scriptedModel(({ messages }) =>
    messages.length > 2 ? "Done." : ["price", { item: /item-\d+/.exec(messages[1]!.content)![0] }],
  );
  expect((await evaluate({ task: unseen, model, harness })).score).toBeGreaterThanOrEqual(0.9);
  expect(model.requests).toHaveLength(20);
});

test("a choice that nothing in the episode explains is left to the model", async () => {
  const task = shopTask(40);
  const lessons = await Promise.all(task.instances.map((instance) => solveInstance(task, instance)));
  const blind = lessons.map((lesson) => ({
    ...lesson,
    steps: lesson.steps.filter(({ calls }) => !["price", "wallet"].includes(calls[0]?.name ?? "")),
  }));
  const cases = (await studyRuns(blind))(1).args.get("settle")!.get("choice")!;
  expect(cases.filter(({ when }) => !when)).toEqual([]);
});

test("any text in a trajectory stays data in the learned code", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."\"'`\\{$}()*/\n\u2028a1. "), minLength: 1 }), async (text) => {
      const task: Task = {
        ...shopTask(5),
        start() {
          let heard: unknown;
          function run(args: Record<string, unknown>) {
            heard = args[text];
            return { [text]: text };
          }
          const tools = [{ name: "say", description: "Say.", parameters: { type: "object" }, run }];
          return { tools, grade: () => ({ score: Number(heard === text), feedback: "" }) };
        },
        solve: (_, call) => call("say", { [text]: text }),
      };
      const { rules, unseen } = await learn(task, 4);
      expect(
        (await evaluate({ task: unseen, model: scriptedModel([]), harness: { components: [rulesHook(rules)] } })).score,
      ).toBe(1);
    }),
    { seed: 1, numRuns: 10 },
  );
});
