import { unique } from "../../base/lists.js";
import { holds } from "./lists.js";
import { type Lesson, proseLength } from "./moments.js";
import { literal } from "./runtime.js";

const letters = String.raw`\p{L}+`;
const furthest = 3;
const mostSpans = 60;

/** Such as digits, a colon and digits for "08:30". */
function shapeOf(token: string): string {
  return token.replace(/(\p{L}+)|(\d+)|[.+$]/gu, (part, word, digits) =>
    word ? letters : digits ? String.raw`\d+` : `\\${part}`,
  );
}

/** The ways that a piece of this text might be found again in another: by quotes, by shape, or by the word beside it. */
function patternsIn(text: string): string[] {
  const shaped = text.match(/[\p{L}\d]+(?:[-_.:@/+][\p{L}\d]+)+/gu) ?? [];
  const beside = unique(text.match(/\p{L}+/gu) ?? []).flatMap((word) => [
    `(${letters}) ${word}\\b`,
    `\\b${word} (${letters})`,
  ]);
  return unique(['"([^"]+)"', String.raw`\d+`, ...shaped.map(shapeOf), ...beside]);
}

/** The pieces of a lesson's texts that the agent went on to use in a call, by the expression that finds each. */
function copiedIn({ input, calls }: Lesson): { code: string; value: string }[] {
  const results = calls.flatMap(({ name, result }, index) => {
    const own = calls.filter((call) => call.name === name);
    const which = own.length > 1 ? ["", `, ${own.indexOf(calls[index]!)}`] : [""];
    return which.map((nth) => ({ source: `result(${literal(name)}${nth})`, text: result, from: index + 1 }));
  });
  const texts = [{ source: "input", text: input, from: 0 }, ...results];
  return texts.flatMap(({ source, text, from }) => {
    if (typeof text !== "string" || text.length > proseLength) return [];
    const sent = calls
      .slice(from)
      .flatMap(({ args }) => Object.values(args))
      .join("\n");
    return patternsIn(text).flatMap((pattern) =>
      [...text.matchAll(new RegExp(pattern, "gu"))]
        .slice(0, furthest)
        .map(([whole, value = whole], index) => ({ code: `find(${source}, ${literal(pattern)}, ${index})`, value }))
        .filter(({ value }) => holds(sent, value)),
    );
  });
}

/** Expressions for text that is copied out of a request or a result, and for a listing's entry that a request names. */
export function spanTerms(lessons: Lesson[]): string[] {
  const uses = [...Map.groupBy(lessons.flatMap(copiedIn), ({ code }) => code)]
    .filter(([, own]) => own.length >= lessons.length / 4 && unique(own.map(({ value }) => value)).length > 1)
    .sort(([, a], [, b]) => b.length - a.length);
  const tools = unique(lessons.flatMap(({ calls }) => calls.map(({ name }) => name)));
  return [
    ...uses.slice(0, mostSpans).map(([code]) => code),
    ...tools.map((tool) => `entry(result(${literal(tool)}), input)`),
  ];
}
