import { canonical } from "../../base/json.js";
import type { ToolCall } from "../../trajectory/record.js";
import { type Sign, type Subject, signAt } from "./detector.js";

/** For each call, the position of the latest earlier call with the same name, arguments and result. */
export function earlierTwins(calls: ToolCall[]): (number | undefined)[] {
  const latest = new Map<string, number>();
  return calls.map((call, index) => {
    const key = `${call.name}\n${canonical(call.arguments)}`;
    const earlier = latest.get(key);
    latest.set(key, index);
    // A hook that stops repeats answers with an error in place of the first result.
    return earlier !== undefined && (call.isError || calls[earlier]!.result === call.result) ? earlier : undefined;
  });
}

/** A call, or a whole round of calls, made again to the same effect. */
export function repeatedCalls({ calls }: Subject): Sign[] {
  const signs: Sign[] = [];
  let period = 0;
  let streak = 0;
  for (const [index, twin] of earlierTwins(calls).entries()) {
    const distance = twin === undefined ? 0 : index - twin;
    streak = distance === period ? streak + 1 : 1;
    period = distance;
    if (!period || streak < period) continue;
    streak = 0;
    const first = calls[index - period + 1]!;
    const what = period === 1 ? first.name : `A cycle of ${period} calls from ${first.name}`;
    signs.push(signAt(first, `${what} repeats step ${calls[index - 2 * period + 1]!.step} and learns nothing new`));
  }
  return signs;
}

const forgottenAfterCalls = 10;
const worthRemembering = 200;

export function reQueries({ calls }: Subject): Sign[] {
  return earlierTwins(calls).flatMap((twin, index) => {
    const call = calls[index]!;
    if (twin === undefined || index - twin < forgottenAfterCalls || (call.result ?? "").length < worthRemembering) {
      return [];
    }
    return signAt(call, `${call.name} fetches again what step ${calls[twin]!.step} already returned`);
  });
}
