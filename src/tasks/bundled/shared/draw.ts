import type { Random } from "../../../base/random.js";

export function sample<Item>(random: Random, items: readonly Item[], count: number): Item[] {
  return random.shuffle(items).slice(0, count);
}

export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

export const months = words("January February March April May June July August September October November December");

const firstNames = words(`Dana Omar Priya Lucas Mei Tom Sara Ivan Nina Carlos Aisha Ben Elena Hugo Julia Ken Laura
  Marco Nora Paul Rosa Sam Tara Victor`);
const lastNames = words("Ruiz Khan Patel Silva Chen Baker Cohen Novak Berg Lopez Ali Ward Rossi Kim Meyer Sato");

/** Up to 24 people, whose first names all differ. */
export function people(random: Random, count: number): string[] {
  return sample(random, firstNames, count).map((first) => `${first} ${random.pick(lastNames)}`);
}

/** One wording from each list, as one paragraph. */
export function phrase(random: Random, ...choices: string[][]): string {
  return choices.map((wordings) => random.pick(wordings)).join(" ");
}
