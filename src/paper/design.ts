import { join } from "node:path";
import type { Instance, Task } from "../agent/task.js";
import { UserError } from "../base/errors.js";
import { firstRepeat } from "../base/lists.js";
import type { Model } from "../models/contract.js";
import { splitInstances } from "../runs/split.js";
import type { OptimizeOptions } from "../search/optimize.js";
import { bundledTasks, tasks } from "../tasks/bundled/index.js";

/** One small model on one task. */
export interface Pair {
  task: Task;
  model: Model;
}

/** Which searches a study makes, and how. */
export interface Design extends Pick<OptimizeOptions, "restarts" | "trials" | "limit" | "seed" | "shares"> {
  pairs: Pair[];
  /** Runs once on each task: on the training instances as the teacher, and on the held-out ones as the mark to reach. */
  frontier?: Model;
  /** Takes what free diagnosis leaves. The default is the frontier model. */
  proposer?: Model;
}

/** One task, with the searches on it. */
export interface Site {
  task: Task;
  folder: string;
  train: Instance[];
  test: Instance[];
  searches: { model: Model; folder: string }[];
}

export const frontierFolders = { train: "frontier-train", test: "frontier-test" };

/** Yang et al.'s design: each model on the seven tasks at full size, and the first on two of them at 3, 8 and 20 templates. */
export function studyDesign(models: Model[]): Design {
  const main = Object.values(bundledTasks).map((make) => make({ size: "full" }));
  const varied = [tasks.attendanceAudit, tasks.budgetApproval].flatMap((make) =>
    [3, 8, 20].map((templates) => make({ size: "full", templates })),
  );
  const pairs = [
    ...main.flatMap((task) => models.map((model) => ({ task, model }))),
    ...varied.flatMap((task) => models.slice(0, 1).map((model) => ({ task, model }))),
  ];
  return { pairs, restarts: 3, trials: 3 };
}

function folderName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}._-]+|^\./gu, "-");
}

export function sitesOf({ pairs, limit, seed = 0, shares }: Design): Site[] {
  if (pairs.length === 0) throw new UserError("A study needs pairs. Give at least one task and model.");
  const sites = [...Map.groupBy(pairs, ({ task }) => task)].map(([task, own]): Site => {
    const { templates = 1 } = task.settings;
    const folder = folderName(templates === 1 ? task.name : `${task.name}-${templates}`);
    const { train, test } = splitInstances(task.instances, seed, shares);
    const searches = own.map(({ model }) => ({ model, folder: join(folder, folderName(model.name)) }));
    return { task, folder, train, test: test.slice(0, limit), searches };
  });
  const twice = firstRepeat([...sites, ...sites.flatMap(({ searches }) => searches)], ({ folder }) => folder);
  if (twice) {
    throw new UserError(
      `Two runs would share the folder ${twice.folder}. Make each task once, and give each pair once.`,
    );
  }
  return sites;
}
