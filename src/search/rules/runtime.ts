/** The helpers that learned rules are written in. They run in the sandbox, both while learning and in the hook. */
export const runtime = String.raw`
// Ways to read the episode. Calls that failed are left out.
function reader({ input, calls: all }) {
  const calls = all.filter((call) => !call.isError);
  const of = (tool) => calls.filter((call) => call.name === tool);
  const text = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  const words = (value) => " " + text(value).toLowerCase().split(/[^\p{L}\p{N}]+/u).join(" ") + " ";
  const numbers = (value) => (text(value).match(/\d+(,\d{3})*(\.\d+)?/g) ?? []).map((n) => Number(n.replaceAll(",", "")));
  const absent = (value) => value === undefined || value === null || Number.isNaN(value);
  const items = (tool, key) => of(tool).flatMap(({ result }) => (key ? result?.[key] : result) ?? []);
  const mentions = (value, phrase) => words(value).includes(words(phrase).replace(/ +/g, " "));
  return {
    input,
    items,
    mentions,
    previous: calls.at(-1)?.name ?? "(start)",
    count: (tool) => of(tool).length,
    args: (tool) => of(tool).at(-1)?.args,
    result: (tool, index = -1) => of(tool).at(index)?.result,
    resultFor: (tool, key, value) => of(tool).findLast(({ args }) => args?.[key] === value)?.result,
    number: (value, index) => numbers(value)[index],
    numberAfter(phrase) {
      const source = [input, ...calls.map(({ result }) => text(result))].findLast((one) => one.includes(phrase));
      return source && numbers(source.slice(source.indexOf(phrase) + phrase.length))[0];
    },
    find(value, pattern, index) {
      const match = [...text(value).matchAll(new RegExp(pattern, "gu"))][index];
      return match && (match[1] ?? match[0]);
    },
    // The last of the names in a listing that hold the most of the request's words.
    entry(listing, request) {
      const bare = (word) => word.toLowerCase().replace(/'s$|[^\p{L}\p{N}]/gu, "");
      const asked = [...new Set(request.split(/\s+/).map(bare))].filter((word) => word.length > 2);
      const fit = (name) => asked.reduce((sum, word) => sum + (bare(name) !== word && bare(name).includes(word) ? word.length : 0), 0);
      const names = text(listing).match(/[\p{L}\p{N}][\p{L}\p{N}_./-]*/gu) ?? [];
      return names.reduce((best, name) => (fit(name) >= Math.max(1, best ? fit(best) : 0) ? name : best), undefined);
    },
    unused: (list, key, tool) => list.filter((item) => !of(tool).some(({ args }) => mentions(args, item[key]))),
    join: (...parts) => (parts.some(absent) ? undefined : parts.join("")),
    round: (value) => Math.round(value * 1e6) / 1e6,
    known(value) {
      if (absent(value)) throw new RangeError("unknown");
      return value;
    },
  };
}`.trim();

const helpers = [
  "input",
  "previous",
  "count",
  "args",
  "result",
  "resultFor",
  "items",
  "find",
  "entry",
  "unused",
  "mentions",
  "number",
  "numberAfter",
  "join",
  "round",
  "known",
];

/** The line that brings into scope the helpers which `code` uses. */
export function helpersFor(code: string): string {
  return `const { ${helpers.filter((name) => new RegExp(`\\b${name}\\b`).test(code)).join(", ")} } = reader(episode);`;
}

/** Data as source code. Nothing from a trajectory reaches the code in any other way. */
export function literal(value: unknown): string {
  return JSON.stringify(value);
}

export function member(key: string): string {
  return /^[a-z_]\w*$/i.test(key) ? `?.${key}` : `?.[${literal(key)}]`;
}
