import { z } from "zod";
import type { Tool } from "../../agent/task.js";
import { describeIssues, messageOf, UserError } from "../../base/errors.js";
import { isObject, type Json, type JsonObject } from "../../base/json.js";

/** A zod 4 object schema, described by its shape so that any copy of zod fits. */
export interface ZodLike<Args> {
  _zod: { output: Args };
}

export interface ToolDefinition<Args> {
  name: string;
  description: string;
  /** A zod object or a JSON Schema. Without one, the tool takes no arguments. */
  parameters?: ZodLike<Args> | JsonObject;
  /** What it throws goes to the agent as an error result. A result that is not a string is sent as JSON. */
  run(args: Args, signal?: AbortSignal): unknown;
}

function jsonSchemaOf(name: string, schema: z.ZodType): JsonObject {
  try {
    const { $schema, ...parameters } = z.toJSONSchema(schema, {
      io: "input",
      // zod bounds every integer by the largest safe one, which costs tokens and tells a model nothing.
      override: ({ jsonSchema }) => {
        if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      },
    });
    return parameters as JsonObject;
  } catch (error) {
    throw new UserError(
      `The tool ${name} has parameters that JSON cannot hold (${messageOf(error)}). Use plain types.`,
    );
  }
}

/** A tool whose arguments are typed by a zod schema, or described by a JSON Schema. */
export function defineTool<Args = JsonObject>(definition: ToolDefinition<Args>): Tool {
  const { name, description = "", parameters: given = { type: "object", properties: {} }, run } = definition;
  if (!/^[\w.-]{1,64}$/.test(name ?? "") || typeof run !== "function") {
    throw new UserError(`The tool "${name}" needs a run function, and a name of letters, digits, _ and -.`);
  }
  const schema = isObject(given) && "_zod" in given ? (given as unknown as z.ZodType<Args>) : undefined;
  const parameters = schema ? jsonSchemaOf(name, schema) : given;
  if (!isObject(parameters) || parameters.type !== "object") {
    throw new UserError(
      `The tool ${name} needs parameters that are z.object({…}) of zod 4, or a JSON Schema of type "object".`,
    );
  }
  return {
    ...definition,
    description,
    parameters,
    async run(args, signal) {
      const parsed = await schema?.safeParseAsync(args);
      if (parsed?.error) throw new Error(`Invalid arguments: ${describeIssues(parsed.error)}`);
      return (await run(parsed ? parsed.data : (args as Args), signal)) as Json;
    },
  };
}
