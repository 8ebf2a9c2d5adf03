import { userInfo } from "node:os";
import { type Codebook, readCodebook } from "../analysis/failures/codebook.js";
import type { Label } from "../analysis/failures/labels.js";
import { type Block, present } from "../base/view.js";
import { type Agreement, agreementOf } from "./agreement.js";
import { type CodebookEdit, editCodebook } from "./codebook.js";
import type { Imported } from "./csv.js";
import { isEdit, isFailure } from "./items.js";
import type { Judged, JudgeOptions } from "./judge.js";
import { type Prevalence, type PrevalenceOptions, prevalenceOf } from "./prevalence.js";
import { type Collection, creditOf, raterName, ratingsOf, type Scope, storedLabels } from "./ratings.js";
import type { LabelPage } from "./server.js";
import { collect, type LabelOptions, type LabelSource } from "./sources.js";

export interface PageOptions {
  /** Whose labels these will be. The default is the user's login name. */
  rater?: string;
  /** Hides suggestions and other raters. */
  blind?: boolean;
  /** By default any that is free. */
  port?: number;
}

/** Trajectories with their folder of labels. Each method reads the labels afresh. */
export interface Workbench {
  dir: string;
  /** Starts the labelling page, which a notebook shows inline. */
  page(options?: PageOptions): Promise<LabelPage>;
  /** The stored labels of these trajectories, from people and from models. */
  list(): Label[];
  agreement(scope?: Scope): Agreement;
  prevalence(options?: PrevalenceOptions): Prevalence;
  /** Has a model suggest labels. Running it again pays for no reply twice. */
  judge(options: JudgeOptions): Promise<Judged>;
  codebook(): Codebook;
  editCodebook(edit: CodebookEdit): Codebook;
  /** Gives the labels as CSV, and with `path` also writes them to a new file. */
  toCsv(path?: string): Promise<string>;
  /** `rater` stands in for a missing column. */
  importCsv(path: string, options?: { rater?: string }): Promise<Imported>;
}

function view(collection: Collection): Block[] {
  const { items, store } = collection;
  const edits = items.filter(isEdit).length;
  const facts = {
    "distinct trajectories": items.length - edits,
    "not passed": items.filter(isFailure).length,
    "harness edits": edits,
  };
  const byRater = Map.groupBy(ratingsOf(collection).labels, (label) => creditOf([label]));
  const rows = [...byRater].map(([rater, own]) => ({ rater, labels: own.length }));
  return [
    { heading: `Labels in ${store.dir}` },
    { facts },
    { table: { columns: [{ key: "rater" }, { key: "labels" }], rows } },
  ];
}

/** Opens the labels of any logs or run. Nothing is written until something is labelled. */
export async function openLabels(source: LabelSource, options: LabelOptions = {}): Promise<Workbench> {
  const collection = await collect(source, options);
  const { dir } = collection.store;
  const workbench: Workbench = {
    dir,
    async page({ rater = userInfo().username, blind = false, port = 0 } = {}) {
      const [{ serve }, { handlersFor }] = await Promise.all([import("./server.js"), import("./handlers.js")]);
      return serve(handlersFor(collection, raterName(rater), blind), port);
    },
    list: () => storedLabels(collection),
    agreement: (scope) => agreementOf(collection, scope),
    prevalence: (options) => prevalenceOf(collection, options),
    judge: async (options) => (await import("./judge.js")).judgeItems(collection, options),
    codebook: () => readCodebook(dir),
    editCodebook: (edit) => editCodebook(dir, edit),
    toCsv: async (path) => (await import("./csv.js")).exportCsv(collection, path),
    importCsv: async (path, { rater } = {}) => (await import("./csv.js")).importCsv(collection, path, rater),
  };
  return present(workbench, () => view(collection));
}
