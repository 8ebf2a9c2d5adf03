import { times } from "../../../base/lists.js";
import type { Random } from "../../../base/random.js";
import type { Files } from "../../../sandbox/shell.js";
import type { Slot } from "../shared/blueprint.js";
import { toCsv } from "../shared/csv.js";
import { months, people, phrase, sample, words } from "../shared/draw.js";
import { type Person, type Policy, type Punch, type Rule, reportsOf, templates, type Workplace } from "./rules.js";

export function generate(random: Random, { size, template }: Slot): { input: string; data: Workplace } {
  const small = size === "small";
  const rules = templates[template]!;
  const policy: Policy = {
    start: 30 * random.integer(16, 19),
    graceMinutes: random.pick([5, 10, 15]),
    roundingMinutes: random.pick([15, 30]),
    overtimeAfter: random.integer(7, 8),
    probationPercent: random.pick([70, 80, 90]),
    bonus: 10 * random.integer(2, 9),
    taxPercent: random.pick([10, 20, 30]),
  };
  const departments = sample(random, words("Sales Support Warehouse Kitchen Finance Repairs"), small ? 2 : 3);
  const sites = sample(random, words("North South Harbour Airport"), 2);
  const staff = people(random, small ? 3 : random.integer(6, 15)).map((fullName, index) => ({
    name: small ? fullName.split(" ")[0]! : fullName,
    department: departments[index % departments.length]!,
    site: sites[Math.floor(index / 2) % 2]!,
    rate: random.integer(15, 40),
    start: policy.start + (rules.includes("shifts") ? 60 * random.integer(-2, 2) : 0),
    onProbation: index % 4 === 1,
  }));
  const [year, month] = [random.integer(2023, 2025), random.integer(0, 11)];
  const dates = times(28, (day) => new Date(Date.UTC(year, month, day + 1)))
    .filter((date) => date.getUTCDay() % 6 !== 0)
    .slice(0, small ? 2 : random.integer(10, 18))
    .map((date) => date.toISOString().slice(0, 10));
  // Somebody is always late and somebody always absent, so that a report of zeros is never right.
  const [tardy, away] = sample(random, staff, 2);
  const punches = dates.flatMap((date, day) =>
    staff.flatMap((person): Punch[] => {
      if (day > 0 && (person === away ? day === 1 : person !== tardy && !small && random.next() < 0.08)) return [];
      const late = (person === tardy && day === 0) || random.next() < (small ? 0.25 : 0.08);
      const arrival = person.start + policy.graceMinutes + (late ? random.integer(1, 30) : -random.integer(0, 25));
      return [{ date, name: person.name, in: arrival, out: arrival + random.integer(390, 590) }];
    }),
  );
  const period = `${months[month]} ${year}`;
  const input = phrase(
    random,
    [
      `Audit the attendance records for ${period}.`,
      `The clock-in records for ${period} need an audit.`,
      `Please close the books on attendance for ${period}.`,
    ],
    [
      "Report hours, lateness and payroll,",
      "Work out hours, late days and pay,",
      "We need the hours, lateness and payroll reports,",
    ],
    ["and save the files that company policy asks for.", "in the files that our policy sets out."],
  );
  return { input, data: { rules, policy, staff, punches, holiday: random.pick(dates) } };
}

function clock(minutes: number): string {
  return [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
}

function policyText(workplace: Workplace): string {
  const { rules, policy } = workplace;
  // In the order in which they apply.
  const payClauses: [Rule, string][] = [
    ["overtime", `Hours beyond ${policy.overtimeAfter} in a day are paid 1.5 times.`],
    ["holidays", "Dates in holidays.csv are paid double."],
    ["probation", `People in probation.csv get ${policy.probationPercent}% of their rate.`],
    ["bonus", `People who were never late get a bonus of $${policy.bonus}.`],
    ["tax", `Report pay after ${policy.taxPercent}% tax.`],
    ["sites", "Add up pay by the sites in sites.csv."],
    ["absences", "A person is absent on any date on which only others clocked in."],
  ];
  const start = rules.includes("shifts") ? "each person's time in shifts.csv" : clock(policy.start);
  return [
    `Work starts at ${start}. Arriving over ${policy.graceMinutes} minutes after that is late.`,
    `Round each day's time down to ${policy.roundingMinutes} minutes. Pay is hours times rate.`,
    ...payClauses.filter(([rule]) => rules.includes(rule)).map(([, clause]) => clause),
    "Write these files with these headers, and hours and pay with two decimals:",
    ...reportsOf(workplace).map(({ file, header }) => `- ${file}: ${header}`),
    "",
  ].join("\n");
}

export function filesOf(workplace: Workplace): Files {
  const { rules, staff, holiday } = workplace;
  const punches = workplace.punches.map((punch) => ({ ...punch, in: clock(punch.in), out: clock(punch.out) }));
  const csv = (header: string, rows: (string | number)[][]): string => toCsv([[header], ...rows]);
  const roster = (header: string, cells: (person: Person) => (string | number)[]): string =>
    csv(
      header,
      staff.map((person) => [person.name, ...cells(person)]),
    );
  const probationers = staff.filter(({ onProbation }) => onProbation).map(({ name }) => [name]);
  return {
    "policy.md": policyText(workplace),
    "staff.csv": roster("name,department,rate", ({ department, rate }) => [department, rate]),
    ...(rules.includes("json")
      ? { "clock.jsonl": punches.map((punch) => `${JSON.stringify(punch)}\n`).join("") }
      : {
          "clock.csv": csv(
            "date,name,in,out",
            punches.map((punch) => [punch.date, punch.name, punch.in, punch.out]),
          ),
        }),
    ...(rules.includes("holidays") && { "holidays.csv": csv("date", [[holiday]]) }),
    ...(rules.includes("probation") && { "probation.csv": csv("name", probationers) }),
    ...(rules.includes("shifts") && { "shifts.csv": roster("name,start", ({ start }) => [clock(start)]) }),
    ...(rules.includes("sites") && { "sites.csv": roster("name,site", ({ site }) => [site]) }),
  };
}
