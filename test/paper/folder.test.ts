import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { saveFigures } from "../../src/paper/index.js";
import { ablate } from "../../src/runs/index.js";
import { optimize } from "../../src/search/index.js";
import { collisions, textsOf } from "../figures/svg.js";
import { cli } from "../support/cli.js";
import { scratch } from "../support/files.js";
import { scriptedModel } from "../support/scripted-model.js";
import { shopTask } from "../support/shop-task.js";

const runs = join(mkdtempSync(join(tmpdir(), "harness-lab-test-")), "mine");
afterAll(() => rmSync(join(runs, ".."), { recursive: true }));

/** A test double that only ever asks for the weather. */
const double = (name: string) =>
  scriptedModel(({ messages }) => (messages.length < 3 ? ["weather"] : "Done."), { name });

for (const [name, model, templates] of [
  ["a", "double-1b", 1],
  ["b", "double-8b", 1],
  ["c", "double-1b", 3],
] as const) {
  const task = { ...shopTask(20), settings: { templates } };
  await optimize({ task, model: double(model), dir: join(runs, name), budget: { calls: 200 } });
}
const dials = { "context.strategy": ["T0", "T1"], "context.window": [8000, 300] };
await ablate({ task: shopTask(4), model: double("double-1b"), dials, dir: join(runs, "grid") });

const filesIn = (dir: string) =>
  Object.fromEntries(readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), "base64")]));
const svgsIn = (dir: string) => readdirSync(dir).filter((name) => name.endsWith(".svg"));

test("the command and the library save a run byte for byte alike, whatever the time zone and language", async () => {
  const [first, second] = [scratch(), scratch()];
  const command = cli(["figures", join(runs, "a"), "--out", second], {
    env: { TZ: "Asia/Tokyo", LC_ALL: "de_DE.UTF-8" },
  });
  const [saved] = await saveFigures({ runs: [join(runs, "a")], out: first });
  expect(await command).toMatchObject({ code: 0, stderr: "" });
  expect(filesIn(join(second, "runs/a"))).toEqual(filesIn(saved!.folder));
  expect(Object.keys(filesIn(saved!.folder))).toEqual(
    expect.arrayContaining(["headline.png", "lineage.pdf", "results.tex"]),
  );
  for (const name of svgsIn(saved!.folder))
    expect(collisions(readFileSync(join(saved!.folder, name), "utf8"))).toEqual([]);
});

test("a folder of runs is compared, and a search that has not finished is named", async () => {
  mkdirSync(join(runs, "live"));
  writeFileSync(join(runs, "live/run.json"), readFileSync(join(runs, "a/run.json")));
  const [compared, grid] = await saveFigures({ runs: [`${runs}*`], out: scratch(), formats: ["svg"] });
  expect(svgsIn(compared!.folder)).toEqual(
    ["census", "cost", "gains", "scores", "size", "templates"].map((name) => `${name}.svg`),
  );
  expect(compared!.leftOut).toMatch(/"live" is left out.*still running/);
  expect(readFileSync(join(compared!.folder, "captions.md"), "utf8")).toMatch(
    /^Measured on double-1b, double-8b, in 3 searches/,
  );
  const texts = textsOf(readFileSync(join(grid!.folder, "grid.svg"), "utf8")).map(({ text }) => text);
  expect(texts).toEqual(expect.arrayContaining(["T0", "T1", "8000", "300"]));
});

test("a folder without runs, or an unknown format, is refused before anything is written", async () => {
  const out = scratch();
  await expect(saveFigures({ runs: [join(runs, "typo")], study: true, out })).rejects.toThrow(/typo holds no search/);
  await expect(saveFigures({ runs: [join(runs, "grid")], formats: ["jpg"], out })).rejects.toThrow(/\.jpg.*\.png/);
  expect(readdirSync(out)).toEqual([]);
});
