import { join } from "node:path";
import { sum } from "simple-statistics";
import type { Task } from "../agent/task.js";
import { UserError } from "../base/errors.js";
import { present } from "../base/view.js";
import type { Model } from "../models/contract.js";
import { costOf } from "../models/price.js";
import { dollars } from "../runs/budget.js";
import { type Design, frontierFolders, sitesOf } from "./design.js";
import { loadStudy, meanOf, type Study, searchUsd } from "./study.js";

/** What a study is expected to cost. No model was called. */
export interface StudyPlan {
  usd: number;
  /** Each run's part of that. A budget is shared out in the same proportions. */
  runs: { folder: string; usd: number }[];
  summary: string;
}

type Role = "frontier" | "generic" | "adapted";

/** An episode as long as the published ones of that task, or of all tasks for another, at this model's list price. */
function episodeUsd({ trials, models }: Study, task: Task, model: Model, role: Role): number {
  const frontier = models.find(({ size }) => size === "frontier")!.model;
  const alike = trials.filter((row) => (row.model === frontier ? "frontier" : row.harness) === role);
  const own = alike.filter((row) => row.task === task.name);
  const mean = (amount: (row: (typeof trials)[number]) => number): number => meanOf(own.length ? own : alike, amount);
  const usage = {
    inputTokens: mean((row) => row.input_tokens / row.instances),
    outputTokens: mean((row) => row.output_tokens / row.instances),
  };
  const usd = costOf(
    usage,
    model.price,
    mean((row) => row.latency_s),
  );
  if (usd === undefined) throw new UserError(`The price of ${model.name} is unknown, so a study has no cost. Give it.`);
  return usd;
}

export async function planReplication(design: Design): Promise<StudyPlan> {
  const { frontier, proposer = frontier, restarts = 1, trials = 1 } = design;
  const study = await loadStudy();
  const rows = sitesOf(design).flatMap(({ task, folder, train, test, searches }) => {
    const cost = (model: Model | undefined, role: Role): number => (model ? episodeUsd(study, task, model, role) : 0);
    const episodes = { train: train.length, test: test.length * trials };
    const marks = (frontier ? (["train", "test"] as const) : []).map((split) => ({
      folder: join(folder, frontierFolders[split]),
      usd: episodes[split] * cost(frontier, "frontier"),
    }));
    const own = searches.map(({ model, folder }) => {
      const testUsd = episodes.test * (2 * cost(model, "generic") + cost(model, "adapted"));
      const paid = testUsd + cost(proposer, "frontier") > 0;
      // A search cuts a test that would take over half its budget.
      return { folder, usd: testUsd + Math.max(testUsd, paid ? restarts * searchUsd : 0) };
    });
    return [...marks, ...own];
  });
  const usd = sum(rows.map((row) => row.usd));
  const summary = `${design.pairs.length} searches should cost about ${dollars(usd)} in all, if episodes are as long as in the published study and no input is cached.`;
  const columns = [
    { key: "folder", label: "run" },
    { key: "usd", label: "$", digits: 2 },
  ];
  return present({ usd, runs: rows, summary }, () => [{ table: { columns, rows } }, { text: summary }]);
}
