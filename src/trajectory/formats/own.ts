import { UserError } from "../../base/errors.js";
import { isObject, type Json } from "../../base/json.js";
import { object } from "../fields.js";
import type { Draft, RecordFormat } from "./format.js";

function isCall(value: Json): boolean {
  const { name, arguments: input, result = "" } = object(value);
  return typeof name === "string" && typeof result === "string" && (typeof input === "string" || isObject(input));
}

function isStep(value: Json): boolean {
  const { text, calls } = object(value);
  return typeof text === "string" && Array.isArray(calls) && calls.every(isCall);
}

/** A line of a run's `trajectories.jsonl`: the record itself, with the version of its format. */
export const own: RecordFormat = {
  name: "harness-lab",
  matches: (record) => record.harnessLab !== undefined,
  read({ harnessLab, ...trajectory }) {
    if (harnessLab !== 1)
      throw new UserError(
        `This is version ${JSON.stringify(harnessLab)} of the run format. Update harness-lab to read it.`,
      );
    const { id, steps, score = 0 } = trajectory;
    if (typeof id !== "string" || typeof score !== "number" || !Array.isArray(steps) || !steps.every(isStep)) {
      throw new UserError("The episode's id, score or steps are damaged. Restore the file, or remove the line.");
    }
    return trajectory as unknown as Draft;
  },
};
