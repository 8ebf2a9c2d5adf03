import { z } from "zod";
import { type Component, type Harness, harnessId, parseHarness } from "../../agent/harness.js";
import { parseWith, UserError } from "../../base/errors.js";
import { unique } from "../../base/lists.js";

export type Level = string | number | boolean;

/**
 * Dials that are crossed with each other. `"context.window": [8000, 4000]` sets a field of the component of that name,
 * and `planning: ["on", "off"]` keeps or drops one. The first level is the reference. A dial with one level is compared
 * with the harness as it is.
 */
export type Dials = Record<string, Level[]>;

/** One harness of the grid. */
export interface Variant {
  /** Every dial's level, turned or not. Null where the harness has no such field. */
  dials: Record<string, Level | null>;
  harness: string;
}

/** A dial moved from its reference level, with the pairs of harnesses that differ in that alone. */
export interface Move {
  dial: string;
  from: Level;
  to: Level;
  pairs: { given: Record<string, Level>; before: string; after: string }[];
}

export interface Design {
  variants: Variant[];
  moves: Move[];
}

type Turns = Record<string, Level>;

const mostVariants = 2000;
const levels = z.array(z.union([z.string(), z.number(), z.boolean()])).min(1);
const blocksSchema = z.array(z.record(z.string(), levels)).min(1);

function levelOf({ components }: Harness, dial: string): Level | null {
  const [name, field] = dial.split(".");
  const component = components.find((one) => one.name === name);
  if (field === undefined) return component ? "on" : "off";
  return (component?.[field] as Level | undefined) ?? null;
}

/** A component that the harness lacks is added, its name taken for its kind. */
function turned(base: Harness, turns: Turns): Harness {
  const components = new Map(base.components.map((one): [string, Component] => [one.name, one]));
  for (const [dial, level] of Object.entries(turns)) {
    const [name, field, deeper] = dial.split(".") as [string, ...string[]];
    if (deeper !== undefined || (field === undefined && level !== "on" && level !== "off")) {
      throw new UserError(`The dial ${dial} cannot be ${level}. Set "component.field", or turn a component on or off.`);
    }
    components.set(name, { kind: name, name, ...components.get(name), ...(field && { [field]: level }) });
  }
  const kept = [...components.values()].filter(({ name }) => turns[name] !== "off");
  return parseHarness({ components: kept }, `The setting ${turnsText(turns)}`);
}

export function turnsText(turns: Record<string, Level | null>): string {
  return Object.entries(turns)
    .map(([dial, level]) => `${dial}=${level}`)
    .join(", ");
}

function crossed(block: Dials): Turns[] {
  if (Object.values(block).reduce((count, { length }) => count * length, 1) > mostVariants) {
    throw new UserError(`Crossing these dials gives over ${mostVariants} settings. Put some in blocks of their own.`);
  }
  return Object.entries(block).reduce<Turns[]>(
    (all, [dial, levels]) => all.flatMap((turns) => unique(levels).map((level) => ({ ...turns, [dial]: level }))),
    [{}],
  );
}

/** Lays out the grid: the union of the blocks, each a full cross of its dials around `base`. */
export function designGrid(base: Harness, dials: Dials | Dials[]): Design & { harnesses: Map<string, Harness> } {
  const blocks = parseWith(blocksSchema, [dials].flat(), "The list of dials");
  const harnesses = new Map<string, Harness>();
  const idOf = (turns: Turns): string => {
    const harness = turned(base, turns);
    harnesses.set(harnessId(harness), harness);
    return harnessId(harness);
  };
  const moves = blocks.flatMap((block) => {
    const cross = crossed(block);
    const own = (dial: string): Level | null => levelOf(base, dial);
    // A single level of a field that the harness lacks only completes the component.
    const varied = Object.keys(block).filter((dial) => block[dial]!.length > 1 || own(dial) !== null);
    const moved = varied.flatMap((dial) => {
      const from = block[dial]!.length > 1 ? block[dial]![0]! : own(dial)!;
      return [...Map.groupBy(cross, (turns) => turns[dial]!)]
        .filter(([to]) => to !== from)
        .map(([to, group]): Move => {
          const pairs = group.map((turns) => {
            const { [dial]: _, ...given } = turns;
            return { given, before: idOf({ ...turns, [dial]: from }), after: idOf(turns) };
          });
          return { dial, from, to, pairs: pairs.filter(({ before, after }) => before !== after) };
        });
    });
    if (moved.length) return moved;
    const what = Object.keys(block).join(" and ") || "A block without dials";
    throw new UserError(`${what} would change nothing in this harness. Check the name, or give two levels.`);
  });
  const names = unique(blocks.flatMap(Object.keys));
  const order = unique([...blocks.flatMap(crossed).map(idOf), ...harnesses.keys()]);
  const variants = order.map((id) => ({
    dials: Object.fromEntries(names.map((dial) => [dial, levelOf(harnesses.get(id)!, dial)])),
    harness: id,
  }));
  return { variants, moves, harnesses };
}
