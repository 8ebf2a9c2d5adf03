import { writeFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { readCodebook } from "../analysis/failures/codebook.js";
import { currentHost, type Host } from "../base/host.js";
import { contentHash } from "../base/json.js";
import { present } from "../base/view.js";
import { type Model, Outage } from "../models/contract.js";
import { type Budget, BudgetSpent } from "../runs/contract.js";
import { openRun } from "../runs/open.js";
import { type Item, isEdit, isFailure } from "./items.js";
import { judgeRequest, opinionIn } from "./judge-request.js";
import { sameOpinion } from "./opinion.js";
import type { Collection, Scope } from "./ratings.js";
import { fileNameOf } from "./store.js";

export interface JudgeOptions extends Host, Pick<Scope, "of"> {
  model: Model;
  /** Caps all that this judge ever spends in this folder of labels. The default is that of any run. */
  budget?: Budget;
  /** How many to judge, from the start of the random order. By default all that did not pass. */
  limit?: number;
}

export interface Judged {
  /** The rater's name under which the suggestions are stored. */
  judge: string;
  suggested: number;
  /** Replies that named no known code, or cited no real step. */
  unusable: number;
  /** Not judged, because of an outage or the budget. Running again takes them up. */
  left: number;
  stoppedBy: string | null;
  spentUsd: number | null;
}

/** An endpoint that fails this often is down, and trying every item would only waste time. */
const mostOutages = 5;

export async function judgeItems({ items, store }: Collection, options: JudgeOptions): Promise<Judged> {
  const { model, budget, limit, of } = options;
  const { signal, onProgress } = currentHost(options);
  const codebook = readCodebook(store.dir);
  const queue = items.filter(of === "edits" ? isEdit : isFailure).slice(0, limit);
  const journals = join(store.dir, ".judges");
  const dir = join(journals, `${fileNameOf(model.name)}-${contentHash(model.settings).slice(0, 8)}`);
  const run = await openRun({ dir, kind: "judge", settings: model.settings, budget, signal });
  const result: Judged = {
    judge: model.name,
    suggested: 0,
    unusable: 0,
    left: queue.length,
    stoppedBy: null,
    spentUsd: null,
  };
  try {
    writeFileSync(join(journals, ".gitignore"), "*\n");
    const judge = run.meter(model, "judge");
    const faults: unknown[] = [];
    const judgeOne = async (item: Item): Promise<void> => {
      if (faults.length >= mostOutages || faults.some((fault) => !(fault instanceof Outage))) return;
      const opinion = opinionIn(await judge.chat(judgeRequest(item, codebook, model.contextWindow)), item, codebook);
      const slot = { item: item.key, name: item.name, rater: model.name, by: "model" as const };
      const stored = store.find(slot);
      if (opinion && !(stored && sameOpinion(stored, opinion))) store.append([{ ...slot, ...opinion }]);
      result[opinion ? "suggested" : "unusable"]++;
      const done = queue.length - --result.left;
      onProgress({ label: `${done} of ${queue.length} judged`, fraction: done / queue.length });
    };
    await pLimit(model.concurrency ?? 4).map(queue, (item) => judgeOne(item).catch((fault) => faults.push(fault)));
    const fatal = faults.find((fault) => !(fault instanceof Outage || fault instanceof BudgetSpent));
    if (fatal || (faults[0] instanceof Outage && result.left === queue.length)) throw fatal ?? faults[0];
    result.stoppedBy = (faults.at(-1) as Error | undefined)?.message ?? null;
    result.spentUsd = run.spentUsd();
  } finally {
    await run.close();
  }
  const { stoppedBy, spentUsd, ...counts } = result;
  return present(result, () => [
    { facts: { ...counts, "spent ($)": spentUsd ?? "unknown" } },
    ...(stoppedBy ? [{ text: stoppedBy }] : []),
  ]);
}
