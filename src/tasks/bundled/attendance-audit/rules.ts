export type Rule =
  "overtime" | "json" | "holidays" | "probation" | "shifts" | "bonus" | "tax" | "sites" | "daily" | "absences";

/** Asking for n templates gives the first n, so smaller sets nest in larger ones. */
export const templates: Rule[][] = [
  [],
  ["overtime"],
  ["holidays"],
  ["json"],
  ["probation", "bonus"],
  ["shifts"],
  ["daily", "tax"],
  ["sites", "overtime"],
  ["absences", "daily"],
  ["holidays", "probation", "shifts"],
  ["json", "daily", "bonus"],
  ["sites", "shifts", "tax"],
  ["json", "absences", "overtime"],
  ["holidays", "sites", "probation"],
  ["absences", "daily", "json"],
  ["shifts", "holidays", "absences"],
  ["json", "sites", "probation"],
  ["daily", "absences", "bonus"],
  ["probation", "shifts", "sites"],
  ["holidays", "daily", "absences"],
];

export interface Person {
  name: string;
  department: string;
  site: string;
  rate: number;
  /** Times are minutes after midnight. */
  start: number;
  onProbation: boolean;
}

export interface Punch {
  date: string;
  name: string;
  in: number;
  out: number;
}

export interface Policy {
  start: number;
  graceMinutes: number;
  roundingMinutes: number;
  overtimeAfter: number;
  probationPercent: number;
  bonus: number;
  taxPercent: number;
}

export interface Workplace {
  rules: Rule[];
  policy: Policy;
  staff: Person[];
  punches: Punch[];
  holiday: string;
}

/** A CSV of two columns. */
export interface Report {
  file: string;
  header: [string, string];
  decimals: 0 | 2;
  values: Map<string, number>;
}

function report(file: string, header: Report["header"], decimals: 0 | 2, entries: [string, number][]): Report {
  const values = new Map<string, number>();
  for (const [key, value] of entries) values.set(key, (values.get(key) ?? 0) + value);
  return { file, header, decimals, values };
}

/** The right answers. */
export function reportsOf({ rules, policy, staff, punches, holiday }: Workplace): Report[] {
  const has = (rule: Rule): boolean => rules.includes(rule);
  const hoursOf = (punch: Punch): number =>
    (Math.floor((punch.out - punch.in) / policy.roundingMinutes) * policy.roundingMinutes) / 60;
  const dates = new Set(punches.map(({ date }) => date));
  const audits = staff.map((person) => {
    const own = punches.filter(({ name }) => name === person.name);
    const late = own.filter((punch) => punch.in > person.start + policy.graceMinutes).length;
    let [hours, pay] = [0, 0];
    for (const punch of own) {
      const overtime = has("overtime") ? Math.max(0, hoursOf(punch) - policy.overtimeAfter) : 0;
      hours += hoursOf(punch);
      pay += (hoursOf(punch) + overtime / 2) * person.rate * (has("holidays") && punch.date === holiday ? 2 : 1);
    }
    if (has("probation") && person.onProbation) pay *= policy.probationPercent / 100;
    if (has("bonus") && !late) pay += policy.bonus;
    if (has("tax")) pay *= 1 - policy.taxPercent / 100;
    return { ...person, hours, late, pay, absent: dates.size - own.length };
  });
  const column = (
    key: "name" | "site" | "department",
    value: "hours" | "late" | "pay" | "absent",
  ): [string, number][] => audits.map((audit) => [audit[key], audit[value]]);
  const group = has("sites") ? "site" : "department";
  const present = punches.map(({ date }): [string, number] => [date, 1]);
  return [
    report("hours.csv", ["name", "hours"], 2, column("name", "hours")),
    report("lateness.csv", ["name", "late_days"], 0, column("name", "late")),
    report("payroll.csv", [group, "pay"], 2, column(group, "pay")),
    ...(has("daily") ? [report("daily.csv", ["date", "present"], 0, present)] : []),
    ...(has("absences") ? [report("absences.csv", ["name", "absent_days"], 0, column("name", "absent"))] : []),
  ];
}
