import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { requireChromium } from "../../src/sandbox/browser.js";
import { scratch } from "../support/files.js";
import { loopbackModel } from "../support/loopback-model.js";
import { jupyterWithKernel, notebook, python } from "./notebooks.js";

const patience = { timeout: 90_000 };

/** Serves `dir` on a free port, and resolves to the address of n.ipynb. */
async function startLab(dir: string) {
  const env = { ...(await jupyterWithKernel()), JUPYTER_TOKEN: randomUUID() };
  const options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"];
  const offline = ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"];
  const noUpdates = "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate";
  const lab = spawn(python, ["-m", "jupyterlab", ...options, ...offline, noUpdates], {
    cwd: dir,
    env,
    stdio: "ignore",
  });
  await once(lab, "spawn");
  onTestFinished(async () => void (lab.kill() && (await once(lab, "exit"))));
  const info = () => JSON.parse(readFileSync(join(env.JUPYTER_DATA_DIR, `runtime/jpserver-${lab.pid}.json`), "utf8"));
  await expect.poll(async () => (await fetch(`${info().url}api`)).ok, patience).toBe(true);
  return `${info().url}lab/tree/n.ipynb?token=${env.JUPYTER_TOKEN}`;
}

test("in JupyterLab, a user runs a cell, sees a chart and an iframe, completes a name and interrupts a search", async () => {
  let delay = 300;
  const { baseUrl, requests } = await loopbackModel(() => setTimeout(delay, "I do not know."));
  const cells = [
    `import { display, figures, model, optimize, tasks } from "harness-lab";\n6 * 7`,
    `figures.gains([{ task: "refunds", model: "small", gain: { estimate: 0.3, low: 0.1, high: 0.5 } }])`,
    `display.html('<iframe srcdoc="<p>framed</p>"></iframe>')`,
    `await optimize({ task: tasks.budgetApproval(), model: model("slow", { baseUrl: "${baseUrl}" }), dir: "run" })`,
    "",
  ];
  const address = await startLab(scratch({ "n.ipynb": notebook(...cells) }));
  const browser = await chromium.launch({ executablePath: requireChromium() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1200, height: 1400 } });
  page.setDefaultTimeout(patience.timeout);
  await page.goto(address);
  await page.getByText("TypeScript (harness-lab) | Idle").waitFor();

  const cell = (at: number) => page.locator(".jp-Notebook .jp-CodeCell").nth(at);
  const output = (at: number) => cell(at).locator(".jp-OutputArea");
  const run = async (at: number) => {
    await cell(at).locator(".cm-content").click();
    await page.keyboard.press("Control+Enter");
  };

  await run(0);
  await expect.poll(() => output(0).innerText(), patience).toContain("42");

  await run(1);
  const chart = output(1).locator(".vega-embed :is(canvas, svg.marks)");
  expect((await chart.boundingBox())!.width).toBeGreaterThan(200);

  await run(2);
  expect(await output(2).frameLocator("iframe").locator("p").innerText()).toBe("framed");

  await cell(4).locator(".cm-content").click();
  await page.keyboard.type("figures.costVs");
  await page.keyboard.press("Tab");
  await page.locator(".jp-Completer-item", { hasText: "costVsScore" }).click();
  expect(await cell(4).locator(".cm-content").innerText()).toBe("figures.costVsScore");

  await run(3);
  await output(3).getByText(/░/).waitFor();
  await expect.poll(() => requests.length, patience).toBeGreaterThan(4);
  await page.getByRole("button", { name: /^Interrupt the kernel/ }).click();
  await output(3).getByText("Interrupted: The cell was stopped.").waitFor();
  const paid = requests.length;
  await setTimeout(1500);
  expect(requests.length).toBe(paid);

  delay = 0;
  await run(3);
  await output(3).getByText("one example").first().waitFor();
});
