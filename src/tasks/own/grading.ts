import type { Grade } from "../../agent/task.js";
import { UserError } from "../../base/errors.js";
import { contentHash, isObject, type Json } from "../../base/json.js";
import { clip } from "../../base/render.js";
import type { Model } from "../../models/contract.js";
import { type CommandGrader, commandVersion, runCommand } from "./command.js";
import type { Scene } from "./define.js";
import { acceptedAnswers, type Match, matcherFor, regexOf } from "./graders.js";
import type { Row } from "./instances.js";
import { judgeAnswer } from "./judge.js";

/** A score from 0 to 1, pass or fail, or a score with feedback that says what was wrong. */
export type Verdict = number | boolean | { score: number | boolean; feedback?: string };

export type Grader<Given extends Row = Row, State = unknown> =
  | Match
  /** The pattern's first group picks the answer out of the reply. */
  | { extract: string | RegExp; match?: Match }
  | { judge: Model; rubric?: string }
  | CommandGrader
  | ((answer: string, scene: Scene<Given, State>) => Verdict | Promise<Verdict>);

export interface Grading<Given extends Row, State> {
  settings: Json;
  instructions?: string;
  /** Whether `expected` is an answer that an agent could give. */
  answerable: boolean;
  grade(answer: string, scene: Scene<Given, State>): Grade | Promise<Grade>;
}

/** A verdict that is no score throws, and so makes the episode missing data. */
function gradeOf(verdict: unknown): Grade {
  const { score, feedback = "" }: Record<string, unknown> = isObject(verdict) ? verdict : { score: verdict };
  const amount = typeof score === "boolean" ? Number(score) : score;
  if (typeof amount === "number" && amount >= 0 && amount <= 1) return { score: amount, feedback: String(feedback) };
  throw new Error(`it gave ${clip(String(JSON.stringify(verdict)), 100)}, which is not a score from 0 to 1`);
}

export function gradingFor<Given extends Row, State>(
  grader: Grader<Given, State>,
  rows: readonly Given[],
): Grading<Given, State> {
  const answerable = rows.every(({ expected }) => acceptedAnswers(expected).some(Boolean));
  if (typeof grader === "function") {
    return {
      settings: contentHash(String(grader)),
      answerable,
      grade: async (answer, scene) => gradeOf(await grader(answer, scene)),
    };
  }
  if (typeof grader === "object" && "command" in grader) {
    return {
      settings: { command: commandVersion(grader) },
      answerable,
      grade: async (answer, { instance, state, dir, signal }) =>
        gradeOf(await runCommand(grader, { ...instance, answer, state, dir }, signal)),
    };
  }
  if (typeof grader === "object" && "judge" in grader) {
    const { judge, rubric } = grader;
    if (!answerable && !rubric)
      throw new UserError("The judge has nothing to go by. Give expected answers or a rubric.");
    return {
      settings: { judge: judge.settings, rubric },
      answerable,
      grade: (answer, { instance: { input, expected }, meter, signal }) =>
        judgeAnswer(meter(judge), { question: input, expected, answer }, rubric, signal),
    };
  }
  if (!answerable)
    throw new UserError("Some instances have no expected answer. Give each one, or give the task a grade function.");
  const { extract, match = "auto" } = typeof grader === "object" ? grader : { extract: undefined, match: grader };
  const matcher = matcherFor(
    match,
    rows.map(({ expected }) => expected),
  );
  const pattern = extract === undefined ? undefined : regexOf(extract);
  return {
    settings: pattern ? { match: matcher.kind, extract: String(pattern) } : matcher.kind,
    instructions: pattern
      ? `Answer the question. Give the answer in a form that matches ${pattern}.`
      : matcher.instructions,
    answerable: !pattern && matcher.kind !== "pattern",
    grade(answer, { instance }) {
      const found = pattern ? answer.match(pattern) : [answer];
      if (!found) return { score: 0, feedback: `The reply does not match ${pattern}.` };
      return matcher.grade(found[1] ?? found[0]!, instance.expected);
    },
  };
}
