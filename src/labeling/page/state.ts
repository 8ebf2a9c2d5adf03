import { computed, signal } from "@preact/signals";
import type { Block } from "../../base/view.js";
import { noOpinion, type Opinion } from "../opinion.js";
import type { Comparison, ItemView, QueueQuery, QueueRow, Session, StepView } from "../protocol.js";

export const session = signal<Session | undefined>(undefined);
export const query = signal<QueueQuery>({ show: "failed", status: "any", order: "random" });
export const rows = signal<QueueRow[] | undefined>(undefined);

export const item = signal<ItemView | undefined>(undefined);
export const position = computed(() => rows.value?.findIndex((row) => row.key === item.value?.key) ?? -1);
/** Between asking for another item and getting it. */
export const moving = signal(false);
export const steps = signal<StepView[]>([]);
export const cursor = signal(1);
export const unfolded = signal<ReadonlySet<number>>(new Set());
export const comparison = signal<Comparison | undefined>(undefined);

export const opinion = signal<Opinion>(noOpinion);
/** Whether `opinion` is the settlement of a disagreement, and not the rater's own label. */
export const settling = signal(false);
/** A note that is being typed. */
export const draft = signal<{ was: string; now: string } | undefined>(undefined);

export const dialog = signal<"help" | "codebook" | "results" | undefined>(undefined);
export const results = signal<Block[]>([]);
export const notice = signal("");
