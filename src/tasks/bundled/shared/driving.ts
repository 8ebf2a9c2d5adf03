import { messageOf, UserError } from "../../../base/errors.js";
import { Outage } from "../../../models/contract.js";

/** Awaits the browser. Its own failure makes the episode missing data. */
export function driving<Result>(action: Promise<Result>): Promise<Result> {
  return action.catch((cause: unknown) => {
    if (cause instanceof UserError) throw cause;
    throw new Outage(`The browser failed: ${messageOf(cause).split("\n")[0]}`, { cause });
  });
}
