import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../base/errors.js";
import { meanOfKnown, unique } from "../base/lists.js";
import { cellText } from "../base/render.js";
import { type Block, columnsOf, present } from "../base/view.js";
import { distinctReports, modelLabel } from "../figures/reports.js";
import type { ResultRow } from "../figures/results.js";
import { parametersIn } from "../figures/trends.js";
import type { Episode } from "../runs/contract.js";
import { runsIn } from "../runs/header.js";
import { hasScore, productionOf } from "../runs/measures.js";
import { readRun } from "../runs/read.js";
import { report } from "../search/report.js";
import type { Report } from "../search/report-types.js";
import { meanInterval, type NonInferiority, nonInferiority } from "../stats/scores.js";
import { intervalText } from "../stats/show.js";
import { frontierFolders } from "./design.js";

/** The searches in one folder, side by side. */
export interface Replication {
  /** From the smallest model to the largest, and then by task. */
  searches: Report[];
  /** The frontier model's result on each task where it has its own run. Figures take these beside the searches. */
  frontier: ResultRow[];
  /** For each search, its adapted score less the frontier model's, paired by instance. */
  gaps: (NonInferiority | null)[];
  /** The searches whose gain over the starting harness has a 95% interval above zero. */
  improved: number;
  /** The mean gain over one pasted example. Null where no search had one. */
  overExample: number | null;
  /** Each search that has no result yet, with the cause. */
  leftOut: string[];
}

interface Found {
  search: Report;
  /** The frontier model's held-out episodes. */
  mark: Episode[];
  gap: NonInferiority | null;
}

async function read(dir: string): Promise<Found> {
  const search = await report(dir);
  const beside = join(dirname(dir), frontierFolders.test);
  const mark = existsSync(beside) ? (await readRun(beside)).episodes.filter(hasScore) : [];
  return { search, mark, gap: mark.length > 0 ? nonInferiority(mark, await search.trajectories()) : search.frontier };
}

function view({ searches, gaps, improved, overExample, leftOut }: Replication): Block[] {
  const rows = distinctReports(searches).map((search, index) => ({
    task: search.task,
    model: search.model,
    instances: search.testInstances,
    generic: search.baselineScore,
    "one example": search.exampleScore,
    adapted: search.adaptedScore,
    "gain (95% interval)": intervalText(search.gain, 2),
    ...(gaps.some(Boolean) && { "less frontier": gaps[index] && intervalText(gaps[index], 2) }),
    "model calls an instance": search.arms.find(({ name }) => name === "adapted")!.modelCalls,
    "calls spent": search.spent.calls,
  }));
  const columns = columnsOf(Object.keys(rows[0]!)).map((column) =>
    ["instances", "calls spent"].includes(column.key) ? column : { ...column, digits: 2 },
  );
  const facts = {
    "gains with an interval above zero": `${improved} of ${searches.length}`,
    "mean gain over one example": overExample === null ? null : `${cellText(100 * overExample, 1)} points`,
    "proposed by": unique(searches.flatMap(({ proposers }) => proposers)).join(", ") || "nobody",
    teacher: unique(searches.map(({ teacher }) => teacher ?? "none")).join("; "),
  };
  return [{ table: { columns, rows } }, { facts }, ...leftOut.map((text) => ({ text }))];
}

/** Reads every search under `dir`. One that is still running is named and left out. */
export async function readReplication(dir: string): Promise<Replication> {
  const [found, leftOut]: [Found[], string[]] = [[], []];
  for (const name of await runsIn(dir, "optimize")) {
    try {
      found.push(await read(join(dir, name)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      leftOut.push(`Run "${name}" is left out. ${error.message.replaceAll(join(dir, name), name)}`);
    }
  }
  if (found.length === 0) {
    throw new UserError(
      `${dir} holds no finished search. ${leftOut[0] ?? "Give a folder that optimize or replicate made."}`,
    );
  }
  const size = ({ model }: Report): number => parametersIn(modelLabel(model)) ?? 0;
  found.sort(
    ({ search: a }, { search: b }) =>
      size(a) - size(b) || a.task.localeCompare(b.task, "en") || (a.templates ?? 0) - (b.templates ?? 0),
  );
  const searches = found.map(({ search }) => search);
  const marks = new Map(distinctReports(searches).map(({ task }, index) => [task, found[index]!.mark]));
  const frontier = [...marks].flatMap(([task, mark]) =>
    mark.length > 0
      ? {
          task,
          model: modelLabel(mark[0]!.model!),
          harness: "frontier",
          score: meanInterval(mark),
          ...productionOf(mark),
        }
      : [],
  );
  const result = {
    searches,
    frontier,
    gaps: found.map(({ gap }) => gap),
    improved: searches.filter(({ gain }) => gain.low > 0).length,
    overExample: meanOfKnown(searches.map(({ gainOverExample }) => gainOverExample?.estimate)),
    leftOut,
  };
  return present(result, () => view(result));
}
