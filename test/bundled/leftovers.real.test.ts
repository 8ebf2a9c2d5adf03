import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { root, scratch } from "../support/files.js";

const built = (path) => JSON.stringify(pathToFileURL(join(root, "dist", path)).href);

const episodes = `
  import { readFileSync } from "node:fs";
  import { solveInstance } from ${built("agent/reference.js")};
  import { bundledTasks } from ${built("tasks/bundled/index.js")};
  const counts = { "budget-approval": 450, "stock-alert": 450, "anomaly-detection": 80, "attendance-audit": 15,
    "code-refactoring": 2, "playwright-testing": 1, "website-management": 2 };
  const descendants = (pids) => pids.flatMap((pid) => [pid, ...descendants(childrenOf(pid))]);
  const childrenOf = (pid) => {
    try { return readFileSync("/proc/" + pid + "/task/" + pid + "/children", "utf8").split(" ").filter(Boolean); }
    catch { return []; }
  };
  const started = [];
  let solved = 0;
  for (const [name, instances] of Object.entries(counts)) {
    const task = bundledTasks[name]({ instances });
    for (const instance of task.instances) solved += (await solveInstance(task, instance)).score;
    started.push(...descendants(childrenOf(process.pid)));
  }
  console.log(JSON.stringify({ solved, started }));`;

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test("after 1,000 episodes the program ends by itself, and leaves no process or file", async () => {
  const dir = scratch();
  const options = { cwd: dir, env: { ...process.env, TMPDIR: dir }, encoding: "utf8", timeout: 600_000 };
  const { solved, started } = JSON.parse(
    execFileSync(process.execPath, ["--input-type=module", "-e", episodes], options),
  );
  expect(solved).toBe(1000);
  expect(started.length).toBeGreaterThan(1);
  await expect.poll(() => started.filter(isRunning), { timeout: 10_000 }).toEqual([]);
  expect(readdirSync(dir)).toEqual([]);
});
