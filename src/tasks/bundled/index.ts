import { anomalyDetection } from "./anomaly-detection/index.js";
import { attendanceAudit } from "./attendance-audit/index.js";
import { budgetApproval } from "./budget-approval/index.js";
import { codeRefactoring } from "./code-refactoring/index.js";
import { playwrightTesting } from "./playwright-testing/index.js";
import type { BundledTask } from "./shared/blueprint.js";
import { stockAlert } from "./stock-alert/index.js";
import { websiteManagement } from "./website-management/index.js";

export type { BundledTask, BundledTaskOptions, TaskSize } from "./shared/blueprint.js";

export const tasks = {
  attendanceAudit,
  budgetApproval,
  stockAlert,
  anomalyDetection,
  playwrightTesting,
  websiteManagement,
  codeRefactoring,
};

/** The same factories by the names that the command takes. Each has a `description` and `maxTemplates`. */
export const bundledTasks: Record<string, BundledTask> = Object.fromEntries(
  Object.values(tasks).map((task) => [task.taskName, task]),
);
