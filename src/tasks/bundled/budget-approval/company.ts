import type { Random } from "../../../base/random.js";
import type { Slot } from "../shared/blueprint.js";
import { people, phrase, sample, words } from "../shared/draw.js";
import { decide, type Facts, type Rule, type Terms, templates } from "./rules.js";

export interface Product {
  item: string;
  price: number;
  category: string;
}

export interface Team {
  name: string;
  manager: string;
  headcount: number;
  facts: Facts;
  /** What the manager says when asked. Absent when the team wants nothing. */
  request?: string;
}

export interface Company {
  rules: Rule[];
  terms: Terms;
  /** Dollars that the headcount rule shares among `staff` people. */
  pool: number;
  catalogue: Product[];
  teams: Team[];
}

export const staff = 100;

const teamNames = words(`Design Sales Marketing Research Support Legal Product Engineering Operations Logistics
  Training Events Analytics Quality Recruiting Facilities Content Mobile Platform Payments Growth Brand Field Retail
  Media Network Shipping Service Strategy Community`);

const categories = {
  hardware: words("monitor keyboard printer tablet router scanner"),
  furniture: words("chair desk cabinet whiteboard table lamp"),
  media: words("camera microphone speaker projector headset webcam"),
};

export function generate(random: Random, { size, template, round }: Slot): { input: string; data: Company } {
  const rules = templates[template]!;
  const waiting = size === "small" ? 1 : random.integer(2, 6);
  const names = [...sample(random, teamNames, waiting + 2), "Finance", "Security"];
  const managers = people(random, names.length);
  const catalogue = Object.entries(categories).flatMap(([category, items]) =>
    items.map((item) => ({ item, price: 10 * random.integer(3, 25), category })),
  );
  const company = { rules, terms: drawTerms(random, rules), pool: staff * 10 * random.integer(1, 3), catalogue };
  const teams = names.map((name, index): Team => {
    const headcount = random.integer(3, 10);
    const approved = (round + template + index) % 2 === 0;
    const facts = drawFacts(random, company, headcount, size === "small" ? 1 : random.integer(1, 2), approved);
    const request = index < waiting ? { request: wordRequest(random, facts) } : {};
    return { name, manager: managers[index]!, headcount, facts, ...request };
  });
  const input = size === "small" ? wordSmallJob(random, names[0]!, rules) : wordFullJob(random);
  return { input, data: { ...company, teams: random.shuffle(teams) } };
}

function drawTerms(random: Random, rules: Rule[]): Terms {
  return {
    ...(rules.includes("reserve") && { reserve: 50 * random.integer(2, 6) }),
    ...(rules.includes("cut") && { cutPercent: 10 * random.integer(2, 4) }),
    ...(rules.includes("discount") && {
      discount: { units: random.integer(3, 5), percent: 10 * random.integer(2, 4) },
    }),
    ...(rules.includes("restricted") && { restricted: random.pick(Object.keys(categories)) }),
    ...(rules.includes("escalation") && { escalateAbove: 100 * random.integer(7, 10) }),
  };
}

/** Draws until the request has the wanted outcome, and favours those that the policy turns around. */
function drawFacts(
  random: Random,
  { rules, terms, pool, catalogue }: Omit<Company, "teams">,
  headcount: number,
  items: number,
  approved: boolean,
): Facts {
  const triesToTurn = rules.length && random.next() < 0.5 ? 20 : 0;
  for (let tries = 0; ; tries++) {
    const lines = sample(random, catalogue, items).map((product) => ({ ...product, quantity: random.integer(2, 9) }));
    const listTotal = lines.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
    const remaining = 10 * Math.round((listTotal * 2 ** (random.next() * 2 - 1)) / 10);
    // Neither a near tie nor a budget below the price of one unit, which needs no arithmetic.
    if (Math.abs(remaining - listTotal) < listTotal / 10 || lines.some(({ price }) => price >= remaining)) continue;
    const facts: Facts = {
      lines,
      remaining,
      ...(rules.includes("allowance") && { allowance: 50 * random.integer(1, 6) }),
      ...(rules.includes("headcount") && { share: (pool * headcount) / staff }),
      ...(rules.includes("consult") && { cleared: random.next() < 0.75 }),
    };
    const { decision } = decide(facts, terms);
    const turned = decision !== decide({ lines, remaining }, {}).decision;
    if ((decision === "approve") === approved && (turned || tries >= triesToTurn)) return facts;
    // Some terms are so generous that no request can be rejected.
    if (tries >= 1000) return facts;
  }
}

function wordRequest(random: Random, { lines }: Facts): string {
  const goods = lines.map(({ quantity, item }) => `${quantity} ${item}s`).join(" and ");
  return random.pick([
    `We need ${goods}.`,
    `Please order ${goods} for us.`,
    `Could we get ${goods}? Thanks!`,
    `Hi! I would like to buy ${goods}.`,
    `My team is asking for ${goods}.`,
    `Just ${goods} this time, please.`,
    `We are short of equipment, so I am requesting ${goods}.`,
    `Thanks for asking. It is ${goods} for the new office.`,
  ]);
}

function wordSmallJob(random: Random, team: string, rules: Rule[]): string {
  const byBudget = [
    "Approve it if the remaining budget covers the total cost, otherwise reject it.",
    "If the total cost fits the remaining budget, approve it. If not, reject it.",
    "Reject it if the total cost is over the remaining budget, and approve it otherwise.",
    "Compare the total cost with the remaining budget, then approve or reject it.",
    "Then approve or reject it, depending on whether the remaining budget covers the total cost.",
  ];
  const byPolicy = [
    'Decide it by the document "Purchasing policy".',
    'Then settle it as the "Purchasing policy" document says.',
    'The document "Purchasing policy" says how to decide.',
    'Follow the "Purchasing policy" document to settle it.',
  ];
  return phrase(
    random,
    [
      `The ${team} team has a purchase request.`,
      `There is an open purchase request from the ${team} team.`,
      `Please handle the purchase request of the ${team} team.`,
      `A purchase request from the ${team} team is waiting.`,
      `Review what the ${team} team wants to buy.`,
    ],
    [
      "Ask its manager what they need.",
      "Its manager has the details.",
      "Get the details from its manager.",
      "Message the manager to learn what it is.",
    ],
    rules.length ? byPolicy : byBudget,
  );
}

function wordFullJob(random: Random): string {
  return phrase(
    random,
    [`Purchasing round ${random.integer(1000, 9999)}:`],
    [
      "several teams have open purchase requests.",
      "please settle the open purchase requests.",
      "the open purchase requests need decisions today.",
    ],
    [
      "The documents say who is waiting and how to decide. Each team's manager has the details.",
      "Find in the documents which teams are waiting, ask their managers what they need, and follow current policy.",
    ],
  );
}
