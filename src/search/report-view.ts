import { cellText } from "../base/render.js";
import { type Block, type Cell, columnsOf } from "../base/view.js";
import { dollars } from "../runs/budget.js";
import { intervalText } from "../stats/show.js";
import type { ComponentRow, Report } from "./report-types.js";

function tableOf(rows: Record<string, Cell>[]): Block[] {
  return rows.length > 0 ? [{ table: { columns: columnsOf(Object.keys(rows[0]!)), rows } }] : [];
}

function worthText({ worth }: ComponentRow): string {
  if (!worth) return "not measured";
  return `${worth.low <= 0 && worth.high >= 0 ? "no signal: " : ""}${intervalText(worth, 2)}`;
}

export function reportView(report: Report): Block[] {
  const { spent, validationScore, adaptedScore, candidates, pareto } = report;
  const numbered = (id: string | null): string => `#${candidates.find((one) => one.id === id)?.index}`;
  return [
    { heading: `${report.task}, ${report.source}` },
    ...[report.verdict, ...report.caveats].map((text) => ({ text })),
    ...tableOf(
      report.arms.map((arm) => ({
        harness: arm.name,
        model: arm.model,
        "held-out score (95% interval)": intervalText(arm.score, 2),
        "$ an instance": arm.costUsd,
        tokens: arm.tokens,
        "model calls": arm.modelCalls,
        seconds: arm.seconds,
      })),
    ),
    ...tableOf(
      report.components.map((row) => ({
        component: row.name,
        "acted in": `${cellText(100 * (row.acted ?? 0), 0)}%`,
        "score lost without it": worthText(row),
        does: row.does,
      })),
    ),
    {
      facts: {
        method: `${report.method}, over ${candidates.length - 1} edits`,
        "proposed by": report.proposers.join(", then ") || "nobody",
        teacher: report.teacher ?? "none",
        "validation less test":
          validationScore === null
            ? null
            : `${cellText(validationScore, 2)} − ${cellText(adaptedScore, 2)} = ${cellText(validationScore - adaptedScore, 2)}`,
        "Pareto front":
          pareto.knee && `${pareto.front.map(numbered).join(", ")}, with the knee at ${numbered(pareto.knee)}`,
        "looks at the test split": report.testLooks,
        spent: `${dollars(report.spentUsd)}, ${spent.calls} model calls, ${cellText(spent.minutes, 1)} minutes of model time`,
        "break-even": report.breakEven?.verdict ?? "unknown: give the frontier model, or logs that state its cost",
        ...(report.harnessDir && { "adapted harness": report.harnessDir }),
      },
    },
  ];
}
