import { type BundledTask, bundle } from "../shared/blueprint.js";
import { generate } from "./company.js";
import { openOffice } from "./office.js";
import { templates } from "./rules.js";
import { solve } from "./solve.js";

export const budgetApproval: BundledTask = bundle({
  name: "budget-approval",
  description: "Ask managers what they need, price it, check budget and policy, and decide.",
  version: 1,
  maxTemplates: templates.length,
  defaultTemplates: 1,
  instructions:
    "You handle purchase requests for a company. Use the tools to get the facts, one call at a time, and never guess. Submit each decision with a tool, then reply briefly.",
  limits: (size, count) =>
    size === "full"
      ? { maxSteps: 80, maxOutputTokens: 2048 }
      : { maxSteps: count === 1 ? 9 : count <= 8 ? 12 : 14, maxOutputTokens: 128 },
  generate,
  start: openOffice,
  solve,
});
