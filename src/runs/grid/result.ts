import { meanOfKnown } from "../../base/lists.js";
import type { Interval } from "../../base/terms.js";
import { present } from "../../base/view.js";
import { meanInterval } from "../../stats/scores.js";
import type { Episode } from "../contract.js";
import { hasScore, type Production, productionOf, stopsOf } from "../measures.js";
import type { Design, Level, Move, Variant } from "./design.js";
import { changesIn, corrected, type Effect, type Pair } from "./effects.js";
import { ablationView, effectsView, settingsView } from "./view.js";

/** One harness on one task and model. Measures are means over its scored episodes, and null where there is none. */
export interface Setting extends Variant, Production {
  task: string;
  model: string;
  episodes: number;
  missing: number;
  score: Interval | null;
  /** The share of episodes that overflowed. */
  overflow: number | null;
  stops: Record<string, number>;
  turns: number | null;
  peakInputTokens: number | null;
  /** The size of a call that writes or edits a file. */
  editCharacters: number | null;
  /** The share of episodes that recalled a removed result. */
  recall: number | null;
}

export interface Ablation {
  settings: Setting[];
  /** Each dial's effect, averaged over the dials that it is crossed with. */
  effects: Effect[];
  /** The same at each level of those dials. */
  contrasts: (Effect & { given: Record<string, Level> })[];
  episodes: number;
  missing: number;
  /** Episodes not yet run. */
  unfinished: number;
  /** Why the budget did not reach them. */
  stopped?: string;
  /** The model calls made, and those that running each setting alone would have made. */
  calls: { made: number; alone: number };
  spentUsd: number | null;
}

/** All that a grid's folder must remember to give its result. */
export interface Layout extends Design {
  tasks: string[];
  models: string[];
  episodes: number;
}

function measured(episodes: Episode[]): Omit<Setting, keyof Variant | "task" | "model"> {
  const scored = episodes.filter(hasScore);
  const mean = (measure: (episode: Episode) => number | undefined): number | null => meanOfKnown(scored.map(measure));
  const interval = scored.length ? meanInterval(scored) : undefined;
  return {
    episodes: episodes.length,
    missing: episodes.length - scored.length,
    score: interval ? { estimate: interval.estimate, low: interval.low, high: interval.high } : null,
    overflow: mean(({ stop }) => Number(stop === "overflow")),
    ...productionOf(scored),
    stops: stopsOf(scored),
    turns: mean(({ turns }) => turns),
    peakInputTokens: mean(({ peakInputTokens }) => peakInputTokens),
    editCharacters: mean(({ editCharacters }) => editCharacters),
    recall: mean(({ recalls }) => Number(Boolean(recalls))),
  };
}

function paired(before: Episode[] = [], after: Episode[] = []): Pair[] {
  const keyOf = ({ instance, trial }: Episode): string => `${trial} ${instance}`;
  const firsts = new Map(before.filter(hasScore).map((episode) => [keyOf(episode), episode]));
  return after.filter(hasScore).flatMap((second): Pair[] => {
    const first = firsts.get(keyOf(second));
    return first ? [[first, second]] : [];
  });
}

export function ablationOf(
  layout: Layout,
  episodes: Episode[],
  run: { calls: number; spentUsd: number | null; stopped?: string },
): Ablation {
  const panels = layout.tasks.flatMap((task) =>
    layout.models.map((model) => {
      const own = episodes.filter((episode) => episode.task === task && episode.model === model);
      return { task, model, byHarness: Map.groupBy(own, ({ harness }) => harness) };
    }),
  );
  const effectOf = ({ task, model, byHarness }: (typeof panels)[number], { pairs, ...move }: Move): Effect[] => {
    const both = pairs.flatMap(({ before, after }) => paired(byHarness.get(before), byHarness.get(after)));
    return both.length ? [{ task, model, ...move, ...changesIn(both) }] : [];
  };
  const single = layout.moves.flatMap((move) => move.pairs.map((pair) => ({ ...move, pairs: [pair] })));
  const result: Ablation = {
    settings: panels.flatMap(({ task, model, byHarness }) =>
      layout.variants.map((variant) => ({
        task,
        model,
        ...variant,
        ...measured(byHarness.get(variant.harness) ?? []),
      })),
    ),
    effects: corrected(panels.flatMap((panel) => layout.moves.flatMap((move) => effectOf(panel, move)))),
    contrasts: corrected(
      panels.flatMap((panel) =>
        single.flatMap((move) => effectOf(panel, move).map((effect) => ({ ...effect, given: move.pairs[0]!.given }))),
      ),
    ),
    episodes: episodes.length,
    missing: episodes.filter((episode) => !hasScore(episode)).length,
    unfinished: layout.episodes - episodes.length,
    ...(run.stopped && { stopped: run.stopped }),
    calls: { made: run.calls, alone: episodes.reduce((total, { modelCalls }) => total + modelCalls, 0) },
    spentUsd: run.spentUsd,
  };
  present(result.settings, () => settingsView(result.settings));
  present(result.effects, () => effectsView(result.effects));
  present(result.contrasts, () => effectsView(result.contrasts));
  return present(result, () => ablationView(result));
}
