import { join } from "node:path";
import { expect, test } from "vitest";
import { peopleLabels } from "../../src/analysis/failures/index.js";
import { type CodebookEdit, openLabels } from "../../src/labeling/index.js";
import { type Brief, diagnosis, optimize, type Proposer } from "../../src/search/index.js";
import { scratch } from "../support/files.js";
import { scriptedModel } from "../support/scripted-model.js";
import { shopTask } from "../support/shop-task.js";
import { connect, everything, fresh, give, turnOn } from "./support.js";

test("a search's folder brings its arms and edits, and a label and note on a training run reach the proposer", async () => {
  const dir = scratch();
  const notes = new Set<string>();
  const proposer: Proposer = {
    name: "reader",
    async propose({ trajectories, labels, memory }) {
      for (const { modes, note } of trajectories.flatMap(labels)) notes.add(`${modes}: ${note}`);
      const harness = { components: [{ kind: "instructions" as const, name: "nudge", text: "Use the tools." }] };
      const citations = [{ trajectory: trajectories[0]!.id, step: 3, quote: "No." }];
      return memory.length ? [] : [{ harness, reason: "It never starts.", citations }];
    },
  };
  const search = (calls: number) =>
    optimize({ task: shopTask(20), model: scriptedModel(() => "No."), proposer, dir, budget: { calls } });
  await search(500);

  const workbench = await openLabels(dir);
  const ask = await connect(workbench);
  expect(workbench.dir).toBe(join(dir, "labels"));
  expect((await ask("session", {})).groups).toEqual(["generic = adapted", "one example", "train", "validation"]);
  const [edit] = await ask("queue", { ...everything, show: "edits" });
  expect((await ask("item", { key: edit!.key, settling: false })).diff).toContain("+Use the tools.");

  for (const { key } of await ask("queue", { ...everything, group: "train" })) {
    await ask("save", { key, settling: false, change: { ...turnOn("planning"), note: { was: "", now: "Too shy." } } });
  }
  expect([...notes]).toEqual([]);
  await search(1000);
  expect([...notes]).toEqual(["planning: Too shy."]);
});

const renamed = { rename: "tool-use", to: "calls" };

test.each<[string, CodebookEdit[]]>([
  ["tool-use", []],
  ["calls", [renamed]],
  ["knowledge", [{ merge: "tool-use", into: "knowledge" }]],
  ["syntax", [{ split: "tool-use", into: ["syntax"] }, renamed]],
])("a person's label %s calls for a tool-use remedy that no detector asks for", async (mode, edits) => {
  const task = shopTask(20);
  const model = scriptedModel(() => "No.");
  const seen: Brief[] = [];
  const proposer: Proposer = {
    name: "reader",
    async propose(brief) {
      seen.push(brief);
      return [];
    },
  };
  await optimize({ task, model, proposer, budget: { calls: 500 } });
  const { trajectories } = seen[0]!;
  const workbench = await fresh(trajectories);
  for (const edit of edits) workbench.editCodebook(edit);
  const reasons = async () => {
    const brief = { ...seen[0]!, successes: [], labels: peopleLabels(workbench.dir) };
    return (await diagnosis().propose(brief)).map(({ reason }) => reason).join("\n");
  };

  give(workbench, "ann", trajectories, () => ["long-context"]);
  expect(await reasons()).not.toContain("Repairs calls");
  give(workbench, "bob", trajectories, () => [mode]);
  expect(await reasons()).toContain(`Repairs calls left in the text, against ${mode} (labelled by bob).`);
});
