import {
  applyChange,
  type Change,
  type CodeList,
  changeBetween,
  codesText,
  isDecided,
  type Opinion,
} from "../opinion.js";
import { save, unsaved } from "./client.js";
import { act, open } from "./navigation.js";
import * as state from "./state.js";

const undoable: { key: string; settling: boolean; change: Change }[] = [];

function show(opinion: Opinion): void {
  state.opinion.value = opinion;
  const row = state.rows.value?.[state.position.value];
  if (!row || (!row.done && !isDecided(opinion))) return;
  state.rows.value = state.rows.value!.with(state.position.value, {
    ...row,
    done: isDecided(opinion),
    hint: codesText(opinion),
  });
}

/** Shows a change at once and saves it. Gives back the change that undoes it, if it changed anything. */
function commit(key: string, change: Change): Change | undefined {
  const before = state.opinion.value;
  const after = applyChange(before, change);
  const inverse = changeBetween(after, before);
  if (!Object.keys(inverse).length) return undefined;
  show(after);
  void save({ key, settling: state.settling.value, change }).then((stored) => {
    // It may hold what another tab has added.
    if (!unsaved.value && state.item.value?.key === key) show(stored);
  });
  return inverse;
}

export function edit(change: Change): void {
  const key = state.item.value?.key;
  const inverse = key && commit(key, change);
  if (inverse) undoable.push({ key, settling: state.settling.value, change: inverse });
}

export async function undo(): Promise<void> {
  const last = undoable.at(-1);
  if (!last) throw new Error("There is nothing to undo.");
  if (last.key !== state.item.value?.key || last.settling !== state.settling.value) await open(last.key, last.settling);
  commit(last.key, undoable.pop()!.change);
}

export function toggleCode(list: CodeList, name: string): void {
  edit({ codes: [{ list, name, on: !state.opinion.value[list].includes(name) }] });
}

export function setRootCause(name: string): void {
  edit({ codes: [{ list: "modes", name, on: true }], rootCause: name });
}

export function toggleStep(step: number = state.cursor.value): void {
  if (state.item.value?.stepCount) edit({ step: state.opinion.value.step === step ? null : step });
}

export function toggleNoFault(): void {
  edit({ noFault: !state.opinion.value.noFault });
}

/** Takes over another's codes and step. The note stays the rater's own. */
export function adopt(hint: Opinion | undefined = state.item.value?.hints[0]): void {
  if (!hint) throw new Error("There is no suggestion for this item.");
  const own = state.opinion.value;
  edit(changeBetween(own, { ...hint, step: hint.step ?? own.step, note: own.note }));
}

export function commitNote(): void {
  const note = state.draft.value;
  if (!note) return;
  state.draft.value = undefined;
  act(() => edit({ note }));
}
