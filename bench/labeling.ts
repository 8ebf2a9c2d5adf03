// Times the labelling page in Chromium, on generated logs of which one is 7,000 steps long and half are labelled.
// Usage: npx tsx bench/labeling.ts [trajectories ...]

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { quantile } from "simple-statistics";
import { contentKey } from "../dist/analysis/failures/labels.js";
import { times } from "../dist/base/lists.js";
import { seeded } from "../dist/base/random.js";
import type { Step, Trajectory } from "../dist/index.js";
import { findChromium } from "../dist/sandbox/browser.js";
import { loadText, temporaryFolder, words } from "./support.js";

const executablePath = findChromium();
if (!executablePath) {
  console.log("skipped: Chromium is absent");
  process.exit(0);
}

const random = seeded("bench", "labeling");
const texts = times(500, () => times(random.integer(5, 50), () => random.pick(words)).join(" "));

function step(): Step {
  const result = JSON.stringify({ status: random.pick(words), history: random.pick(texts) });
  const call = { id: "1", name: `get_${random.pick(words)}`, arguments: { order_id: random.integer(1, 999) }, result };
  return { role: "agent", text: random.pick(texts), calls: [{ ...call, isError: random.integer(0, 20) === 0 }] };
}

function writeLogs(dir: string, count: number): void {
  const runs = times(count, (index): Trajectory => {
    const steps = times(index ? random.integer(5, 25) : 6999, step);
    const request: Step = { role: "user", text: `Request ${index}`, calls: [] };
    return { id: index ? `run-${index}` : "longest", steps: [request, ...steps], usage: {}, score: 0 };
  });
  const label = { version: 1, rater: "bench", by: "person", at: new Date().toISOString(), modes: ["planning"] };
  const labels = runs.filter((_, index) => index % 2).map((run) => ({ ...label, item: contentKey(run) }));
  const write = (name: string, lines: object[]): void =>
    writeFileSync(join(dir, name), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  mkdirSync(join(dir, "labels"));
  write("labels/bench.jsonl", labels);
  write(
    "logs.jsonl",
    runs.map((run) => ({ harnessLab: 1, ...run })),
  );
}

// The page's own clock, from a key to the frame after `read` changes. It is text, since tsx rewrites functions.
const stopwatch = `
  window.painted = (read, before) => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (read() === before) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  });
  window.usable = painted(() => Boolean(document.querySelector(".step")), false);
  window.watch = (selector) => {
    const read = () => document.querySelector(selector).textContent;
    const pressed = new Promise((resolve) => addEventListener("keydown", (event) => resolve(event.timeStamp), { once: true }));
    window.lap = Promise.all([pressed, painted(read, read())]).then(([start, end]) => end - start);
  };`;

async function lap(page: Page, keys: string[], changes = "h2"): Promise<number> {
  await page.evaluate(`watch(${JSON.stringify(changes)})`);
  for (const key of keys) await page.keyboard.press(key);
  return page.evaluate("lap");
}

async function repeat(count: number, measure: () => Promise<number>): Promise<number[]> {
  const laps: number[] = [];
  while (laps.length < count) laps.push(await measure());
  return laps;
}

function show(what: string, laps: number[]): void {
  const [median, high, worst] = [0.5, 0.95, 1].map((share) => quantile(laps, share).toFixed(0));
  const spread = laps.length > 1 ? ` median, ${high} at 95%, ${worst} at worst, of ${laps.length}` : "";
  console.log(`  ${what.padEnd(34)}${median!.padStart(6)} ms${spread}`);
}

async function measure(browser: Browser, dir: string): Promise<void> {
  const cli = join(import.meta.dirname, "../dist/cli/main.js");
  const started = performance.now();
  const server = spawn(process.execPath, [cli, "label", "logs.jsonl", "--rater", "bench"], { cwd: dir });
  try {
    const url = String(await once(server.stdout, "data")).trim();
    show("command prints its address", [performance.now() - started]);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.addInitScript(stopwatch);
    show("page is usable", await repeat(5, () => page.goto(url).then(() => page.evaluate<number>("usable"))));
    show("next item", await repeat(60, () => lap(page, ["Enter"])));
    show("save a label, then next item", await repeat(60, () => lap(page, ["1", "Enter"])));
    await page.fill("#search", "longest");
    show("search, and open the 7,000 steps", [await lap(page, ["Enter"])]);
    show("jump to its last step", [await lap(page, ["G"], ".step[aria-current=true]")]);

    // Its neighbour in the whole queue is reached by clearing the search and undoing a label on it.
    await page.keyboard.press("2");
    await page.fill("#search", "");
    await lap(page, ["Enter"]);
    await lap(page, ["u"]);
    show("next item is the 7,000 steps", await repeat(10, () => lap(page, ["h"]).then(() => lap(page, ["Enter"]))));
    show("prevalence and agreement", [await lap(page, ["p"], "body")]);
    await page.close();
  } finally {
    server.kill();
  }
}

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
for (const count of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 10_000]) {
  const dir = temporaryFolder();
  writeLogs(dir, count);
  console.log(`${count} trajectories`);
  await measure(browser, dir);
}
await browser.close();
console.log(`At a ${loadText()}.`);
