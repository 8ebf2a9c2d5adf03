import type { Environment } from "../../../agent/task.js";
import { openShell } from "../../../sandbox/shell.js";
import { type BundledTask, bundle } from "../shared/blueprint.js";
import { parseCsv } from "../shared/csv.js";
import { workspaceTools } from "../shared/file-tools.js";
import { partialCredit } from "../shared/grading.js";
import { type Report, reportsOf, templates, type Workplace } from "./rules.js";
import { solve } from "./solve.js";
import { filesOf, generate } from "./workplace.js";

/** The first thing wrong with a report. Rows may come in any order, and half a cent may be rounded either way. */
async function faultIn(text: string | undefined, { file, header, decimals, values }: Report): Promise<string> {
  if (text === undefined) return `${file} is missing.`;
  const [titles, ...rows] = await parseCsv(text);
  if (String(titles) !== String(header)) return `${file} must start with the header ${header}.`;
  for (const [key, value] of values) {
    const found = rows
      .find((row) => row[0] === key)
      ?.slice(1)
      .join();
    const wellFormed = (decimals ? /^\d+\.\d\d$/ : /^\d+$/).test(found ?? "");
    if (wellFormed && Math.abs(Number(found) - value) < 0.0051) continue;
    return `${file} should give ${key} ${value.toFixed(decimals)}, but ${found ? `gives ${found}` : "has no such row"}.`;
  }
  return rows.length === values.size ? "" : `${file} should have ${values.size} rows, not ${rows.length}.`;
}

async function start(workplace: Workplace): Promise<Environment> {
  const shell = await openShell(filesOf(workplace));
  return {
    tools: workspaceTools(shell, "awk, jq, sqlite3 and node, but no Python"),
    async grade() {
      const faults = reportsOf(workplace).map(async (report) => faultIn(await shell.read(report.file), report));
      const checks = (await Promise.all(faults)).map((fault) => ({ passed: !fault, fault }));
      return partialCredit([{ weight: 1, checks }]);
    },
  };
}

export const attendanceAudit: BundledTask = bundle({
  name: "attendance-audit",
  description: "Turn clock-in records and a policy into reports of hours, lateness and payroll.",
  version: 1,
  maxTemplates: templates.length,
  defaultTemplates: 1,
  instructions:
    "You do office work on the files in the current folder. Use the tools to look at them and do the whole job, and never guess. Then reply briefly.",
  limits: (size, count) =>
    size === "small"
      ? { maxSteps: count === 1 ? 10 : 14, maxOutputTokens: 512 }
      : { maxSteps: 40, maxOutputTokens: 4096 },
  generate,
  start,
  solve,
});
