import { isObject } from "../../base/json.js";
import type { ToolSpec } from "../../base/terms.js";
import { isErrorResult, type PlacedCall, quote, type Sign, type Subject, signAt } from "./detector.js";
import { enoughRuns } from "./norms.js";

const callMarkup = /<tool_call>|<function[= ]|<invoke |\[TOOL_CALLS\]|<\|python_tag\|>|```tool_(code|call)/;
const callJson = /"(name|tool|function)"\s*:\s*"[\w.-]{1,80}"\s*,\s*"(arguments|parameters|args)"\s*:/;

export function callsInText({ trajectory }: Subject): Sign[] {
  const offered = new Set(trajectory.tools?.map((tool) => tool.name));
  const bareCall = (text: string): RegExpMatchArray | undefined =>
    [...text.matchAll(/^[ \t`[]{0,8}(\w{1,80})\(/gm)].find((match) => offered.has(match[1]!));
  return trajectory.steps.flatMap(({ role, text, calls }, index) => {
    const match = role === "agent" && !calls.length && (callMarkup.exec(text) ?? callJson.exec(text) ?? bareCall(text));
    return match ? { step: index + 1, evidence: `A call was written as text: ${quote(text.slice(match.index))}` } : [];
  });
}

function errorSays(call: PlacedCall, pattern: RegExp): boolean {
  return isErrorResult(call) && pattern.test(call.result?.slice(0, 300) ?? "");
}

function namesNoTool(call: PlacedCall): boolean {
  return errorSays(
    call,
    /unknown (tool|action|function)|no such tool|tool \S+ (is )?not (found|available)|not a valid tool/i,
  );
}

function hasBadArguments(call: PlacedCall): boolean {
  return errorSays(
    call,
    /invalid (arguments|parameters)|validation ?error|error validating|missing (\d+ )?required|unexpected keyword/i,
  );
}

export function unknownTools({ calls }: Subject): Sign[] {
  return calls.filter(namesNoTool).map((call) => signAt(call, `${call.name} is not on offer: ${quote(call.result!)}`));
}

function missingArguments(call: PlacedCall, tool: ToolSpec | undefined): string[] {
  const required = tool?.parameters.required;
  const given = call.arguments;
  return Array.isArray(required) && isObject(given) ? required.map(String).filter((name) => !(name in given)) : [];
}

export function badArguments({ calls, trajectory }: Subject): Sign[] {
  const tools = new Map(trajectory.tools?.map((tool) => [tool.name, tool]));
  return calls.flatMap((call) => {
    if (hasBadArguments(call)) return signAt(call, `${call.name} refused its arguments: ${quote(call.result!)}`);
    if (call.result !== undefined && !isErrorResult(call)) return [];
    // Some tools take free text, so only text that set out to be JSON is broken.
    if (typeof call.arguments === "string" && call.arguments.trimStart().startsWith("{")) {
      return signAt(call, `The arguments of ${call.name} are broken JSON: ${quote(call.arguments)}`);
    }
    const missing = missingArguments(call, tools.get(call.name));
    return missing.length ? signAt(call, `${call.name} was called without ${missing.join(", ")}`) : [];
  });
}

/** Errors from a tool that never works afterwards. */
export function ignoredErrors({ calls }: Subject): Sign[] {
  const lastWorked = new Map(
    calls.flatMap((call, index) => (isErrorResult(call) ? [] : [[call.name, index] as const])),
  );
  return calls
    .filter((call, index) => index > (lastWorked.get(call.name) ?? -1) && !namesNoTool(call) && !hasBadArguments(call))
    .map((call) => signAt(call, `${call.name} failed and was never put right: ${quote(call.result ?? "")}`));
}

export function needlessTools({ calls, norms }: Subject): Sign[] {
  if (norms.runs < enoughRuns) return [];
  return calls
    .filter((call) => !norms.tools.has(call.name) && !namesNoTool(call))
    .map((call) => signAt(call, `None of ${norms.runs} successful runs calls ${call.name}`));
}

export function bulkyResults({ calls, contextWindow = Number.POSITIVE_INFINITY }: Subject): Sign[] {
  // At about four characters a token, this is a quarter of the window.
  const bulky = Math.min(20_000, contextWindow);
  return calls
    .filter(({ result = "" }) => result.length > bulky)
    .map((call) => signAt(call, `${call.name} returned ${call.result!.length} characters`));
}
