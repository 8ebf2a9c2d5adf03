import { UserError } from "../../base/errors.js";
import { isObject, type Json } from "../../base/json.js";
import { type Field, object } from "../fields.js";
import type { Draft, RecordFormat } from "./format.js";

const isText = (value: Field): boolean => value === undefined || typeof value === "string";
const isAmount = (value: Field): boolean => value === undefined || typeof value === "number";
const isUsage = (value: Field): boolean =>
  value === undefined || (isObject(value) && Object.values(value).every(isAmount));

function isCall(value: Json): boolean {
  const { id, name, arguments: input, result, inner } = object(value);
  const isInput = typeof input === "string" || isObject(input);
  const areInner = inner === undefined || (Array.isArray(inner) && inner.every(isCall));
  return isText(id) && typeof name === "string" && isInput && isText(result) && areInner;
}

function isStep(value: Json): boolean {
  const { role, text, calls, usage } = object(value);
  const isRole = role === "agent" || role === "user" || role === "system";
  return isRole && typeof text === "string" && isUsage(usage) && Array.isArray(calls) && calls.every(isCall);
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
    const { id, steps, score, usage, model } = trajectory;
    const isSound = typeof id === "string" && isAmount(score) && isUsage(usage) && isText(model);
    if (!isSound || !Array.isArray(steps) || !steps.every(isStep)) {
      throw new UserError("The episode's id, score, usage or steps are damaged. Restore the file, or remove the line.");
    }
    return trajectory as unknown as Draft;
  },
};
