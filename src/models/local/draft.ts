import type { Token } from "node-llama-cpp";
import { maxBy } from "../../base/lists.js";

const longestDraft = 40;
const longestMatch = 24;
/** A drafted token costs about this share of what evaluating it later would. */
const worthTrying = 0.3;
/** A match in an earlier reply to a like request counts as this many tokens longer. */
const likeness = 3;

interface Match {
  source: Token[];
  /** The position after the match. */
  end: number;
  length: number;
}

function matchesIn(source: Token[], known: Token[], bonus: number): Match[] {
  const matches: Match[] = [];
  for (let end = 1; end < source.length; end++) {
    let length = 0;
    while (length < Math.min(end, longestMatch) && source[end - 1 - length] === known.at(-1 - length)) length++;
    if (length) matches.push({ source, end, length: length + bonus });
  }
  return matches;
}

const weightOf = (matches: Match[]): number =>
  matches.reduce((total, { length }) => total + Math.min(length, longestMatch + likeness) ** 3, 0);

/**
 * Guesses how `known` goes on, in one token or more. Small models mostly copy, so the places where its last tokens stood
 * before, in itself or in `earlier` replies, vote on each next token. The guess ends where it is probably wrong.
 */
export function draft(known: Token[], earlier: Token[][], endsReply: (token: Token) => boolean): Token[] {
  let matches = [...matchesIn(known, known, 0), ...earlier.flatMap((reply) => matchesIn(reply, known, likeness))];
  const drafted: Token[] = [];
  for (let chance = 1; matches.length && drafted.length < longestDraft;) {
    const votes = Map.groupBy(matches, ({ source, end }) => source[end]!);
    const [token, voters] = maxBy(votes, ([, group]) => weightOf(group))!;
    const longest = maxBy(voters, ({ length }) => length)!.length;
    chance *= (weightOf(voters) / weightOf(matches)) * (longest / (1 + longest));
    if (drafted.length && chance < worthTrying) break;
    drafted.push(token);
    if (endsReply(token)) break;
    matches = voters
      .map(({ source, end, length }) => ({ source, end: end + 1, length: length + 1 }))
      .filter(({ source, end }) => end < source.length);
  }
  return drafted.length ? drafted : known.slice(-1);
}
