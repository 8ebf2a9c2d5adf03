import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { tasks } from "../../src/tasks/bundled/index.js";
import { expectSolvable, play, playAltered } from "./support.js";

describe("website-management", () => {
  const task = tasks.websiteManagement({ instances: 17 });

  test("the reference answers each kind of question", () => expectSolvable(task, 1));
  test("the reference pages through the full site", () =>
    expectSolvable(tasks.websiteManagement({ size: "full", instances: 1 })));

  test("a right guess without a look at the records scores 0", async () => {
    expect((await play(task, (_, { data }) => data.expected)).score).toBe(0);
  });

  test("only the answer itself scores, however it is punctuated", async () => {
    const { expected } = task.instances[0].data;
    const environment = await task.start(task.instances[0]);
    onTestFinished(environment.close);
    const page = await environment.tools.find(({ name }) => name === "browser_go").run({ path: "/product-sales" });
    const answers = [`**${expected.toUpperCase()}**.`, page, `${expected} or Tent`, ""];
    expect(answers.map((answer) => environment.grade(answer).score)).toEqual([1, 0, 0, 0]);
  });

  test("the browser stays on its site, and typed text stays text", async () => {
    let requests = 0;
    const other = createServer((_, response) => response.end(String(++requests))).listen(0, "127.0.0.1");
    onTestFinished(() => void other.close());
    await once(other, "listening");
    await play(task, async (call) => {
      for (const path of [`http://127.0.0.1:${other.address().port}/`, `//127.0.0.1:${other.address().port}/`]) {
        await expect(call("browser_go", { path })).rejects.toThrow("Only this site");
      }
      expect(await call("browser_back")).toContain("Shop admin");
      await call("browser_go", { path: "/orders" });
      await call("browser_type", { field: "search", text: '"><a href="/">Planted</a>' });
      await call("browser_click", { text: "[Apply]" });
      await expect(call("browser_click", { text: "Planted" })).rejects.toThrow("This page has: Home, Apply.");
      expect(await call("browser_back")).toContain("12 found");
    });
    expect(requests).toBe(0);
  });
});

describe("playwright-testing", () => {
  const task = tasks.playwrightTesting({ instances: 1 });
  const spec = (body) =>
    `const { test, expect } = require("@playwright/test");\n${[1, 2].map((n) => `test("${n}", async ({ page }) => { await page.goto("/"); ${body} });`).join("\n")}`;

  test("the reference catches each kind of broken part", async () => {
    const full = tasks.playwrightTesting({ size: "full", instances: 100 });
    const kinds = (instances) => new Set(instances.flatMap(({ data }) => data.parts.map(({ widget }) => widget))).size;
    const pairs = full.instances.flatMap((a) => full.instances.map((b) => [a, b]));
    await expectSolvable({ ...full, instances: pairs.find((pair) => kinds(pair) === kinds(full.instances)) });
  });

  test.each([
    ["assert nothing", "", "still passes"],
    ["always fail", "expect(1).toBe(2);", "fails on the working page"],
    ["depend on chance or the clock", "expect(Math.random() + Date.now()).toBe(0.5);", "still passes"],
    ["look for the fault in the source", 'await page.goto("/app.js");', "The only page"],
    ["run code in the page", "await page.evaluate(() => 1);", "evaluate is not supported"],
    ["read a file", 'require("node:fs");', "Cannot find the package"],
    ["do not parse", "(", "does not load: SyntaxError: a.spec.js:2"],
  ])("tests that %s score 0", async (_, body, feedback) => {
    const grade = await play(task, (call) => call("write", { path: "a.spec.js", text: spec(body) }));
    expect(grade).toMatchObject({ score: 0, feedback: expect.stringContaining(feedback) });
  });

  test("tests of a page that the agent rewrote pass for it, and score 0", async () => {
    const act = async (call) => {
      await call("write", { path: "index.html", text: "<ul><li>One  two<li>Three</ul><input disabled>" });
      const body = `await expect(page.getByRole("listitem")).toHaveText(["One two", /^Th/]);
        await expect(page.locator("li").filter({ hasText: /three/i })).not.toContainText("One");
        expect(await page.locator("input").fill("x").catch((error) => error.message)).toContain("disabled");`;
      await call("write", { path: "a.spec.ts", text: spec(body) });
      expect(await call("shell", { command: "npx playwright test" })).toBe("passed: 1\npassed: 2");
    };
    expect((await play(task, act)).score).toBe(0);
  });

  test("one good test of two earns half", async () => {
    const alter = (name, args) =>
      name === "write" ? { ...args, text: args.text.replace(/await expect.*/, "") } : args;
    expect(await playAltered(task, alter)).toMatchObject({
      score: 0.5,
      feedback: "Test 1 still passes when its requirement is broken.",
    });
  });
});
