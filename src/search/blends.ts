import { sum } from "simple-statistics";
import type { Component } from "../agent/harness.js";
import { remembered } from "../base/cache.js";
import { canonical } from "../base/json.js";
import { maxBy } from "../base/lists.js";
import type { Candidate } from "./candidate.js";
import { newComponents, removedNames, tryHarness } from "./edits.js";
import type { Pool } from "./pool.js";

/** One proposal, as a change that can be made to other harnesses too. */
export interface Edit {
  child: Candidate;
  changes: { name: string; before?: Component; after?: Component }[];
}

export const blendProposer = "blend";

const textOf = remembered<Component, string>(canonical);

/** Makes or undoes an edit, unless something else has changed a component that it touches. */
function shift(components: Map<string, Component>, { changes }: Edit, from: "before" | "after"): boolean {
  const same = (a?: Component, b?: Component): boolean => (a && textOf(a)) === (b && textOf(b));
  if (!changes.every((change) => same(components.get(change.name), change[from]))) return false;
  for (const change of changes) {
    const next = change[from === "before" ? "after" : "before"];
    if (next) components.set(change.name, next);
    else components.delete(change.name);
  }
  return true;
}

/** The harnesses that a set of edits can be put together into, and which edits each one holds. */
export class Blends {
  readonly edits: Edit[] = [];
  readonly held: Map<Candidate, Edit[]>;

  constructor(private readonly pool: Pool) {
    this.held = new Map([[pool.leader, []]]);
  }

  add(parent: Candidate, child: Candidate): Edit {
    const names = [
      ...newComponents(parent.harness, child.harness).map(({ name }) => name),
      ...removedNames(parent.harness, child.harness),
    ];
    const versionIn = ({ harness }: Candidate, name: string): Component | undefined =>
      harness.components.find((one) => one.name === name);
    const edit = {
      child,
      changes: names.map((name) => ({ name, before: versionIn(parent, name), after: versionIn(child, name) })),
    };
    this.edits.push(edit);
    this.held.set(child, [...this.held.get(parent)!, edit]);
    return edit;
  }

  bestKnown(worth: (edit: Edit) => number, among: Iterable<Candidate> = this.held.keys()): Candidate {
    return maxBy(among, (candidate) => sum(this.held.get(candidate)!.map(worth)))!;
  }

  /** The best known harness, less the edits that do harm and with those that help, where they come away cleanly. */
  best(worth: (edit: Edit) => number): Candidate {
    const base = this.bestKnown(worth);
    const components = new Map(base.harness.components.map((component) => [component.name, component]));
    const held = new Set(this.held.get(base));
    for (const edit of this.edits.toReversed())
      if (held.has(edit) && worth(edit) <= 0 && shift(components, edit, "after")) held.delete(edit);
    for (const edit of this.edits)
      if (!held.has(edit) && worth(edit) > 0 && shift(components, edit, "before")) held.add(edit);

    const edits = this.edits.filter((edit) => held.has(edit));
    const known = [...this.held].find(([, own]) => own.length === edits.length && own.every((edit) => held.has(edit)));
    if (known) return known[0];
    const harness = tryHarness(() => ({ components: [...components.values()] }));
    if (!harness) return base;
    const parents = edits.map(({ child }) => child);
    const reason = `Holds the edits of candidates ${parents.map(({ index }) => index).join(", ")}.`;
    const blend = this.pool.lab.add(harness, { parents, proposer: blendProposer, reason });
    if (!this.held.has(blend)) this.held.set(blend, edits);
    this.pool.tried.add(blend);
    return blend;
  }
}
