import { readable } from "../../agent/components/code.js";
import { finish } from "../../agent/components/workflow.js";
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { answerOf, callsOf, inputOf, type Trajectory } from "../../trajectory/record.js";

const start = "(start)";

export interface Made {
  name: string;
  args: JsonObject;
  result: Json;
}

/** A successful trajectory, without its failed calls. */
export interface Lesson {
  input: string;
  calls: Made[];
  answer: string;
  /** All that the agent wrote, which shows the figures that it worked out. */
  said: string;
}

/** One choice in a lesson: after `position` calls, the agent took `next` with `args`. */
export interface Moment {
  lesson: Lesson;
  position: number;
  previous: string;
  next: string;
  args: JsonObject;
}

/** An expression over the episode so far, with its value at each moment. */
export interface Term {
  code: string;
  values: (Json | undefined)[];
}

export function lessonOf(trajectory: Trajectory): Lesson {
  const calls = callsOf(trajectory).flatMap(({ name, arguments: args, result = "", isError }) =>
    isObject(args) && !isError ? [{ name, args, result: readable(result) }] : [],
  );
  const spoken = trajectory.steps
    .filter(({ role }) => role === "agent")
    .flatMap(({ text, reasoning }) => [text, reasoning ?? ""]);
  const said = [...spoken, ...calls.map(({ args }) => JSON.stringify(args))].join("\n");
  return { input: inputOf(trajectory), calls, answer: answerOf(trajectory), said };
}

/** Finishing counts as a call whose one argument is the answer. */
export function momentsOf(lesson: Lesson): Moment[] {
  return [...lesson.calls, { name: finish, args: { answer: lesson.answer } }].map(({ name, args }, position) => ({
    lesson,
    position,
    previous: lesson.calls[position - 1]?.name ?? start,
    next: name,
    args,
  }));
}

/** Keeps the first of the terms that have the same values at `rows`. */
export function distinct<Item extends Term>(terms: Item[], rows: number[]): Item[] {
  const seen = new Set<string>();
  return terms.filter(({ values }) => {
    const key = JSON.stringify(rows.map((row) => values[row]));
    return !seen.has(key) && seen.add(key);
  });
}

export const numberPattern = /\d+(?:,\d{3})*(?:\.\d+)?/g;

/** A longer text is data, and is not read for single words or figures. */
export const proseLength = 2000;
