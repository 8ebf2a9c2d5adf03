import { meanOfKnown, unique } from "../base/lists.js";
import { type Block, type Cell, present } from "../base/view.js";
import { type Result, type Results, resultsOf } from "./results.js";

export interface ResultsRow {
  measure: "score" | "costUsd" | "seconds" | "tokens";
  model: string;
  harness: string;
  /** Scores are in percent. */
  byTask: Record<string, number | null>;
  /** Over tasks, each counting once. Null unless every task has a value. */
  mean: number | null;
}

const measures: { measure: ResultsRow["measure"]; heading: string; digits: number }[] = [
  { measure: "score", heading: "Score (%)", digits: 1 },
  { measure: "costUsd", heading: "Cost per instance ($)", digits: 3 },
  { measure: "tokens", heading: "Tokens per instance", digits: 0 },
  { measure: "seconds", heading: "Latency (s)", digits: 0 },
];

function rowsOf(results: Result[], tasks: string[], measure: ResultsRow["measure"]): ResultsRow[] {
  return [...Map.groupBy(results, ({ model, harness }) => JSON.stringify([model, harness])).values()].map((own) => {
    const values = tasks.map((task) => {
      const result = own.find((row) => row.task === task);
      return (measure === "score" ? result?.score.estimate : result?.[measure]) ?? null;
    });
    const byTask = Object.fromEntries(tasks.map((task, index) => [task, values[index] ?? null]));
    const { model, harness } = own[0]!;
    return { measure, model, harness, byTask, mean: values.includes(null) ? null : meanOfKnown(values) };
  });
}

/** Score, cost and latency of each model and harness on each task. Tokens stand in where no dollars were paid. */
export function resultsTable(data: Results): ResultsRow[] {
  const results = resultsOf(data);
  const tasks = unique(results.map(({ task }) => task));
  const unused = results.some(({ costUsd }) => costUsd) ? "tokens" : "costUsd";
  const shown = measures
    .filter(({ measure }) => measure !== unused && results.some((result) => result[measure]))
    .map((entry) => ({ ...entry, rows: rowsOf(results, tasks, entry.measure) }));
  return present(
    shown.flatMap(({ rows }) => rows),
    () =>
      shown.flatMap(({ heading, digits: usual, rows }): Block[] => {
        const largest = Math.max(...rows.flatMap(({ byTask }) => Object.values(byTask).map(Number)));
        // Where all amounts are small, the largest keeps three digits.
        const digits = Math.max(usual, largest ? 2 - Math.floor(Math.log10(largest)) : 0);
        const columns = [
          { key: "model", label: "Model" },
          { key: "harness", label: "Harness" },
          ...tasks.map((label, index) => ({ key: String(index), label, digits })),
          ...(tasks.length > 1 ? [{ key: "mean", label: "Mean", digits }] : []),
        ];
        const cells = rows.map(
          ({ byTask, ...row }): Record<string, Cell> => ({
            ...row,
            ...Object.fromEntries(tasks.map((task, index) => [index, byTask[task]])),
          }),
        );
        return [{ heading }, { table: { columns, rows: cells } }];
      }),
  );
}
