import { describe, expect, test } from "vitest";
import { assess, breakEven, compare, diversity, passRates, toDataFrame, workflows } from "../../src/analysis/index.js";
import { loadStudy } from "../../src/paper/study.js";
import {
  instancesNeeded,
  mcnemar,
  meanInterval,
  nonInferiority,
  pairedGain,
  spearman,
  welch,
} from "../../src/stats/index.js";
import { cli } from "../support/cli.js";
import { scratch } from "../support/files.js";
import { logged } from "./logged.js";

const rows = ["<b>big", "small"].flatMap((model, arm) =>
  [0, 1, 2, 3, 4, 5].map((n) => ({ model, instance: String(n), score: Number(n > arm), tools: n % 2 ? "a b" : "a c" })),
);
const logs = rows.map(({ tools, ...fields }) => logged(tools, { ...fields, usage: { costUsd: 1 } }));
const [before, after] = [logs.slice(0, 6), logs.slice(6)];

describe("every result shows itself and becomes a DataFrame", async () => {
  const study = await loadStudy();
  test.each([
    ["diversity", diversity(logs, { by: "model" }), { model: ["<b>big", "small"], diversity: [0.3, 0.3] }],
    ["workflows", workflows(logs), { share: [0.5, 0.5], steps: ["a → c", "a → b"] }],
    ["compare", compare(logs), { arm: ["<b>big", "small"], score: [5 / 6, 4 / 6] }],
    ["assess", assess(logs, study), { job: ["<b>big", "small"], usdToday: [1, 1] }],
    ["breakEven", breakEven({ searchUsd: 9, frontier: 1, small: 0.1 }), { runs: [10], searchUsd: [9] }],
    ["passRates", passRates(before), { rate: ["pass@1", "pass^1"] }],
    ["meanInterval", meanInterval(before), { estimate: [5 / 6], n: [6] }],
    ["pairedGain", pairedGain(before, after), { estimate: [-1 / 6] }],
    ["nonInferiority", nonInferiority(before, after), { verdict: ["unclear"] }],
    ["mcnemar", mcnemar(before, after), { lost: [1], won: [0] }],
    ["spearman", spearman([1, 1], [1, 2]), { rho: [null] }],
    ["welch", welch([1, 3], [0, 2]), { estimate: [1] }],
    ["instancesNeeded", instancesNeeded(0.05), { instances: [1568] }],
  ])("%s", async (_, result, columns) => {
    const shown = result[Symbol.for("Jupyter.display")]();
    expect(shown["text/html"]).toContain("<table>");
    expect(shown["text/html"]).not.toMatch(/<b>|NaN|undefined</);
    const frame = await toDataFrame(result);
    for (const [name, values] of Object.entries(columns)) expect(frame.column(name).values).toEqual(values);
  });

  test("rows are read by key, and trajectories one to a row", async () => {
    const frame = await toDataFrame([{ a: 1, b: { c: 2 } }, { b: { c: 20 }, a: 10 }, { a: 5 }]);
    expect([frame.columns, frame.values]).toEqual([
      ["a", "b.c"],
      [
        [1, 2],
        [10, 20],
        [5, null],
      ],
    ]);
    expect((await toDataFrame(logs)).column("score").values).toEqual(rows.map(({ score }) => score));
    expect((await toDataFrame(compare(logs), { table: 1 })).column("gain").values).toEqual([-1 / 6]);
  });

  test("an id that looks like a number stays text", async () => {
    expect((await toDataFrame([{ id: "007", calls: 3, usd: 1e-7 }])).dtypes).toEqual(["string", "int32", "float32"]);
  });

  test("an empty result keeps its columns", async () => {
    const frame = await toDataFrame(workflows([]));
    expect([frame.shape[0], frame.columns]).toEqual([0, expect.arrayContaining(["share", "medoid"])]);
    expect((await toDataFrame([])).shape[0]).toBe(0);
  });
});

test("the commands give the library's answers", async () => {
  const lines = rows.map(({ tools, score, ...rest }) =>
    JSON.stringify({ ...rest, reward: score, tools: tools.split(" ") }),
  );
  const cwd = scratch({ "logs.jsonl": lines.join("\n"), "table.csv": "Task;X;Y\na;1;3\nb;2;2\nc;3;1\nTotal;6;6\n" });
  const json = async (line) => JSON.parse((await cli([...line.split(" "), "--json"], { cwd })).stdout);
  expect(await json("diversity logs.jsonl --by model")).toEqual(diversity(logs, { by: "model" }));
  expect((await json("compare logs.jsonl")).gains).toEqual(compare(logs).gains);
  expect((await json("assess logs.jsonl --cost-usd 1 --runs 5")).verdict).toBe("no-go");
  expect((await json("break-even --search-usd 20+20 --frontier 1.1 --small 0.1")).runs).toBe(40);
  expect(await json("correlate table.csv x y")).toMatchObject({ rho: -1, p: 1 / 3 });
});

const resultLines = (...models) =>
  models
    .flatMap((model) => [1, 2].map((instance) => JSON.stringify({ model, instance, reward: 1, cost: 2, tools: ["a"] })))
    .join("\n");

test("leaving a file out of one path still splits that path by model", async () => {
  const cwd = scratch({ "logs/new.jsonl": resultLines("big", "small"), "logs/old.jsonl": resultLines("old") });
  const { stdout } = await cli(["compare", "logs", "!logs/old.jsonl", "--json"], { cwd });
  expect(JSON.parse(stdout).arms.map(({ name }) => name)).toEqual(["big", "small"]);
});

test("break-even takes the flag that its refusal of a damaged log names", async () => {
  const cwd = scratch({ "logs.jsonl": `${resultLines("big")}\n{"torn\n` });
  const args = "break-even --search-usd 20 --frontier logs.jsonl --small 1 --json".split(" ");
  expect((await cli(args, { cwd })).stderr).toContain("use --skip-unreadable");
  expect(JSON.parse((await cli([...args, "--skip-unreadable"], { cwd })).stdout).runs).toBe(20);
});
