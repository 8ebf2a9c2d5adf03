import { mean, probit, sum } from "simple-statistics";
import { type Random, seeded } from "../../src/base/random.js";

/** A harness is a list of edits, each known by the order in which it was proposed. */
type Edits = number[];

interface Landscape {
  /** Decides what an edit does, given one instance that its parent failed. */
  draw(edit: number, failed: number): void;
  chance(edits: Edits, instance: number): number;
}

export const instances = { train: 20, validation: 20, all: 240 };

const between = (random: Random, low: number, high: number): number => low + (high - low) * random.next();
const normal = (random: Random): number => probit(between(random, 0.001, 0.999));
const forEach = <Value>(make: () => Value): Value[] => Array.from({ length: instances.all }, make);

/** Edits shift the log-odds of success, each a little differently on each instance, with diminishing returns. */
function logistic(seed: number, start: number, effect: (random: Random) => number): Landscape {
  const world = seeded("world", seed);
  const ease = forEach(() => start + 1.2 * normal(world));
  const effects: { shift: number; quirks: number[] }[] = [];
  return {
    draw(edit) {
      const random = seeded("edit", seed, edit);
      effects[edit] = { shift: effect(random), quirks: forEach(() => 0.25 * normal(random)) };
    },
    chance(edits, instance) {
      const own = edits.map((edit) => effects[edit]!);
      const gains = sum(own.map(({ shift }) => Math.max(0, shift)));
      const rest = sum(own.map(({ shift, quirks }) => Math.min(0, shift) + quirks[instance]!));
      return 1 / (1 + Math.exp(-(ease[instance]! + 5 * (1 - Math.exp(-gains / 5)) + rest)));
    },
  };
}

/** Each instance has some of eight traps. An edit aims at one of a failed instance's, and may do harm besides. */
function traps(seed: number): Landscape {
  const world = seeded("world", seed);
  const trapsOf = forEach(() => [0, 1, 2, 3, 4, 5, 6, 7].filter((trap) => world.next() < 0.7 / (1 + trap / 2)));
  const effects: { trap?: number; mends: number; harm: number }[] = [];
  return {
    draw(edit, failed) {
      const random = seeded("edit", seed, edit);
      const mends = random.next() < 0.4 ? between(random, 0.5, 1) : 0;
      const harm = random.next() < 0.35 ? between(random, 0, 0.35) : 0;
      effects[edit] = { mends, harm, trap: random.pick(trapsOf[failed]!) };
    },
    chance(edits, instance) {
      const own = edits.map((edit) => effects[edit]!);
      const risk = (trap: number): number =>
        own.reduce((left, edit) => (edit.trap === trap ? left * (1 - edit.mends) : left), 0.55);
      return [...trapsOf[instance]!.map(risk), ...own.map(({ harm }) => harm)].reduce(
        (chance, lost) => chance * (1 - lost),
        0.97,
      );
    },
  };
}

const families: ((seed: number) => Landscape)[] = [
  // Many modest gains and losses.
  (seed) => logistic(seed, -0.8, (random) => (random.next() < 0.3 ? 0 : -0.1 + 0.7 * normal(random))),
  // A few breakthroughs among edits that do little or harm.
  (seed) =>
    logistic(seed, -1.8, (random) => (random.next() < 0.15 ? between(random, 1, 3) : -0.15 + 0.25 * normal(random))),
  traps,
];

/** One optimizer's copy of a simulated world. Every copy's nth proposal draws the same luck. */
export class World {
  private readonly landscape: Landscape;
  private readonly noise: Random;
  private readonly luck: number[];
  private proposals = 0;

  constructor(private readonly seed: number) {
    this.landscape = families[seed % families.length]!(seed);
    this.noise = seeded("noise", seed);
    this.luck = forEach(this.noise.next);
  }

  /** In every other world half the episodes repeat the instance's own luck, as at a low temperature. */
  play(edits: Edits, instance: number): boolean {
    const sticks = this.seed % 2 === 1 && this.noise.next() < 0.5;
    return (sticks ? this.luck[instance]! : this.noise.next()) < this.landscape.chance(edits, instance);
  }

  propose(failed: number[]): number {
    this.landscape.draw(this.proposals, this.noise.pick(failed));
    return this.proposals++;
  }

  /** The expected score on instances that no optimizer ran. */
  trueScore(edits: Edits): number {
    const unseen = [...this.luck.keys()].slice(instances.train + instances.validation);
    return mean(unseen.map((instance) => this.landscape.chance(edits, instance)));
  }
}

/** Dollars for an episode and for a proposal. */
export interface Prices {
  episode: number;
  proposal: number;
}
