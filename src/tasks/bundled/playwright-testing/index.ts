import type { CallTool, Environment, Grade } from "../../../agent/task.js";
import type { Random } from "../../../base/random.js";
import { requireChromium } from "../../../sandbox/browser.js";
import { requireSandbox } from "../../../sandbox/confine.js";
import { type CommandResult, type Files, openShell } from "../../../sandbox/shell.js";
import { type BundledTask, bundle, type Slot } from "../shared/blueprint.js";
import { phrase, sample, words } from "../shared/draw.js";
import { workspaceTools } from "../shared/file-tools.js";
import { allOrNothing, type Check, partialCredit } from "../shared/grading.js";
import { extract, fill, recognise } from "../shared/reading.js";
import { type Test, withTests } from "./runner.js";
import { type Blanks, widgets } from "./widgets.js";

interface Site {
  title: string;
  parts: { widget: number; blanks: Blanks }[];
}

function generate(random: Random, { size }: Slot): { input: string; data: Site } {
  const title = random.pick(words("Bakery Library Cinema Garage Clinic Museum Florist Hostel Gym Theatre"));
  const chosen = sample(random, [...widgets.keys()], size === "small" ? 2 : 5);
  const input = phrase(
    random,
    [`The ${title} page has no tests.`, `We are about to release the ${title} page.`, `Please test the ${title} page.`],
    [
      `Write one Playwright test for each of the ${chosen.length} requirements in spec.md,`,
      `Cover the ${chosen.length} requirements in spec.md with one Playwright test each,`,
    ],
    [`in ${title.toLowerCase()}.spec.js.`],
    ["Each must fail if its requirement breaks.", "They must pass now, and catch a broken page."],
  );
  return { input, data: { title, parts: chosen.map((widget) => ({ widget, blanks: widgets[widget]!.draw(random) })) } };
}

/** The page, with the part at `broken` not working. */
function filesOf({ title, parts }: Site, broken?: number): Files {
  const texts = parts.map(({ widget, blanks }, index) => {
    const { wordings, html, script, fault } = widgets[widget]!;
    const code = index === broken ? script.replace(fault[0], () => fault[1]) : script;
    return [`${index + 1}. ${wordings[0]}`, `<div>${html}</div>`, code].map((text) => fill(text, blanks));
  });
  const lines = (kind: number): string => texts.map((text) => `${text[kind]}\n`).join("");
  return {
    "spec.md": `${lines(0)}\nThe page is at "/". Start each test's title with its number. Run: npx playwright test\n`,
    "index.html": `<!doctype html>\n<title>${title}</title>\n${lines(1)}<script src="app.js"></script>\n`,
    "app.js": `const $ = (id) => document.getElementById(id);\n${lines(2)}`,
  };
}

async function playwright([command]: string[], files: Files): Promise<CommandResult> {
  if (command !== "test") return { output: "Only this is available: npx playwright test", exitCode: 1 };
  return withTests(files, async (tests, faults) => {
    const lines = [...faults, ...(tests.length ? [] : ["No tests found."])];
    let failed = lines.length > 0;
    for (const { title, run } of tests) {
      const fault = await run(files);
      lines.push(fault ? `failed: ${title}\n  ${fault}` : `passed: ${title}`);
      failed ||= fault !== undefined;
    }
    return { output: lines.join("\n"), exitCode: Number(failed) };
  });
}

async function faultOf(site: Site, index: number, tests: Test[]): Promise<string | undefined> {
  const own = tests.filter(({ title }) => /\d+/.exec(title)?.[0] === String(index + 1));
  if (!own.length) return `No test's title starts with ${index + 1}.`;
  let caught = false;
  for (const { title, run } of own) {
    const fault = await run(filesOf(site));
    if (fault) return `"${title}" fails on the working page: ${fault}`;
    caught ||= (await run(filesOf(site, index))) !== undefined;
  }
  return caught ? undefined : `Test ${index + 1} still passes when its requirement is broken.`;
}

/** Runs on our own copies of the page, whatever the agent did to its own. */
function gradeTests(site: Site, files: Files): Promise<Grade> {
  return withTests(files, async (tests, faults) => {
    if (!tests.length) return allOrNothing([...faults, "No .spec.js file holds a test."]);
    const checks: Check[] = [];
    for (const index of site.parts.keys()) {
      const fault = await faultOf(site, index, tests);
      checks.push({ passed: !fault, fault: [...faults, fault].join(" ") });
    }
    return partialCredit([{ weight: 1, checks }]);
  });
}

async function start(site: Site): Promise<Environment> {
  requireChromium();
  requireSandbox();
  const shell = await openShell(filesOf(site), {
    playwright,
    npx: (args, files) => playwright(args[0] === "playwright" ? args.slice(1) : [], files),
  });
  return {
    tools: workspaceTools(shell, "npx playwright test"),
    grade: async () => gradeTests(site, await shell.files()),
  };
}

async function solve(input: string, call: CallTool): Promise<string> {
  await call("list");
  const requirements = (await call("read", { path: "spec.md" })).match(/^\d+\. .+/gm) ?? [];
  await call("read", { path: "index.html" });
  const tests = requirements.map((line, index) => {
    const [{ test }, blanks] = recognise(line, widgets);
    const body = ['await page.goto("/");', ...test].map((step) => fill(step, blanks));
    return `test("${index + 1}", async ({ page }) => {\n${body.join("\n")}\n});\n`;
  });
  const path = extract(input, /(\w+\.spec\.js)/);
  await call("write", { path, text: `import { test, expect } from "@playwright/test";\n${tests.join("")}` });
  await call("shell", { command: "npx playwright test" });
  return `I wrote ${tests.length} passing tests in ${path}.`;
}

export const playwrightTesting: BundledTask = bundle({
  name: "playwright-testing",
  description: "Write browser tests from a specification, which pass on the page and fail on a broken copy.",
  version: 1,
  instructions:
    "You write tests for the web page in the current folder. Use the tools to look at the files, and run your tests before you finish. Then reply briefly.",
  limits: (size) =>
    size === "small" ? { maxSteps: 10, maxOutputTokens: 384 } : { maxSteps: 40, maxOutputTokens: 4096 },
  generate,
  start,
  solve,
});
