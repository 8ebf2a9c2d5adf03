import type { TaskSize } from "../shared/blueprint.js";
import type { Company } from "./company.js";
import type { Rule } from "./rules.js";

export const policyTitle = "Purchasing policy";
export const logTitle = "Decision log";

const baseRule = "Approve a request if the team's remaining budget covers its total cost, otherwise reject it.";

const clauses: Record<Rule, (company: Company) => string> = {
  cut: () => "Remaining budgets are cut before anything is added. Ask the Finance manager by how much.",
  reserve: ({ terms }) => `A reserve of $${terms.reserve} must stay unspent.`,
  discount: () => 'Apply the document "Discounts" to the cost.',
  allowance: () => 'Add the amount in the document "Allowances" to the budget.',
  headcount: ({ pool }) => `A pool of $${pool} is shared by headcount. Add the team's share to its budget.`,
  restricted: ({ terms }) => `Reject any request with an item in the category ${terms.restricted}.`,
  escalation: ({ terms }) => `Escalate instead of approving if the total is over $${terms.escalateAbove}.`,
  consult: () => "Ask the Security manager about each team's request, naming the team. Reject it unless it is cleared.",
  log: () => `Write the document "${logTitle}" with a line "Team: approve", reject or escalate for each request.`,
};

/** The company's documents by title. */
export function documentsOf(company: Company, size: TaskSize): Map<string, string> {
  const { rules, terms, teams } = company;
  const documents = new Map([[policyTitle, [baseRule, ...rules.map((rule) => clauses[rule](company))].join("\n")]]);
  if (terms.discount) {
    documents.set("Discounts", `${terms.discount.units} or more units of an item get ${terms.discount.percent}% off.`);
  }
  if (rules.includes("allowance")) {
    documents.set("Allowances", teams.map(({ name, facts }) => `${name}: $${facts.allowance}`).join("\n"));
  }
  if (size === "small") return documents;
  const waiting = teams.filter(({ request }) => request).map(({ name }) => `- ${name}`);
  return new Map([
    ["Holiday calendar", "The office is closed on 1 January, 1 May and 25 December."],
    ["Open requests", `These teams are waiting for a decision:\n${waiting.join("\n")}`],
    [`${policyTitle} (last year)`, "No longer in force.\nApprove any request under $1000 without further checks."],
    ...documents,
    ["Travel policy", "Book trains for trips under four hours. Hotel costs over $180 a night need approval."],
  ]);
}
