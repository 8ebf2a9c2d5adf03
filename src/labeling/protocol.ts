// What the page and its server say to each other.
import type { Codebook } from "../analysis/failures/codebook.js";
import type { Label } from "../analysis/failures/labels.js";
import type { Block } from "../base/view.js";
import type { CodebookEdit } from "./codebook.js";
import type { Change, Opinion } from "./opinion.js";

export interface Session {
  rater: string;
  blind: boolean;
  dir: string;
  codebook: Codebook;
  groups: string[];
  /** Those that fired. Empty in blind mode. */
  detectors: string[];
  counts: { failed: number; edits: number };
}

export interface QueueQuery {
  /** `failed` takes in trajectories without a score. */
  show: "failed" | "passed" | "all" | "edits";
  status: "any" | "open" | "done" | "disputed";
  order: "random" | "stratified" | "cluster";
  group?: string;
  /** One that the rater has given. */
  code?: string;
  detector?: string;
  search?: string;
}

export interface QueueRow {
  key: string;
  name: string;
  /** The rater's codes, or before there are any, a word about the item. */
  hint: string;
  done: boolean;
}

export interface CallView {
  name: string;
  arguments: string;
  result?: string;
  isError: boolean;
  /** The step that made the same call to the same effect. */
  repeats?: number;
  /** What a harness's own tool called to serve this one. */
  inner?: CallView[];
}

export interface StepView {
  number: number;
  role: "system" | "user" | "agent";
  text: string;
  reasoning?: string;
  cutOff?: boolean;
  calls: CallView[];
}

/** Someone else's view of an item: a detector's, a model's or another rater's. */
export interface Hint extends Opinion {
  source: string;
  by: Label["by"];
  settles?: boolean;
}

export interface ItemView {
  key: string;
  name: string;
  facts: string[];
  score?: number;
  /** The grader's feedback, or the reason for an edit. */
  feedback?: string;
  /** For a harness edit. */
  diff?: string;
  stepCount: number;
  /** The step to open at. */
  start: number;
  /** The stretch of steps that holds `start`. */
  steps: StepView[];
  marks: { step: number; kind: "error" | "repeat" | "match" }[];
  hasSuccess: boolean;
  own: Opinion;
  hints: Hint[];
}

export interface Comparison {
  /** The successful run. */
  name: string;
  rows: { own?: StepView; other?: StepView; same: boolean }[];
  /** The position in `rows` of the first difference, or −1. */
  divergence: number;
  /** Rows left out before and after those sent. */
  omitted: [number, number];
}

/** Each is served at `POST /api/<name>`. */
export interface Api {
  session(request: object): Session;
  queue(request: QueueQuery): QueueRow[];
  item(request: { key: string; settling: boolean; search?: string }): ItemView;
  steps(request: { key: string; around: number }): StepView[];
  compare(request: { key: string }): Comparison;
  /** Answers once the label is on disk. */
  save(request: { key: string; settling: boolean; change: Change }): Opinion;
  codebook(request: CodebookEdit): Codebook;
  results(request: object): Block[];
}
