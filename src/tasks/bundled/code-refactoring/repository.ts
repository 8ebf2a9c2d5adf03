import type { Random } from "../../../base/random.js";
import type { Files } from "../../../sandbox/shell.js";
import type { TaskSize } from "../shared/blueprint.js";
import { sample, words } from "../shared/draw.js";
import { fill } from "../shared/reading.js";

export interface Caller {
  /** The name of its file and of its function. */
  name: string;
  /** How it imports the target. */
  style: "named" | "alias" | "namespace";
  /** The arguments of each of its calls. */
  calls: [string, string][];
}

/** A function, the modules that call it, and others that only look as if they did. */
export interface Repository {
  target: string;
  home: string;
  parameters: [string, string];
  /** The target's body, with the blanks a, b and factor. */
  formula: string;
  factor: number;
  /** A first parameter that the target never reads. */
  unused?: string;
  callers: Caller[];
  bystanders: string[];
}

const subjects = [
  "shipping shippingCost weight distance",
  "parking parkingFee hours level",
  "loans lateCharge days amount",
  "travel ticketPrice zones age",
  "energy powerBill usage tariff",
  "games roundScore hits misses",
  "printing printCost pages copies",
  "hotels roomRate nights guests",
  "garden waterNeed plants heat",
  "freight crateLoad boxes height",
].map(words);
const formulas = [
  "{a} * {factor} + {b}",
  "({a} - {b}) * {factor}",
  "Math.max({a} * {factor}, {b})",
  "{a} + {b} * {factor}",
];
const modules = words("quote invoice preview summary receipt estimate report refund forecast audit budget digest");

export function drawRepository(random: Random, size: TaskSize): Repository {
  const small = size === "small";
  const [home, target, a, b] = random.pick(subjects) as [string, string, string, string];
  const names = random.shuffle(modules);
  const styles = ["named", ...sample(random, ["alias", "namespace", "named"] as const, 3)] as const;
  const draw = (): [string, string] =>
    random.shuffle([random.pick(["n", "n + 1", "n - 2"]), String(random.integer(2, 9))]) as [string, string];
  const callers = names.splice(0, small ? 2 : random.integer(4, 7)).map((name, index) => ({
    name,
    style: styles[index % styles.length]!,
    calls: small || random.next() < 0.5 ? [draw()] : [draw(), draw()],
  }));
  const shape = { formula: random.pick(formulas), factor: random.integer(11, 49) };
  return { target, home, parameters: [a, b], ...shape, callers, bystanders: names.slice(0, small ? 1 : 4) };
}

export const pathOf = (module: string): string => `src/${module}.ts`;

function callerText({ target, home, unused }: Repository, { name, style, calls }: Caller): string {
  const [imported, callee] = {
    named: [`{ ${target} }`, target],
    alias: [`{ ${target} as compute }`, "compute"],
    namespace: [`* as ${home}`, `${home}.${target}`],
  }[style];
  const sum = calls.map((args) => `${callee}(${[...(unused ? ["0"] : []), ...args].join(", ")})`).join(" - 2 * ");
  return `import ${imported} from "./${home}";\n\nexport function ${name}(n: number) {\n  return ${sum};\n}\n`;
}

/** A blind search and replace changes what these return. */
function bystanderText({ target, factor }: Repository, name: string, index: number): string {
  const body = index % 2 ? `n % ${factor}` : `"${target}: " + n`;
  return `export function ${name}(n: number) {\n  return ${body};\n}\n`;
}

export function filesOf(repository: Repository): Files {
  const { target, home, parameters, formula, factor, unused, callers, bystanders } = repository;
  const signature = [...(unused ? [unused] : []), ...parameters].map((name) => `${name}: number`).join(", ");
  const body = fill(formula, { a: parameters[0], b: parameters[1], factor });
  return Object.fromEntries([
    [pathOf(home), `export function ${target}(${signature}) {\n  return ${body};\n}\n`],
    ...callers.map((caller) => [pathOf(caller.name), callerText(repository, caller)]),
    ...bystanders.map((name, index) => [pathOf(name), bystanderText(repository, name, index)]),
  ]);
}
