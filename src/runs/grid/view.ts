import { unique } from "../../base/lists.js";
import { type Block, type Cell, columnsOf } from "../../base/view.js";
import { intervalText } from "../../stats/show.js";
import { dollars } from "../budget.js";
import { type Level, turnsText } from "./design.js";
import type { Change, Effect } from "./effects.js";
import type { Ablation, Setting } from "./result.js";

/** Leaves out the columns that say nothing: the empty ones, and the task or model when there is only one. */
function tableOf(rows: Record<string, Cell>[]): Block {
  const telling = (key: string): boolean =>
    key === "task" || key === "model"
      ? unique(rows.map((row) => row[key])).length > 1
      : rows.some((row) => row[key] !== null && row[key] !== undefined && row[key] !== "");
  const keys = Object.keys(rows[0] ?? {}).filter(telling);
  return { table: { columns: columnsOf(keys), rows } };
}

export function settingsView(settings: Setting[]): Block[] {
  const some = (measure: "costUsd" | "recall" | "missing"): boolean => settings.some((setting) => setting[measure]);
  const rows = settings.map((setting) => ({
    task: setting.task,
    model: setting.model,
    ...setting.dials,
    score: setting.score && intervalText(setting.score, 2),
    overflow: setting.overflow,
    "cost ($)": some("costUsd") ? setting.costUsd : null,
    tokens: setting.tokens,
    turns: setting.turns,
    "peak context": setting.peakInputTokens,
    "edit size": setting.editCharacters,
    recall: some("recall") ? setting.recall : null,
    missing: some("missing") ? setting.missing : null,
  }));
  return [tableOf(rows)];
}

export function effectsView(effects: (Effect & { given?: Record<string, Level> })[]): Block[] {
  if (!effects.length) return [{ text: "No two settings have a scored instance in common yet." }];
  const marked = (change: Change | null, digits?: number): Cell =>
    change && `${intervalText(change, digits)}${change.q < 0.05 ? " *" : ""}`;
  const paid = effects.some(({ costUsd }) => costUsd?.estimate);
  const rows = effects.map((effect) => ({
    task: effect.task,
    model: effect.model,
    dial: effect.dial,
    change: `${effect.from} → ${effect.to}`,
    given: turnsText(effect.given ?? {}),
    n: effect.instances,
    score: marked(effect.score, 2),
    q: effect.score.q,
    overflow: marked(effect.overflow, 2),
    ...(paid ? { "cost ($)": marked(effect.costUsd) } : { tokens: marked(effect.tokens, 0) }),
  }));
  const key =
    "Paired by instance, with 95% intervals. * marks q < 0.05: McNemar's exact test, after Benjamini–Hochberg.";
  return [tableOf(rows), { text: key }];
}

export function ablationView({ settings, effects, calls, ...run }: Ablation): Block[] {
  const named = (key: "task" | "model"): string => unique(settings.map((setting) => setting[key])).join(", ");
  const share = calls.alone ? ` (${Math.round((100 * calls.made) / calls.alone)}%)` : "";
  return [
    { heading: `${settings.length} settings of ${named("task")} on ${named("model")}` },
    {
      facts: {
        episodes: `${run.episodes}, with ${run.missing} missing${run.unfinished ? `; ${run.unfinished} more not yet run` : ""}`,
        "model calls": `${calls.made}, against ${calls.alone} for each setting alone${share}`,
        spent: dollars(run.spentUsd),
      },
    },
    ...settingsView(settings),
    { heading: "Effect of each dial" },
    ...effectsView(effects),
  ];
}
