import type { Grade } from "../../agent/task.js";
import { messageOf, UserError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { unique } from "../../base/lists.js";
import { clip } from "../../base/render.js";
import { answeredNumber, choiceReader, markedAnswer, plain, states, wholeNumeral } from "./answers.js";

export type Match = "auto" | "exact" | "number" | "choice" | "pattern";

/** Compares replies with expected answers, and says how a model should word its reply. */
export interface Matcher {
  kind: Match;
  instructions: string;
  grade(reply: string, expected: Json | undefined): Grade;
}

const mostLabels = 100;
const shortAnswer = "Answer the question. Reply with the answer alone.";

/** The accepted answers: one, or each of a list. Of a worked solution that ends in `#### 18`, only the end counts. */
export function acceptedAnswers(expected: Json | undefined): string[] {
  return [expected ?? []].flat().map((answer) => {
    const text = typeof answer === "string" ? answer.trim() : JSON.stringify(answer);
    return (/####|\\boxed/.test(text) && markedAnswer(text)) || text;
  });
}

function sameNumber(reply: string, answer: string): boolean {
  const [given, wanted] = [answeredNumber(reply), wholeNumeral(answer)];
  return given !== undefined && wanted !== undefined && Math.abs(given - wanted) <= 1e-13 * Math.abs(wanted);
}

function sameText(reply: string, answer: string): boolean {
  return [reply, markedAnswer(reply) ?? reply].some((text) => plain(text) === plain(answer));
}

export function regexOf(pattern: string | RegExp): RegExp {
  try {
    return typeof pattern === "string"
      ? new RegExp(pattern, "i")
      : new RegExp(pattern, pattern.flags.replace(/[gy]/g, ""));
  } catch (error) {
    throw new UserError(`${messageOf(error)}. Correct the pattern.`);
  }
}

function kindOf(answers: string[], labels: string[]): Match {
  if (answers.every((answer) => wholeNumeral(answer) !== undefined)) return "number";
  if (labels.length < 2 || labels.length > mostLabels) return "auto";
  return answers.length >= 3 * labels.length || labels.every((label) => /^[a-j]$/.test(label)) ? "choice" : "auto";
}

/** The matcher for a table's whole column of expected answers, which under "auto" decides the kind. */
export function matcherFor(asked: Match, column: (Json | undefined)[]): Matcher {
  const answers = column.flatMap(acceptedAnswers);
  const spellings = new Map(answers.toSorted().map((answer) => [plain(answer), answer]));
  const labels = [...spellings.keys()].sort();
  const kind = asked === "auto" ? kindOf(answers, labels) : asked;
  const matcher = (instructions: string, fits: (reply: string, answer: string) => boolean): Matcher => ({
    kind,
    instructions,
    grade(reply, expected) {
      const accepted = acceptedAnswers(expected);
      if (reply.trim() && accepted.some((answer) => fits(reply, answer))) return { score: 1, feedback: "Correct." };
      const given = reply.trim()
        ? `the answer was "${clip(markedAnswer(reply) ?? reply.trim(), 200)}"`
        : "there was no answer";
      return { score: 0, feedback: `Expected "${clip(accepted.join('" or "'), 200)}", but ${given}.` };
    },
  });
  switch (kind) {
    case "number": {
      const other = answers.find((answer) => wholeNumeral(answer) === undefined);
      if (other !== undefined)
        throw new UserError(
          `The expected answer "${clip(other, 60)}" is not a number. Correct it, or grade another way.`,
        );
      return matcher('Solve the problem. End your reply with "Answer:" and the number.', sameNumber);
    }
    case "choice": {
      const chosen = choiceReader(labels);
      const listed = labels.map((label) => spellings.get(label)).join("; ");
      const instructions =
        labels.length > mostLabels ? shortAnswer : `Reply with exactly one of these answers: ${listed}`;
      return matcher(instructions, (reply, answer) => chosen(reply) === plain(answer));
    }
    case "pattern": {
      const patterns = new Map(unique(answers).map((answer) => [answer, regexOf(answer)]));
      return matcher(shortAnswer, (reply, answer) => patterns.get(answer)!.test(reply.trim()));
    }
    case "exact":
      return matcher(shortAnswer, sameText);
    case "auto":
      return matcher(shortAnswer, (reply, answer) =>
        wholeNumeral(answer) === undefined
          ? sameText(reply, answer) || states(reply, plain(answer))
          : sameNumber(reply, answer),
      );
    default:
      throw new UserError(`There is no grader "${kind}". Use auto, exact, number, choice or pattern.`);
  }
}
