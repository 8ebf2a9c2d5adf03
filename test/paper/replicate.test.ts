import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  type ChatRequest,
  loadStudy,
  planReplication,
  readRun,
  replicate,
  saveFigures,
  studyDesign,
  verify,
} from "../../src/index.js";
import { copycatScript } from "../search/doubles.js";
import { cli } from "../support/cli.js";
import { scratch } from "../support/files.js";
import { loopbackModel } from "../support/loopback-model.js";
import { type Scripted, scriptedModel } from "../support/scripted-model.js";
import { shopTask } from "../support/shop-task.js";

/** Does the shop task rightly. */
function shopper({ messages }: ChatRequest): Scripted {
  const [, count, item] = /(\d+) of (\S+)\./.exec(messages[1]!.content)!;
  const [priced, wallet, settled] = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  if (!wallet) return priced ? ["wallet"] : ["price", { item }];
  const fits = Number(count) * JSON.parse(priced!).price <= JSON.parse(wallet).left;
  return settled ? "Settled." : ["settle", { item, choice: fits ? "buy" : "decline" }];
}

const priced = (name: string, input: number, output: number) => scriptedModel([], { name, price: { input, output } });

test("at the study's own prices, the plan charges the frontier model what the study's tables do", async () => {
  const design = studyDesign(["a", "b", "c"].map((name) => priced(name, 0.15, 0.6)));
  const { runs } = await planReplication({ ...design, frontier: priced("big", 2, 12) });
  expect(design.pairs).toHaveLength(27);
  const published = (await loadStudy()).results.find(
    (row) => row.task === "stock-alert" && row.harness === "frontier",
  )!;
  expect(runs.find(({ folder }) => folder === join("stock-alert", "frontier-test"))!.usd).toBeCloseTo(
    60 * 3 * published.costUsd,
  );
  await expect(planReplication({ ...design, frontier: scriptedModel([], { price: undefined }) })).rejects.toThrow(
    "price of scripted is unknown",
  );
});

test("the frontier model is paid once for a task, teaches each search, and is drawn beside them", async () => {
  const [task, dir] = [shopTask(50), join(scratch(), "mine")];
  const frontier = scriptedModel(shopper, { name: "big" });
  const small = ["small/1b", "small/2b"].map((name) => scriptedModel(copycatScript, { name, settings: { name } }));
  const options = { pairs: small.map((model) => ({ task, model })), frontier, dir, limit: 12 };
  await expect(replicate(options)).rejects.toThrow(/should cost about \$.*Give a budget/);
  expect(existsSync(dir)).toBe(false);

  const result = await replicate({ ...options, budgetUsd: 50 });
  expect(result).toMatchObject({ improved: 2, frontier: [{ model: "big", score: { estimate: 1 } }] });
  expect(result.searches.map(({ teacher }) => teacher)).toEqual(
    Array(2).fill("the logs given, on 10 training instances"),
  );
  expect(result.gaps.map((gap) => gap!.n)).toEqual([12, 12]);
  expect(readdirSync(join(dir, task.name))).toEqual(["frontier-test", "frontier-train", "small-1b", "small-2b"]);
  expect((await readRun(join(dir, task.name, "frontier-test"))).episodes).toHaveLength(12);
  expect((await verify(join(dir, task.name, "small-1b"), { tasks: [task] })).verified).toBe(true);
  expect(await saveFigures({ runs: [dir], out: scratch(), formats: ["svg"] })).toMatchObject([
    { tables: 2, leftOut: "" },
  ]);

  const calls = () => [frontier, ...small].map(({ requests }) => requests.length);
  const paid = calls();
  await replicate({ ...options, budgetUsd: 50 });
  expect(calls()).toEqual(paid);
});

test("the command says the cost and calls nothing, and with a budget keeps the whole study inside it", async () => {
  const { baseUrl, requests } = await loopbackModel(() => "I cannot.");
  const dir = join(scratch(), "study");
  const command = ["replicate", "--model", "a", "b", "--base-url", baseUrl, "--price", "1,1", "--out", dir, "--json"];
  const plan = await cli(command);
  expect(JSON.parse(plan.stdout).runs).toHaveLength(20);
  expect(plan.stderr).toContain("Nothing was spent");
  expect([requests, existsSync(dir)]).toEqual([[], false]);

  const under = (usd: string) => cli([...command, "--task", "anomaly-detection", "--limit", "10", "--budget-usd", usd]);
  expect((await under("0.1")).stderr).toMatch(/In anomaly-detection.a, whose part of the budget is \$0.05: .*Raise it/);
  const run = await under("1");
  expect(run.stderr).toMatch(/^2 searches should cost about \$.* It stops at \$1\./);
  const { searches } = JSON.parse(run.stdout);
  expect(searches.map(({ testInstances }) => testInstances)).toEqual([10, 10]);
  expect(searches[0].spentUsd + searches[1].spentUsd).toBeLessThanOrEqual(1);
  expect(JSON.parse((await cli(["report", dir, "--json"])).stdout)).toEqual(JSON.parse(run.stdout));
});
