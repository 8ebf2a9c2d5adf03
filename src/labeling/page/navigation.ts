import { batch } from "@preact/signals";
import type { ItemView, QueueQuery } from "../protocol.js";
import { allSaved, ask, readable } from "./client.js";
import * as state from "./state.js";

let acting: Promise<void> = Promise.resolve();

/** Runs actions one after another, so that a key pressed just after moving on applies to the new item. */
export function act(action: () => unknown): void {
  acting = acting.then(async () => {
    state.notice.value = "";
    try {
      await action();
    } catch (error) {
      state.notice.value = (error as Error).message;
    }
  });
}

async function fetchItem(key: string, settling: boolean): Promise<ItemView> {
  await readable(key);
  return ask("item", { key, settling, search: state.query.value.search });
}

/** The next item, fetched while this one is being read. */
let ahead: { key: string; settling: boolean; item: Promise<ItemView | undefined> } | undefined;

/** For when it may have changed: by a new query or codebook, or in another tab. */
export function forgetAhead(): void {
  ahead = undefined;
}

export async function open(key: string, settling: boolean = state.query.value.status === "disputed"): Promise<void> {
  state.moving.value = true;
  try {
    await readable(key);
    const fetched = ahead?.key === key && ahead.settling === settling ? await ahead.item : undefined;
    const item = fetched ?? (await fetchItem(key, settling));
    batch(() => {
      state.item.value = item;
      state.steps.value = item.steps;
      state.cursor.value = item.start;
      state.unfolded.value = new Set();
      state.comparison.value = undefined;
      state.opinion.value = item.own;
      state.settling.value = settling;
    });
    const next = state.rows.value?.[state.position.value + 1]?.key;
    ahead = next ? { key: next, settling, item: fetchItem(next, settling).catch(() => undefined) } : undefined;
  } finally {
    state.moving.value = false;
  }
}

/** Opens the queue at its first item that lacks a label. */
export async function filter(change: Partial<QueueQuery>): Promise<void> {
  state.query.value = { ...state.query.value, ...change };
  forgetAhead();
  await allSaved();
  const rows = await ask("queue", state.query.value);
  state.rows.value = rows;
  const first = rows.find((row) => !row.done) ?? rows[0];
  if (first) await open(first.key);
  else state.item.value = undefined;
}

export async function start(): Promise<void> {
  const session = await ask("session", {});
  state.session.value = session;
  await filter({ show: session.counts.failed ? "failed" : "all" });
}

export async function move(by: number): Promise<void> {
  const row = state.rows.value?.[state.position.value + by];
  if (row) await open(row.key);
  else state.notice.value = by > 0 ? "That was the last item in this queue." : "This is the first item in this queue.";
}

export async function goToStep(step: number): Promise<void> {
  const item = state.item.value;
  if (!item?.stepCount) return;
  const around = Math.min(item.stepCount, Math.max(1, step));
  const loaded = state.steps.value.some(({ number }) => number === around);
  const steps = loaded ? state.steps.value : await ask("steps", { key: item.key, around });
  batch(() => {
    state.steps.value = steps;
    state.cursor.value = around;
  });
}

/** Goes to the next or previous error, repeat, search match or suggested step. */
export async function goToMark(direction: 1 | -1): Promise<void> {
  const { marks = [], hints = [] } = state.item.value ?? {};
  const steps = [...marks, ...hints].flatMap(({ step }) => step ?? []).sort((a, b) => direction * (a - b));
  const step = steps.find((step) => direction * (step - state.cursor.value) > 0) ?? steps[0];
  if (step) await goToStep(step);
  else state.notice.value = "Nothing is marked in this transcript.";
}

/** For a step or feedback that is taller than its pane. Feedback starts again once it has been read to the end. */
export function scrollPane(selector: string, pages: number, wraps = false): void {
  const pane = document.querySelector(selector);
  if (!pane) return;
  const before = pane.scrollTop;
  pane.scrollTop += 0.8 * pages * pane.clientHeight;
  if (wraps && pane.scrollTop === before) pane.scrollTop = 0;
}

export function toggleFold(step: number = state.cursor.value): void {
  const unfolded = new Set(state.unfolded.value);
  if (!unfolded.delete(step)) unfolded.add(step);
  state.unfolded.value = unfolded;
}

export async function toggleComparison(): Promise<void> {
  const item = state.item.value;
  if (!item || state.comparison.value) {
    state.comparison.value = undefined;
    return;
  }
  const comparison = await ask("compare", { key: item.key });
  const parting = comparison.rows.slice(Math.max(0, comparison.divergence)).find((row) => row.own)?.own;
  await goToStep(parting?.number ?? item.stepCount);
  state.comparison.value = comparison;
}

export async function showResults(): Promise<void> {
  await allSaved();
  state.results.value = await ask("results", {});
  state.dialog.value = "results";
}
