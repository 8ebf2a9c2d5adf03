import { isObject, type Json } from "../../base/json.js";
import { unique } from "../../base/lists.js";
import { runCode } from "../../sandbox/quickjs.js";
import { listTerms } from "./lists.js";
import { type Lesson, type Moment, numberPattern, proseLength, type Term } from "./moments.js";
import { helpersFor, literal, member, runtime } from "./runtime.js";

const deepest = 3;
const numbersPerText = 3;
const mostTerms = 400;

/** The expressions for a value's parts, and for the numbers in its prose. */
function* partsOf(code: string, value: Json | undefined, depth = 0): Generator<string> {
  if (isObject(value)) {
    if (depth < deepest)
      for (const [key, part] of Object.entries(value)) yield* partsOf(code + member(key), part, depth + 1);
    return;
  }
  yield code;
  if (Array.isArray(value)) {
    yield `${code}?.length`;
    if (value.length > 0 && depth < deepest) yield* partsOf(`${code}?.[0]`, value[0], depth + 1);
  }
  if (typeof value !== "string" || value.length > proseLength) return;
  for (const [index, match] of [...value.matchAll(numberPattern)].entries()) {
    if (index < numbersPerText) yield `number(${code}, ${index})`;
    const lead = /\p{L}+ \p{L}+[^\p{L}\p{N}]{1,3}$/u.exec(value.slice(Math.max(0, match.index - 40), match.index));
    if (lead) yield `numberAfter(${literal(lead[0])})`;
  }
}

/** A later call of a tool hides the earlier result, so that is also known by an argument that other lessons give too. */
function hiddenResults({ calls }: Lesson): string[] {
  return calls.flatMap(({ name, args, result }) => {
    const others = calls.filter((other) => other.name === name && other.args !== args);
    return Object.entries(args)
      .filter(([key, value]) => typeof value === "string" && others.some((other) => other.args[key] !== value))
      .flatMap(([key, value]) => [...partsOf(`resultFor(${[name, key, value].map(literal).join(", ")})`, result)]);
  });
}

/** What a tool returned comes first, since it is surer than what the agent sent. */
function expressionsOf({ input, calls }: Lesson): string[] {
  return unique([
    ...calls.flatMap(({ name, result }) => [...partsOf(`result(${literal(name)})`, result)]),
    ...partsOf("input", input),
    ...calls.flatMap(({ name, args }) => [...partsOf(`args(${literal(name)})`, args)]),
    ...calls.flatMap(({ name }) => [`count(${literal(name)})`, `(count(${literal(name)}) + 1)`]),
  ]);
}

async function valuesAt({ lesson, position }: Moment, code: string): Promise<Json[]> {
  const episode = { input: lesson.input, calls: lesson.calls.slice(0, position).map((call) => ({ ...call })) };
  const callTool = async (): Promise<{ error: string }> => ({ error: "No tools are given." });
  return (await runCode({ code, entry: "values", args: [episode], toolNames: [], callTool })) as Json[];
}

/** The things that an episode offers to be read, where at least two lessons have them. */
export function termsOf(lessons: Lesson[]): string[] {
  const shared = (codes: string[], fewest: number): string[] =>
    [...Map.groupBy(codes, (code) => code)].filter(([, uses]) => uses.length >= fewest).map(([code]) => code);
  return unique([
    ...listTerms(lessons),
    ...shared(lessons.flatMap(expressionsOf), 2),
    ...shared(lessons.flatMap(hiddenResults), Math.max(2, lessons.length / 10)),
  ]).slice(0, mostTerms);
}

/** Works out the expressions at every moment, by the same code that the hook will run. */
export async function evaluate(codes: string[], moments: Moment[]): Promise<Term[]> {
  const list = codes.join(", ");
  const program = `function values(episode) { ${helpersFor(list)} return [${list}]; }\n${runtime}`;
  const rows: Json[][] = [];
  for (const moment of moments) rows.push(await valuesAt(moment, program));
  return codes.map((code, column) => ({ code, values: rows.map((row) => row[column] ?? undefined) }));
}
