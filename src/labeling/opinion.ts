// The page bundles this file too, so it imports only types.
import type { Label } from "../analysis/failures/labels.js";

/** The part of a label that a rater decides. */
export type Opinion = Pick<Label, "step" | "modes" | "rootCause" | "strategies" | "note" | "noFault">;

export type CodeList = "modes" | "strategies";

/** Only what was touched, so that edits from two tabs add up and neither overwrites the other. */
export interface Change {
  codes?: { list: CodeList; name: string; on: boolean }[];
  step?: number | null;
  rootCause?: string;
  noFault?: boolean;
  note?: { was: string; now: string };
}

export const noOpinion: Opinion = { modes: [], strategies: [], note: "" };

/** Whether the rater has chosen codes, or chosen none. A note or a step alone does not count in any statistic. */
export function isDecided({ modes, strategies, noFault }: Opinion): boolean {
  return Boolean(modes.length || strategies.length || noFault);
}

function mergedNote(current: string, { was, now }: { was: string; now: string }): string {
  if (current === was) return now;
  return current.includes(now) ? current : `${current}\n${now}`.trim();
}

export function applyChange(before: Opinion, change: Change): Opinion {
  const chosen = (list: CodeList): string[] => {
    const names = new Set(change.noFault ? [] : before[list]);
    for (const { name, on } of change.codes?.filter((code) => code.list === list) ?? []) {
      if (on) names.add(name);
      else names.delete(name);
    }
    return [...names];
  };
  const [modes, strategies] = [chosen("modes"), chosen("strategies")];
  return {
    step: change.step === undefined ? before.step : (change.step ?? undefined),
    modes,
    rootCause: [change.rootCause, before.rootCause, modes[0]].find((name) => name && modes.includes(name)),
    strategies,
    note: change.note ? mergedNote(before.note, change.note) : before.note,
    noFault: (!modes.length && !strategies.length && (change.noFault ?? before.noFault)) || undefined,
  };
}

/** The change that turns one opinion into another. It is empty when they are the same. */
export function changeBetween(from: Opinion, to: Opinion): Change {
  const codes = (["modes", "strategies"] as const).flatMap((list) => [
    ...to[list].filter((name) => !from[list].includes(name)).map((name) => ({ list, name, on: true })),
    ...from[list].filter((name) => !to[list].includes(name)).map((name) => ({ list, name, on: false })),
  ]);
  return {
    ...(codes.length > 0 && { codes }),
    ...(from.step !== to.step && { step: to.step ?? null }),
    ...(to.rootCause && from.rootCause !== to.rootCause && { rootCause: to.rootCause }),
    ...(!from.noFault !== !to.noFault && { noFault: Boolean(to.noFault) }),
    ...(from.note !== to.note && { note: { was: from.note, now: to.note } }),
  };
}

export function sameOpinion(a: Opinion, b: Opinion): boolean {
  return !Object.keys(changeBetween(a, b)).length;
}

export function codesText({ modes, strategies, noFault }: Opinion): string {
  return noFault ? "no code applies" : [...modes, ...strategies].join(", ");
}
