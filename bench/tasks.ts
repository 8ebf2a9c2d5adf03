// Times setting up an episode of each bundled task, against 50 ms without a browser and 500 ms with one.
import { median } from "simple-statistics";
import { UserError } from "../src/base/errors.js";
import { openConfinedTab } from "../src/sandbox/shared-browser.js";
import { bundledTasks } from "../src/tasks/bundled/index.js";

const episodes = 15;

/** The first set-up loads libraries or starts Chromium, so it is shown apart. */
async function report(label: string, goal: number, setUp: (index: number) => Promise<{ close?(): unknown }>) {
  const times: number[] = [];
  try {
    for (let index = 0; index <= episodes; index++) {
      const started = performance.now();
      const environment = await setUp(index);
      times.push(performance.now() - started);
      await environment.close?.();
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return console.log(`${label}: skipped. ${error.message}`);
  }
  const [first, ...later] = times;
  const ms = (time: number) => `${time.toFixed(1).padStart(7)} ms`;
  const share = (median(later) / goal).toFixed(2);
  console.log(
    `${label.padEnd(26)} first ${ms(first!)}, then median ${ms(median(later))}, most ${ms(Math.max(...later))}: ${share} of ${goal} ms`,
  );
}

for (const [name, create] of Object.entries(bundledTasks)) {
  for (const size of ["small", "full"] as const) {
    const task = create({ size, instances: episodes + 1 });
    const goal = name === "website-management" ? 500 : 50;
    await report(`${name} ${size}`, goal, async (index) =>
      task.start(task.instances[index]!, { meter: (judge) => judge }),
    );
  }
}
// playwright-testing opens its tab only when tests run.
await report("a confined tab", 500, () => openConfinedTab({}));
