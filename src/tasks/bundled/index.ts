import { budgetApproval } from "./budget-approval/index.js";
import type { BundledTask } from "./shared/blueprint.js";

export type { BundledTask, BundledTaskOptions, TaskSize } from "./shared/blueprint.js";

export const tasks = { budgetApproval };

/** The same factories by the names that the command takes. Each has a `description` and `maxTemplates`. */
export const bundledTasks: Record<string, BundledTask> = {
  "budget-approval": budgetApproval,
};
