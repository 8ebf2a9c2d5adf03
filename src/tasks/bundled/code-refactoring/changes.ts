import type { Random } from "../../../base/random.js";
import { words } from "../shared/draw.js";
import { pathOf, type Repository } from "./repository.js";

/** A request's blanks, besides `target`. */
export type Blanks = Record<string, string>;

/** How the target must end up. What is left out stays as it was. */
export interface Goal {
  /** Null when the function must be gone. */
  name?: string | null;
  path?: string;
  /** As `Syntax.parametersOf` writes them. */
  parameters?: string;
  /** What to call it with to get what the old one gave for 7 and 3. */
  args?: (number | Record<string, number>)[];
  /** An exported constant that its body must use in place of the number. */
  constant?: string;
  /** The one caller whose results change, as if the number were `factor`. */
  exception?: { caller: string; factor: number };
}

/** The reference solver's edits, as text in and text out. */
export interface Rewrite {
  definition?(text: string): string;
  /** Gets a call's callee and arguments, and the file that it is in. */
  call?(callee: string, args: string[], path: string): string;
  imports?(line: string): string;
  movesTo?: string;
}

interface Change {
  wordings: string[];
  /** May also adjust the repository. */
  draw(random: Random, repository: Repository): Blanks;
  goal(repository: Repository, blanks: Blanks): Goal;
  /** `definition` is the text of the target's file. */
  rewrite(blanks: Blanks, definition: string): Rewrite;
}

const signature = /\((.*)\) \{/;
const parametersIn = (definition: string): string[] => signature.exec(definition)![1]!.split(", ");
const namesIn = (definition: string): string[] => parametersIn(definition).map((text) => text.split(":")[0]!);
const withParameters = (change: (old: string[]) => string[]) => (text: string) =>
  text.replace(signature, `(${change(parametersIn(text)).join(", ")}) {`);
const withArguments =
  (change: (old: string[], path: string) => string[]) => (callee: string, args: string[], path: string) =>
    `${callee}(${change(args, path).join(", ")})`;

export const changes: Change[] = [
  {
    wordings: [
      "Replace the number {factor} in {target} with a required last parameter, {name}. Pass {other} from {path} and {factor} from everywhere else.",
      "Give {target} a required last parameter, {name}, in place of its fixed {factor}. Callers pass {factor}, but {path} passes {other}.",
    ],
    draw: (random, { factor, callers }) => ({
      name: random.pick(words("rate scale factor")),
      factor: String(factor),
      other: String(factor + random.integer(1, 9)),
      path: pathOf(random.pick(callers).name),
    }),
    goal: ({ parameters, factor }, { name, path, other }) => ({
      parameters: `${parameters},${name}`,
      args: [7, 3, factor],
      exception: { caller: path!, factor: Number(other) },
    }),
    rewrite: ({ name, factor, other, path }) => ({
      definition: (text) => withParameters((old) => [...old, `${name}: number`])(text).replace(factor!, name!),
      call: withArguments((old, file) => [...old, (file === path ? other : factor)!]),
    }),
  },
  {
    wordings: ["Rename the function {target} to {name}.", "The function {target} should be called {name} from now on."],
    draw: (random, { target }) => ({
      name: random.pick(words("get calculate find")) + target[0]!.toUpperCase() + target.slice(1),
    }),
    goal: (_, { name }) => ({ name }),
    rewrite: ({ target, name }) => ({
      definition: (text) => text.replace(target!, name!),
      call: (callee, args) => `${callee.replace(target!, name!)}(${args.join(", ")})`,
      imports: (line) => line.replace(target!, name!),
    }),
  },
  {
    wordings: ["Swap the two parameters of {target}.", "Make {target} take its two parameters in the opposite order."],
    draw: () => ({}),
    goal: ({ parameters: [a, b] }) => ({ parameters: `${b},${a}`, args: [3, 7] }),
    rewrite: () => ({
      definition: withParameters((old) => old.toReversed()),
      call: withArguments((old) => old.toReversed()),
    }),
  },
  {
    wordings: [
      "Move {target} to the new file {path}, and leave no re-export behind.",
      "The function {target} belongs in a new file, {path}, and nowhere else.",
    ],
    draw: (random) => ({ path: pathOf(random.pick(words("formulas rules pricing maths"))) }),
    goal: (_, { path }) => ({ path }),
    rewrite: ({ path }) => ({ movesTo: path, imports: (line) => line.replace(/".*"/, `"./${path!.slice(4, -3)}"`) }),
  },
  {
    wordings: [
      "Make {target} take one object, whose keys are its present parameter names.",
      "Replace the parameters of {target} with a single object that has the same names as keys.",
    ],
    draw: () => ({}),
    goal: ({ parameters: [a, b] }) => ({ parameters: `{${[a, b].sort()}}`, args: [{ [a]: 7, [b]: 3 }] }),
    rewrite: (_, definition) => ({
      definition: withParameters((old) => [`{ ${namesIn(definition).join(", ")} }: { ${old.join("; ")} }`]),
      call: withArguments((old) => [
        `{ ${namesIn(definition)
          .map((key, index) => `${key}: ${old[index]}`)
          .join(", ")} }`,
      ]),
    }),
  },
  {
    wordings: [
      "Turn the number {factor} in {target} into a constant, {name}, exported from the same file.",
      "The file of {target} should export a constant, {name}, which the function uses instead of {factor}.",
    ],
    draw: (random, { factor }) => ({
      factor: String(factor),
      name: random.pick(words("BASE_RATE UNIT_COST MULTIPLIER")),
    }),
    goal: (_, { name }) => ({ constant: name }),
    rewrite: ({ name, factor }) => ({
      definition: (text) => `export const ${name} = ${factor};\n\n${text.replace(factor!, name!)}`,
    }),
  },
  {
    wordings: [
      "Inline {target} into its callers, and delete it.",
      "Get rid of {target} by writing its formula out at each call.",
    ],
    draw: () => ({}),
    goal: () => ({ name: null }),
    rewrite: (_, definition) => ({
      definition: () => "",
      imports: () => "",
      call: (_callee, args) => {
        const names = namesIn(definition);
        const formula = /return (.*);/.exec(definition)![1]!;
        return `(${formula.replace(/\w+/g, (word) => (names.includes(word) ? `(${args[names.indexOf(word)]})` : word))})`;
      },
    }),
  },
  {
    wordings: ["Remove the parameter that {target} never uses.", "One parameter of {target} is unused. Drop it."],
    draw(random, repository) {
      repository.unused = random.pick(words("mode region version"));
      return {};
    },
    goal: () => ({}),
    rewrite: () => ({ definition: withParameters((old) => old.slice(1)), call: withArguments((old) => old.slice(1)) }),
  },
];
