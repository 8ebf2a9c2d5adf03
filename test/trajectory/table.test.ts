import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../src/base/errors.js";
import { numberIn, readTable } from "../../src/trajectory/index.js";
import { scratch } from "../support/files.js";

async function scores(name, content) {
  const rows = await readTable(join(scratch({ [name]: content }), name), { required: ["id", ["score", "reward"]] });
  return rows.map((row) => [row.id, numberIn(row, "score")]);
}

test.each([
  ["plain.csv", "id,score\n007,0.5\nb,1200\n"],
  ["excel.csv", '\ufeffsep=;\r\nID;Score\r\n007;0,5\r\n;\r\nb;"1.200"\r\n'],
  ["titled.csv", "Results of May\n\nid,Reward,\n007,50%,\nb,1.2e3,\n"],
  ["joined.csv", 'id,score\n007,0.5\nid,score\nb,"1,200"\n'],
  ["tabs.tsv", "id\tscore\n007\t0.5\nb\t1 200\n"],
  ["rows.jsonl", '{"id":"007","score":0.5}\n\n{"ID":"b","score":"1200"}'],
  ["wrapped.json", '{"run":1,"rows":[{"id":"007","score":0.5},{"id":"b","score":1200}]}'],
  ["pandas.json", '{"id":{"0":"007","1":"b"},"score":{"0":0.5,"1":1200}}'],
  ["split.json", '{"columns":["id","score"],"data":[["007",0.5],["b",1200]]}'],
])("%s gives the same rows", async (name, content) => {
  expect(await scores(name, content)).toEqual([
    ["007", 0.5],
    ["b", 1200],
  ]);
});

test("an empty cell is unknown, not zero", async () => {
  expect((await scores("a.csv", "id,score\na,\nb,n/a\nc,FALSE\n")).map(([, score]) => score)).toEqual([
    undefined,
    undefined,
    0,
  ]);
});

test.each([
  ['id,score\na,"1,200"\n', /line 2: score is "1,200", which could be 1200 or 1.2/],
  ['id,score\n"a\nb",1\nc,#DIV/0!\n', /line 4: score is "#DIV\/0!"/],
  ["id,score\na,1\nb,0,5\n", /line 3 has 3 cells, but the header has 2/],
  ['id,score\n"a,1\nb,0\n', /line 2 has a stray or unclosed quote/],
  ["id,score,score\na,1,0\n", /names the column "score" twice/],
  ["id,points\na,1\n", /no column "score" or "reward", only id, points/],
  ["id,score\n", /has no rows/],
])("%j is refused with its cause", async (content, message) => {
  await expect(scores("a.csv", content)).rejects.toThrow(message);
});

test("quoted cells come back as written, under any separator", async () => {
  const path = join(scratch(), "a.csv");
  const cell = fc.string({ unit: fc.constantFrom(...'é1 ,;\t|"\n') }).map((text) => `x${text}`);
  const tables = fc.array(fc.record({ input: cell, expected: cell }), { minLength: 1 });
  const survives = fc.property(tables, fc.constantFrom(...",;\t|"), async (rows, separator) => {
    const line = (row) => [row.input, row.expected].map((text) => `"${text.replaceAll('"', '""')}"`).join(separator);
    writeFileSync(path, [`input${separator}expected`, ...rows.map(line)].join("\n"));
    expect(await readTable(path, { required: ["input", "expected"] })).toEqual(rows);
  });
  await fc.assert(survives, { seed: 4 });
});

test("any text or JSON gives rows or a named cause", async () => {
  const dir = scratch();
  const files = fc.oneof(
    fc.tuple(fc.constant("a.csv"), fc.string({ unit: fc.constantFrom(...'a1,;"\n\r\t '), maxLength: 40 })),
    fc.tuple(fc.constant("a.json"), fc.json()),
  );
  const holds = fc.property(files, async ([name, content]) => {
    writeFileSync(join(dir, name), content);
    const outcome = await readTable(join(dir, name)).catch((error) => error);
    return Array.isArray(outcome) ? outcome.length > 0 : outcome instanceof UserError && outcome.message.includes(name);
  });
  await fc.assert(holds, { seed: 5, numRuns: 300 });
});
