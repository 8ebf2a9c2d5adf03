import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { openLabels, type Workbench } from "../../src/labeling/index.js";
import { requireChromium } from "../../src/sandbox/browser.js";
import { cliPath } from "../support/cli.js";
import { scratch } from "../support/files.js";
import { call, episode, say } from "./episodes.js";
import { failedRuns, fresh, logOf } from "./support.js";

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: requireChromium(), args: ["--disable-gpu"] });
});
afterAll(() => browser.close());

async function visit(url: string) {
  const page = await browser.newPage();
  const faults: Error[] = [];
  page.on("pageerror", (error) => faults.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  await page.waitForSelector("h2");
  return page;
}

async function addressOf(workbench: Workbench) {
  const { url, close } = await workbench.page({ rater: "ann" });
  onTestFinished(close);
  return url;
}

async function startCommand(cwd: string) {
  const server = spawn(process.execPath, [cliPath, "label", "logs.jsonl", "--rater", "ann"], { cwd });
  onTestFinished(() => void server.kill());
  return { server, url: String(await once(server.stdout, "data")).trim() };
}

/** Keys as fast as they can be sent. A part in quotes is typed. */
async function press(page: Page, keys: string) {
  for (const [key, text] of keys.matchAll(/"(.*?)"|\S+/g)) {
    await (text ? page.keyboard.type(text) : page.keyboard.press(key));
  }
}

const shows = (page: Page, selector: string, text: string | RegExp) =>
  page.locator(selector, { hasText: text }).first().waitFor();
const saved = (page: Page) => shows(page, "#status", /^Saved$/);

test("labels typed on the keyboard outlive a killed server", async () => {
  const runs = failedRuns(60);
  const cwd = scratch({ "logs.jsonl": logOf(runs) });
  const before = await startCommand(cwd);
  const page = await visit(before.url);
  const acknowledged = new Map<string, object>();
  page.on("response", async (response) => {
    const opinion = response.url().includes("api/save") && (await response.json().catch(() => undefined));
    if (opinion) acknowledged.set(response.request().postDataJSON().key, opinion);
  });

  await press(page, 'j j s 1 5 Shift+Digit5 n "Paid the wrong card" Enter Enter');
  await press(page, "x Enter 2 3 Enter u Enter");
  await shows(page, "header", "item 4");
  // The server dies in the middle of a burst of saves.
  page.on("response", () => acknowledged.size >= 12 && before.server.kill("SIGKILL"));
  await Promise.all([once(before.server, "exit"), press(page, "4 Enter ".repeat(40))]);
  await shows(page, ".toast", "does not answer");

  const stored = (await openLabels(runs, { dir: join(cwd, "labels") })).list();
  expect(stored.slice(0, 3)).toMatchObject([
    { step: 3, modes: ["tool-use", "planning"], rootCause: "planning", note: "Paid the wrong card" },
    { noFault: true },
    { modes: ["instruction-following"] },
  ]);
  expect(acknowledged.size).toBeGreaterThanOrEqual(12);
  for (const [key, opinion] of acknowledged) expect(stored.find(({ item }) => item === key)).toMatchObject(opinion);

  const again = await visit((await startCommand(cwd)).url);
  await shows(again, "#progress", `${stored.length} of 60`);
  await press(again, "h ".repeat(stored.length));
  await shows(again, ".step.chosen .gutter", "3");
  expect(await again.inputValue("#note")).toBe("Paid the wrong card");
});

test("two tabs at once lose nothing", async () => {
  const runs = failedRuns(12);
  const cwd = scratch({ "logs.jsonl": logOf(runs) });
  const { url } = await startCommand(cwd);
  const tabs = [await visit(url), await visit(url)];
  await Promise.all(
    tabs.map(async (tab, at) => {
      await press(tab, `n "from tab ${at}" Enter ${`${at + 1} Enter `.repeat(12)}`);
      await shows(tab, ".toast", "the last item");
      await saved(tab);
    }),
  );
  const stored = (await openLabels(runs, { dir: join(cwd, "labels") })).list();
  expect(stored.map(({ modes }) => modes.toSorted().join())).toEqual(Array(12).fill("instruction-following,tool-use"));
  expect(stored[0]!.note.split("\n").sort()).toEqual(["from tab 0", "from tab 1"]);
});

test("markup in a transcript stays text, and the page asks only its own server", async () => {
  const markup = '</script><img src="x"><i>loud</i>';
  const run = episode(markup, [call(markup, { [markup]: markup }, markup), say(markup)], { feedback: markup });
  const url = await addressOf(await fresh([run]));
  const page = await visit(url);
  const asked: string[] = [];
  page.on("request", (request) => asked.push(new URL(request.url()).origin));
  await page.reload();
  for (const place of ["h2", ".row", ".invocation", ".result", ".feedback"]) await shows(page, place, markup);
  expect(await page.locator("img, i").count()).toBe(0);
  expect(new Set(asked)).toEqual(new Set([new URL(url).origin]));
});

test("a harness edit takes modes and strategies, and a code is renamed in the page", async () => {
  const edit = { id: "b", index: 1, parents: ["a"], proposer: "rules", reason: "Stop loops", outcome: "kept" };
  const workbench = await fresh(failedRuns(1), { edits: [{ ...edit, diff: "+ loop guard" }] });
  const page = await visit(await addressOf(workbench));
  await press(page, "/ Tab End Enter");
  await shows(page, ".diff .added", "loop guard");
  await press(page, "5 t b");
  await page.getByLabel("Name").nth(4).fill("control");
  await press(page, "Enter");
  await shows(page, ".row.done", "control, hooks");
  expect(workbench.list()).toMatchObject([{ modes: ["control"], strategies: ["hooks"] }]);
});
