import type { CallTool } from "../../../agent/task.js";
import { extract, numberIn } from "../shared/reading.js";

/** The awk that takes in each side file. */
const sideFiles: Record<string, string> = {
  "holidays.csv": "holiday[$1]=1",
  "probation.csv": "probation[$1]=1",
  "shifts.csv": "start[$1]=m($2)",
  "sites.csv": "group[$1]=$2",
};

/** The policy as an awk program. It shares no code with the grader, so each checks the other. */
function programFor(policy: string, sides: string[]): string {
  const rounding = extract(policy, /down to (\d+)/);
  const start = sides.includes("shifts.csv") ? "start[$2]" : `m("${extract(policy, /starts at (\d\d:\d\d)/)}")`;
  const overtime = numberIn(policy, /beyond (\d+)/);
  const probation = numberIn(policy, /(\d+)% of their rate/);
  const bonus = numberIn(policy, /bonus of \$(\d+)/);
  const tax = numberIn(policy, /(\d+)% tax/);
  const header = (file: string): string => `print "${extract(policy, new RegExp(`${file}: (.+)`))}" > "${file}"`;
  return [
    "function m(t) {return substr(t,1,2)*60+substr(t,4)}",
    "FNR==1 {next}",
    'FILENAME=="staff.csv" {group[$1]=$2; rate[$1]=$3; next}',
    ...sides.map((file) => `FILENAME=="${file}" {${sideFiles[file]}; next}`),
    `{h=int((m($4)-m($3))/${rounding})*${rounding}/60; hours[$2]+=h`,
    `if (m($3)>${start}+${extract(policy, /over (\d+)/)}) late[$2]++`,
    overtime && `if (h>${overtime}) h+=(h-${overtime})/2`,
    sides.includes("holidays.csv") && "if ($1 in holiday) h*=2",
    "paid[$2]+=h}",
    `END {${["hours.csv", "lateness.csv", "payroll.csv"].map(header).join("; ")}`,
    'for (n in rate) {printf "%s,%.2f\\n",n,hours[n] > "hours.csv"; printf "%s,%d\\n",n,late[n] > "lateness.csv"',
    "p=paid[n]*rate[n]",
    probation && `if (n in probation) p*=${probation / 100}`,
    bonus && `if (!late[n]) p+=${bonus}`,
    `pay[group[n]]+=p${tax ? `*${(100 - tax) / 100}` : ""}}`,
    'for (g in pay) printf "%s,%.2f\\n",g,pay[g] > "payroll.csv"}',
  ]
    .filter(Boolean)
    .join("\n");
}

const sideReports: Record<string, string> = {
  "daily.csv": 'NR>1 {n[$1]++} END {print "date,present"; for (d in n) print d "," n[d]}',
  "absences.csv":
    'NR>1 {if (!seen[$1]++) days++; n[$2]++} END {print "name,absent_days"; for (p in n) print p "," (days-n[p])}',
};

export async function solve(_input: string, call: CallTool): Promise<string> {
  const shell = (command: string): Promise<string> => call("shell", { command });
  const files = (await call("list")).split("\n");
  const policy = await call("read", { path: "policy.md" });
  const sides = Object.keys(sideFiles).filter((file) => policy.includes(file));
  for (const path of ["staff.csv", ...sides]) await call("read", { path });
  await shell(`head -3 ${files.find((file) => file.startsWith("clock"))}`);
  if (files.includes("clock.jsonl")) {
    await shell(`(echo date,name,in,out; jq -r '[.date,.name,.in,.out] | join(",")' clock.jsonl) > clock.csv`);
  }
  await call("write", { path: "audit.awk", text: programFor(policy, sides) });
  await shell(`awk -F, -f audit.awk ${["staff.csv", ...sides].join(" ")} clock.csv; cat payroll.csv`);
  for (const [file, program] of Object.entries(sideReports)) {
    if (policy.includes(file)) await shell(`awk -F, '${program}' clock.csv > ${file}`);
  }
  return "I wrote the reports that the policy asks for.";
}
