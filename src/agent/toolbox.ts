import { type Schema, Validator } from "@cfworker/json-schema";
import { remembered } from "../base/cache.js";
import { messageOf, UserError } from "../base/errors.js";
import type { Json, JsonObject } from "../base/json.js";
import { limits } from "../base/limits.js";
import type { Call, ToolSpec } from "../base/terms.js";
import { Outage } from "../models/contract.js";
import { type Outcome, refusal } from "./behaviour.js";
import type { Tool } from "./task.js";

/** Carries a failure of the run itself, such as a spent budget, through a tool that called the model. */
export class Interruption extends Error {}

export function specOf({ name, description, parameters }: ToolSpec): ToolSpec {
  return { name, description, parameters };
}

export function resultText(result: Json | undefined): string {
  return typeof result === "string" ? result : (JSON.stringify(result) ?? "Done.");
}

// The validator writes its own marks into a schema, so it gets a copy.
const validatorFor = remembered((schema: JsonObject) => new Validator(structuredClone(schema) as Schema, "2020-12"));

function argumentFault({ parameters }: Tool, args: JsonObject): string | undefined {
  const { errors } = validatorFor(parameters).validate(args);
  // The last error is the most specific.
  const error = errors.at(-1);
  return error && `${error.instanceLocation.slice(2)} ${error.error}`.trim();
}

/** Runs a call. The agent's mistakes and the tool's own errors come back as error results. */
export async function execute(tools: readonly Tool[], call: Call, signal?: AbortSignal): Promise<Outcome> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return refusal(call, `Unknown tool "${call.name}".`);
  if (typeof call.arguments === "string") return refusal(call, "Invalid arguments: give one JSON object.");
  const fault = argumentFault(tool, call.arguments);
  if (fault) return refusal(call, `Invalid arguments: ${fault}`);
  try {
    // The copy keeps a tool that changes its arguments from changing the record.
    const result = resultText(await tool.run(structuredClone(call.arguments), signal));
    if (result.length <= limits.toolResultCharacters) return { ...call, result };
    return refusal(call, `The result is over ${limits.toolResultCharacters} characters. Ask for less.`);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof Interruption || error instanceof Outage || error instanceof UserError) throw error;
    return refusal(call, messageOf(error));
  }
}
