import type { Grade } from "../../../agent/task.js";
import type { TaskSize } from "../shared/blueprint.js";
import { type Check, partialCredit } from "../shared/grading.js";
import type { Company, Team } from "./company.js";
import { logTitle, policyTitle } from "./documents.js";
import { type Decision, decide, type Rule } from "./rules.js";

/** What the agent has done so far. */
export interface Work {
  /** The sources that it has seen, such as "price desk". */
  learned: Set<string>;
  /** By team, each with what had been seen when it was made. */
  rulings: Map<string, { decision: Decision; total?: number; learned: Set<string> }>;
  /** By lower-case title. */
  written: Map<string, string>;
}

/** A key of `Work.learned`, and the fault of having missed it. */
type Source = [key: string, fault: string];

function documentSource(title: string): Source {
  return [`document ${title}`, `Did not read "${title}".`];
}

function sourcesFor({ rules, terms }: Company, size: TaskSize, { name, facts }: Team, work: Work): Source[] {
  const ofRule: Partial<Record<Rule, Source>> = {
    discount: documentSource("Discounts"),
    allowance: documentSource("Allowances"),
    cut: ["cut", "Did not ask Finance about the cut."],
    headcount: [`headcount ${name}`, `Did not look up the headcount of ${name}.`],
    consult: [`clearance ${name}`, `Did not ask Security about the ${name} request.`],
  };
  const policy = rules.length || size === "full" ? [documentSource(policyTitle)] : [];
  const prices = facts.lines.map(({ item }): Source => [`price ${item}`, `Did not look up the price of the ${item}.`]);
  // An agent that sees that a request is barred need not go on to the budget.
  if (decide(facts, terms).barred) {
    const restricted = facts.lines.some(({ category }) => category === terms.restricted);
    const sawRefusal = facts.cleared === false && (work.rulings.get(name) ?? work).learned.has(ofRule.consult![0]);
    return [...policy, ...(restricted && !sawRefusal ? prices : [ofRule.consult!])];
  }
  const budget: Source = [`budget ${name}`, `Did not look up the budget of ${name}.`];
  return [...policy, ...prices, budget, ...rules.map((rule) => ofRule[rule]).filter((source) => source !== undefined)];
}

function deliverablesOf(company: Company, size: TaskSize, team: Team, work: Work): Check[] {
  const { name } = team;
  const { decision, total, reason } = decide(team.facts, company.terms);
  const ruling = work.rulings.get(name);
  if (!ruling) return [{ passed: false, fault: `Submitted no decision for ${name}.` }];
  // A lucky guess earns nothing.
  const needed = [`request ${name}`, ...sourcesFor(company, size, team, work).map(([key]) => key)];
  if (!needed.every((key) => ruling.learned.has(key))) {
    return [{ passed: false, fault: `Decided the ${name} request before gathering the facts.` }];
  }
  const checks = [
    {
      passed: ruling.decision === decision,
      fault: `${name} should be ${decision}, not ${ruling.decision}: ${reason}.`,
    },
  ];
  if (ruling.total !== undefined) {
    checks.push({ passed: ruling.total === total, fault: `The ${name} total is $${total}, not $${ruling.total}.` });
  }
  if (company.rules.includes("log")) {
    const log = work.written.get(logTitle.toLowerCase()) ?? "";
    const entries = [...log.matchAll(new RegExp(`\\b${name}(?: team)?: *(\\w+)`, "gi"))];
    checks.push({
      passed: entries.length === 1 && entries[0]![1]!.toLowerCase().startsWith(decision),
      fault: `"${logTitle}" needs the one line "${name}: ${decision}".`,
    });
  }
  return checks;
}

/** For each request: a fifth for asking the manager, two for the look-ups and two for the deliverables. */
export function gradeWork(company: Company, size: TaskSize, work: Work): Grade {
  const seen = ([key, fault]: Source): Check => ({ passed: work.learned.has(key), fault });
  return partialCredit(
    company.teams
      .filter(({ request }) => request)
      .flatMap((team) => {
        const asked = seen([`request ${team.name}`, `Did not ask the manager of ${team.name} what they need.`]);
        // Looking everything up without knowing the request is no progress.
        if (!asked.passed) return [{ weight: 5, checks: [asked] }];
        return [
          { weight: 1, checks: [asked] },
          { weight: 2, checks: sourcesFor(company, size, team, work).map(seen) },
          { weight: 2, checks: deliverablesOf(company, size, team, work) },
        ];
      }),
  );
}
