import { join } from "node:path";
import { expect, test } from "vitest";
import { openLabels } from "../../src/labeling/index.js";
import { optimize, type Proposer } from "../../src/search/index.js";
import { scratch } from "../support/files.js";
import { scriptedModel } from "../support/scripted-model.js";
import { shopTask } from "../support/shop-task.js";
import { connect, everything, turnOn } from "./support.js";

test("a search's folder brings its arms and edits, and a note on a training run reaches the proposer", async () => {
  const dir = scratch();
  const notes = new Set<string>();
  const proposer: Proposer = {
    name: "reader",
    async propose({ trajectories, labels, memory }) {
      for (const { note } of trajectories.flatMap(labels)) notes.add(note);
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
  expect([...notes]).toEqual(["Too shy."]);
});
