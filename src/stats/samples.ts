import { UserError } from "../base/errors.js";

/** Null, undefined and NaN stand for missing values. */
export type Sample = readonly (number | null | undefined)[];

export function isKnown(value: Sample[number]): value is number {
  if (value === null || value === undefined || Number.isNaN(value)) return false;
  if (Number.isFinite(value)) return true;
  throw new UserError(`Expected finite numbers, but got the ${typeof value} ${value}. Convert or remove it.`);
}
