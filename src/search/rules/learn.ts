import type { Json } from "../../base/json.js";
import { unique } from "../../base/lists.js";
import type { Trajectory } from "../../trajectory/record.js";
import { type Explanation, explain } from "./cases.js";
import { conditionsFor } from "./conditions.js";
import { findFigures } from "./formulas.js";
import { lessonOf, momentsOf, type Term } from "./moments.js";
import { sourcesFor } from "./sources.js";
import { spanTerms } from "./spans.js";
import { evaluate, termsOf } from "./terms.js";

/** What holds in successful runs, as expressions in the terms of runtime.ts. */
export interface Rules {
  runs: number;
  /** Amounts that the agent worked out, by the names that the rules use. */
  figures: Record<string, string>;
  /** The expressions for the record that each loop handles next. */
  loops: string[];
  /** By the previous tool: which comes next, and the choices where no case says. */
  next: Map<string, { cases: Explanation["cases"]; otherwise: string[] }>;
  /** By tool, then by argument. Where no case holds, the model fills it in. */
  args: Map<string, Map<string, Explanation["cases"]>>;
}

/** Learning is capped at this many calls, so that its time does not grow with the logs. */
const mostMoments = 1500;

/** Reads successful runs once, and gives the rules that are right in `purity` of the choices that they cover. */
export async function studyRuns(successes: Trajectory[]): Promise<(purity: number) => Rules> {
  let calls = 0;
  const lessons = successes.map(lessonOf).filter((lesson) => {
    calls += lesson.calls.length + 1;
    return calls <= mostMoments;
  });
  const moments = lessons.flatMap(momentsOf);
  const readings = termsOf(lessons);
  const terms = await evaluate([...readings, ...spanTerms(lessons)], moments);
  // Spans only fill in arguments. As conditions they would be many more ways to fit by chance.
  const spans = terms.splice(readings.length);
  const formulas = findFigures(terms, moments);
  const figures: Term[] = formulas.map(({ values }, index) => ({ code: `figure${index + 1}`, values }));
  const rowsBy = (field: "previous" | "next"): [string, number[]][] => [
    ...Map.groupBy(moments.keys(), (row) => moments[row]![field]),
  ];

  function rulesAt(purity: number): Rules {
    const solve = (rows: number[], chosen: (row: number) => Json | undefined, from: Term[]): Explanation =>
      explain(
        rows,
        moments,
        sourcesFor(rows, chosen, from),
        () => conditionsFor(rows, moments, terms, figures),
        purity,
      );
    const next = rowsBy("previous").map(([previous, rows]) => {
      const { cases, left } = solve(rows, (row) => moments[row]!.next, []);
      return [previous, { cases, otherwise: unique(left.map((row) => moments[row]!.next)) }] as const;
    });
    const args = rowsBy("next").map(([tool, rows]) => {
      const names = unique(rows.flatMap((row) => Object.keys(moments[row]!.args)));
      const rules = names.map(
        (name) =>
          [name, solve(rows, (row) => moments[row]!.args[name], [...figures, ...terms, ...spans]).cases] as const,
      );
      return [tool, new Map(rules)] as const;
    });
    return {
      runs: lessons.length,
      figures: Object.fromEntries(figures.map(({ code }, index) => [code, formulas[index]!.code])),
      loops: unique(
        readings
          .filter((code) => code.startsWith("unused("))
          .map((code) => code.slice(0, code.lastIndexOf(")[0]") + 4)),
      ),
      next: new Map(next),
      args: new Map(args),
    };
  }
  const found = new Map<number, Rules>();
  return (purity) => found.getOrInsertComputed(purity, rulesAt);
}
