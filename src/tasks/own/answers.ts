// Reading a reply's answer. Each reader commits to one answer, so a reply that lists several gains nothing.

/** The answer that a text marks as final with `####`, `\boxed{}` or "the answer is". The last mark counts. */
export function markedAnswer(text: string): string | undefined {
  const marks =
    /(?:^|\s)####[ \t]*(.+)(?=\s*$)|\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}|\banswer(?:\**:|\s+is\b:?)[\s*]*(?![\s*$]|(?:\\[[(]\s*)?\\boxed)(.+)/gi;
  return [...text.matchAll(marks)].at(-1)?.slice(1).find(Boolean)?.trim();
}

/** Text without what does not change an answer: case, spacing, emphasis, quotes and a full stop. */
export function plain(text: string): string {
  const folded = text.normalize("NFKC").toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ").trim();
  return folded.replace(/^[ *_`"'“‘]+|(?<![ *_`"'”.!。])[ *_`"'”.!。]+$/g, "") || folded;
}

const numeral =
  /(?:(?<![\w)])-)?[$€£]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)?(?:e[+-]?\d+|\/\d+)?/g;
const listGap = /^[\s*%,;]*(?:(?:or|and|to)\b(?:\s+(?:maybe|perhaps))?)?[\s*-]*$/i;

function numeralValue(text: string): number {
  const [top, bottom = 1] = text.replace(/[$€£,]/g, "").split("/");
  return Number(top) / Number(bottom);
}

function withoutLatex(text: string): string {
  return text
    .replace(/\\[dt]?frac\{(\d+)\}\{(\d+)\}/g, "$1/$2")
    .replace(/\{,\}|\\,/g, ",")
    .replace(/\\(?=[$%])/g, "")
    .replaceAll("−", "-");
}

/** The value of a text that is a number and nothing else. Codes such as `007` and twenty-digit ids are not. */
export function wholeNumeral(text: string): number | undefined {
  const bare = withoutLatex(text.trim().replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))).replace(/ ?%?\.?$/, "");
  return bare.match(numeral)?.[0] === bare && !/^0\d|^\d{16}/.test(bare) ? numeralValue(bare) : undefined;
}

/** The first number of the marked answer, or else the reply's last. One that stands in a list is no answer. */
export function answeredNumber(reply: string): number | undefined {
  const marked = markedAnswer(reply)?.split(/\.\s/)[0]?.split("=").at(-1);
  const isMarked = marked !== undefined && /\d/.test(marked);
  const text = withoutLatex(isMarked ? marked : reply);
  const found = [...text.matchAll(numeral)];
  const [first, second] = isMarked ? found : found.slice(-2);
  if (!first) return undefined;
  if (!second) return numeralValue(first[0]);
  const gap = text.slice(first.index + first[0].length, second.index);
  // A sum's result may be repeated on a line of its own.
  const restated =
    gap.includes("\n") && /[=\p{L}]/u.test(text.slice(text.lastIndexOf("\n", first.index) + 1, first.index));
  if (listGap.test(gap) && !restated && numeralValue(first[0]) !== numeralValue(second[0])) return undefined;
  return numeralValue((isMarked ? first : second)[0]);
}

/** A reader of the one label that a reply names, given and returned as `plain` text. */
export function choiceReader(labels: string[]): (reply: string) => string | undefined {
  const lettered = labels.every((label) => /^[a-z]$/.test(label));
  const words = labels
    .toSorted((a, b) => b.length - a.length)
    .map((label) => (label === "no" ? "^no|no(?! (?!or|and)\\w)" : RegExp.escape(label)));
  const mention = lettered
    ? // "A" and "I" before a word are English.
      /(?<![\w'’])(?![AI](?:['’]| (?!or\b|and\b|is\b)[a-z]))[A-Z](?!\w)/g
    : new RegExp(`(?<![\\p{L}\\p{N}]|\\bnon-)(?:${words.join("|")})(?![\\p{L}\\p{N}])`, "gu");
  const named = (text: string): string[] => {
    if (labels.includes(plain(text))) return [plain(text)];
    const searched = lettered ? text : plain(text);
    return [...searched.matchAll(mention)]
      .filter(({ index }) => !/(\bnot|n't) (an? )?$/i.test(searched.slice(Math.max(0, index - 8), index)))
      .map(([label]) => label.toLowerCase())
      .filter((label) => labels.includes(label));
  };
  return (reply) => {
    const marked = named(markedAnswer(reply) ?? "");
    const choices = new Set(marked.length ? marked : named(reply));
    return choices.size === 1 ? [...choices][0] : undefined;
  };
}

/** Whether one sentence ends by stating the answer, as in "The capital of France is Paris." */
export function states(reply: string, answer: string): boolean {
  const sentence = plain(reply.replace(/[*"“”]/g, ""));
  if (!sentence.endsWith(answer)) return false;
  const lead = sentence.slice(0, -answer.length);
  return /(\b(is|are|was|were)|\bit's):? (the |an? )?$/.test(lead) && !/\b(or|not|maybe)\b|[.;] /.test(lead);
}
