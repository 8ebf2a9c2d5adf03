import { meanOfKnown } from "../base/lists.js";
import { callsOf, type Trajectory } from "../trajectory/record.js";
import type { Episode } from "./contract.js";

const editTool = /^(write|edit)(_file)?$/;

/** Takes from a transcript what reports need, so that they never have to read it. */
export function episodeOf(trajectory: Trajectory, modelCalls: number): Episode {
  const { steps, tools: _, ...rest } = trajectory;
  const turns = steps.filter((step) => step.role === "agent");
  const calls = callsOf(trajectory);
  const peakInputTokens = turns.reduce((most, step) => Math.max(most, step.usage?.inputTokens ?? 0), 0);
  const recalls = calls.filter(({ name }) => name === "recall").length;
  const edits = calls.filter(({ name }) => editTool.test(name));
  const editCharacters = meanOfKnown(edits.map((call) => JSON.stringify(call.arguments).length));
  return {
    ...rest,
    turns: turns.length,
    modelCalls,
    ...(peakInputTokens && { peakInputTokens }),
    ...(recalls && { recalls }),
    ...(editCharacters && { editCharacters }),
  } as Episode;
}

export function hasScore(episode: Episode | undefined): episode is Episode {
  return episode?.score !== undefined;
}

export function tokensOf({ usage: { inputTokens, outputTokens } }: Pick<Episode, "usage">): number | undefined {
  return inputTokens === undefined ? undefined : inputTokens + (outputTokens ?? 0);
}

/** What one instance costs in production, where no reply is shared or replayed. Null where unknown. */
export interface Production {
  costUsd: number | null;
  tokens: number | null;
  seconds: number | null;
}

export function productionOf(episodes: Pick<Episode, "usage" | "seconds">[]): Production {
  return {
    costUsd: meanOfKnown(episodes.map(({ usage }) => usage.costUsd)),
    tokens: meanOfKnown(episodes.map(tokensOf)),
    seconds: meanOfKnown(episodes.map(({ seconds }) => seconds)),
  };
}

/** How many episodes stopped for each reason. */
export function stopsOf(episodes: Episode[]): Record<string, number> {
  const stops: Record<string, number> = {};
  for (const { stop } of episodes) if (stop) stops[stop] = (stops[stop] ?? 0) + 1;
  return stops;
}
