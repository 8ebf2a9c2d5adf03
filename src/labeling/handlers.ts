import { z } from "zod";
import { readCodebook, underCodebook } from "../analysis/failures/codebook.js";
import type { Label } from "../analysis/failures/labels.js";
import { parseWith, UserError } from "../base/errors.js";
import { unique } from "../base/lists.js";
import { viewOf } from "../base/view.js";
import { agreementOf } from "./agreement.js";
import { editCodebook } from "./codebook.js";
import { compare, successFinder } from "./compare.js";
import { type Item, isEdit, isFailure, isGuess, isTrajectory, type TrajectoryItem } from "./items.js";
import { applyChange, type Change, noOpinion, sameOpinion } from "./opinion.js";
import { prevalenceOf } from "./prevalence.js";
import type { Api, Hint } from "./protocol.js";
import { queueOf } from "./queue.js";
import type { Collection } from "./ratings.js";
import { searchFor } from "./search.js";
import type { Handlers } from "./server.js";
import { itemView, stepsAround } from "./views.js";

const key = z.string();
const settling = z.boolean();
const search = z.string().max(1000).optional();
const step = z.int().min(1);

const requests: { [Name in keyof Api]?: z.ZodType<Parameters<Api[Name]>[0]> } = {
  queue: z.object({
    show: z.enum(["failed", "passed", "all", "edits"]),
    status: z.enum(["any", "open", "done", "disputed"]),
    order: z.enum(["random", "stratified", "cluster"]),
    group: z.string().optional(),
    code: z.string().optional(),
    detector: z.string().optional(),
    search,
  }),
  item: z.object({ key, settling, search }),
  steps: z.object({ key, around: step }),
  compare: z.object({ key }),
  save: z.object({
    key,
    settling,
    change: z.object({
      codes: z.array(z.object({ list: z.enum(["modes", "strategies"]), name: z.string(), on: z.boolean() })).optional(),
      step: step.nullable().optional(),
      rootCause: z.string().optional(),
      noFault: z.boolean().optional(),
      note: z.object({ was: z.string(), now: z.string() }).optional(),
    }),
  }),
};

function apiFor(collection: Collection, rater: string, blind: boolean): Api {
  const { items, store } = collection;
  const byKey = new Map(items.map((item) => [item.key, item]));
  const successFor = successFinder(items);
  const itemAt = (key: string): Item => {
    const item = byKey.get(key);
    if (!item) throw new UserError("That item is not among those being served. Reload the page.");
    return item;
  };
  const trajectoryAt = (key: string): TrajectoryItem => {
    const item = itemAt(key);
    if (isEdit(item)) throw new UserError("A harness edit has no steps.");
    return item;
  };
  const ownLabel = (item: string, settles: boolean): Label | undefined =>
    store.find({ rater, by: "person", item, settles });
  const refuseIfBlind = (wanted: unknown): void => {
    if (blind && wanted) throw new UserError("Blind mode hides suggestions and other raters.");
  };

  function hintsFor(item: Item, settling: boolean): Hint[] {
    const current = underCodebook(readCodebook(store.dir));
    const others = store
      .labels(item.key)
      .filter((label) => label.by !== "person" || label.rater !== rater || Boolean(label.settles) !== settling)
      .map((label): Hint => ({ ...label, source: label.rater }));
    const found = item.findings.map((finding): Hint => {
      const { detector, mode, step, evidence, count } = finding;
      const note = count > 1 ? `${evidence} (${count} times)` : evidence;
      const cited = isGuess(finding) ? { note: "Only a guess, since no rule found a fault." } : { step, note };
      return current({ source: detector, by: "detector", ...cited, modes: [mode], rootCause: mode, strategies: [] });
    });
    return [...others, ...found];
  }

  /** A tab that was open while a code was renamed still sends the old name. */
  function inCurrentNames(change: Change): Change {
    const current = underCodebook(readCodebook(store.dir));
    const renamed = (name: string): string => current({ modes: [name], strategies: [] }).modes[0]!;
    const codes = change.codes?.map((code) => ({ ...code, name: renamed(code.name) }));
    return { ...change, codes, rootCause: change.rootCause && renamed(change.rootCause) };
  }

  return {
    session: () => ({
      rater,
      blind,
      dir: store.dir,
      codebook: readCodebook(store.dir),
      groups: collection.groups,
      detectors: blind ? [] : unique(items.flatMap(({ findings }) => findings.map(({ detector }) => detector))).sort(),
      counts: { failed: items.filter(isFailure).length, edits: items.filter(isEdit).length },
    }),
    queue(query) {
      refuseIfBlind(query.detector || query.status === "disputed");
      return queueOf(collection, query, rater, blind);
    },
    item({ key, settling, search }) {
      refuseIfBlind(settling);
      const item = itemAt(key);
      const hasSuccess = isTrajectory(item) && successFor(item) !== undefined;
      const own = ownLabel(key, settling) ?? noOpinion;
      return itemView(item, { own, hints: blind ? [] : hintsFor(item, settling), hasSuccess }, searchFor(search));
    },
    steps: ({ key, around }) => stepsAround(trajectoryAt(key).trajectory, around),
    compare({ key }) {
      const item = trajectoryAt(key);
      const success = successFor(item);
      if (!success) throw new UserError("These logs hold no successful run of this instance.");
      return compare(item.trajectory, success);
    },
    save({ key, settling, change }) {
      refuseIfBlind(settling);
      const item = itemAt(key);
      if (change.step && change.step > trajectoryAt(key).trajectory.steps.length)
        throw new UserError("There is no such step.");
      const before = ownLabel(key, settling);
      const after = applyChange(before ?? noOpinion, inCurrentNames(change));
      if (sameOpinion(before ?? noOpinion, after)) return after;
      const stillBlind = (blind && (!before || before.blind)) || undefined;
      store.append([
        {
          item: key,
          name: item.name,
          rater,
          by: "person",
          ...after,
          blind: stillBlind,
          settles: settling || undefined,
        },
      ]);
      return after;
    },
    codebook: (edit) => editCodebook(store.dir, edit),
    results() {
      refuseIfBlind(true);
      const census = items.some(isEdit) ? prevalenceOf(collection, { of: "edits" }) : undefined;
      const results = [prevalenceOf(collection), census?.rows.length && census, agreementOf(collection)];
      return results.flatMap((result) => viewOf(result) ?? []);
    },
  };
}

/** What one rater's page may ask. Each runs to its end before the next begins, so two tabs cannot interleave. */
export function handlersFor(collection: Collection, rater: string, blind: boolean): Handlers {
  const entries = Object.entries(apiFor(collection, rater, blind)).map(([name, handle]) => {
    const schema = requests[name as keyof Api] ?? z.unknown();
    return [name, (request: unknown): unknown => handle(parseWith(schema, request, "The request"))];
  });
  return Object.fromEntries(entries);
}
