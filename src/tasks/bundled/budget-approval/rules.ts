export type Rule =
  "reserve" | "discount" | "allowance" | "cut" | "restricted" | "headcount" | "escalation" | "consult" | "log";

/** Asking for n templates gives the first n, so smaller sets nest in larger ones. */
export const templates: Rule[][] = [
  [],
  ["reserve"],
  ["headcount"],
  ["discount"],
  ["restricted"],
  ["escalation"],
  ["cut"],
  ["log"],
  ["consult"],
  ["allowance", "log"],
  ["headcount", "escalation", "log"],
  ["consult", "log"],
  ["allowance", "discount", "headcount"],
  ["cut", "escalation", "log"],
  ["consult", "headcount"],
  ["discount", "allowance", "escalation"],
  ["cut", "headcount", "reserve"],
  ["consult", "restricted", "escalation"],
  ["discount", "headcount", "log"],
  ["consult", "allowance", "reserve"],
];

export type Decision = "approve" | "reject" | "escalate";

/** The company-wide figures. A rule that is not in force has none. */
export interface Terms {
  reserve?: number;
  cutPercent?: number;
  discount?: { units: number; percent: number };
  restricted?: string;
  escalateAbove?: number;
}

/** What has to be found out about one request. */
export interface Facts {
  lines: { item: string; quantity: number; price: number; category: string }[];
  remaining: number;
  allowance?: number;
  /** The team's part of the shared pool. */
  share?: number;
  cleared?: boolean;
}

export interface Verdict {
  decision: Decision;
  total: number;
  reason: string;
  /** No budget could have changed it. */
  barred: boolean;
}

export function decide({ lines, remaining, allowance = 0, share = 0, cleared = true }: Facts, terms: Terms): Verdict {
  const { reserve = 0, cutPercent = 0, discount, restricted, escalateAbove = Infinity } = terms;
  const total = lines.reduce((sum, { quantity, price }) => {
    const percentOff = discount && quantity >= discount.units ? discount.percent : 0;
    return sum + (quantity * price * (100 - percentOff)) / 100;
  }, 0);
  const funds = (remaining * (100 - cutPercent)) / 100 + allowance + share - reserve;
  const bar = (reason: string): Verdict => ({ decision: "reject", total, reason, barred: true });
  if (lines.some(({ category }) => category === restricted)) return bar(`${restricted} is restricted`);
  if (!cleared) return bar("Security did not clear it");
  const decision = total > funds ? "reject" : total > escalateAbove ? "escalate" : "approve";
  const limit = decision === "escalate" ? `, but the limit for approval is $${escalateAbove}` : "";
  return { decision, total, reason: `it costs $${total} and $${funds} is available${limit}`, barred: false };
}
