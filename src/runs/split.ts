import type { Instance } from "../agent/task.js";
import { UserError } from "../base/errors.js";
import { maxBy } from "../base/lists.js";
import { seeded } from "../base/random.js";
import type { SplitName } from "../trajectory/record.js";
import { instanceKey } from "./keys.js";

export type Shares = Record<SplitName, number>;
export type Splits<Data = unknown> = Record<SplitName, Instance<Data>[]>;

/** The most held-out first. */
const names = ["test", "validation", "train"] as const;

/** Instances that ask the same thing. Where most do, the task's variety lies in its data, which must then match too. */
function duplicates<Data>(instances: Instance<Data>[]): Instance<Data>[][] {
  const byInput = Map.groupBy(instances, ({ input }) => input.trim().replace(/\s+/g, " ").toLowerCase());
  const groups = byInput.size * 2 > instances.length ? byInput : Map.groupBy(instances, instanceKey);
  return [...groups.keys()].sort().map((key) => groups.get(key)!);
}

/** Gives each group in turn to the split that is furthest below its share. */
function deal<Data>(
  groups: Instance<Data>[][],
  splits: Splits<Data>,
  shares: Shares,
  among: readonly SplitName[],
): void {
  for (const group of groups) {
    const name = maxBy(among, (name) => shares[name] / (splits[name].length + 1e-9))!;
    for (const instance of group) splits[name].push(instance);
  }
}

/**
 * A seeded split that does not depend on the instances' order, each part shuffled. Instances keep a split of their own,
 * and the rest fill up the shares. A part left empty is taken out of the training instances. Duplicates stay together:
 * where the user's own splits part them, only the copies in the most held-out split are kept.
 */
export function splitInstances<Data>(
  instances: Instance<Data>[],
  seed: number,
  shares: Shares = { train: 0.2, validation: 0.2, test: 0.6 },
): Splits<Data> {
  if (!names.every((name) => shares[name] >= 0) || !names.some((name) => shares[name] > 0)) {
    throw new UserError("The split's shares are not valid. Give train, validation and test a number each, 0 or more.");
  }
  const homeOf = (group: Instance[]): SplitName | undefined =>
    names.find((name) => group.some(({ split }) => split === name));
  const groups = Map.groupBy(seeded(seed, "split").shuffle(duplicates(instances)), homeOf);
  const own = (name: SplitName): Instance<Data>[][] =>
    (groups.get(name) ?? []).map((group) => group.filter(({ split = name }) => split === name));
  const splits = { train: own("train").flat(), validation: own("validation").flat(), test: own("test").flat() };
  const wanted = (["train", "test", "validation"] as const).filter((name) => shares[name] > 0);
  deal(groups.get(undefined) ?? [], splits, shares, wanted);
  const empty = wanted.filter((name) => name !== "train" && !splits[name].length);
  if (empty.length && groups.has("train")) {
    splits.train = [];
    deal(own("train"), splits, shares, ["train", ...empty]);
  }
  return splits;
}
