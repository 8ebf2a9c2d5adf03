import { z } from "zod";
import { describeIssues } from "../../base/errors.js";
import { type Json, tryJson } from "../../base/json.js";
import { clip } from "../../base/render.js";
import { CodeFailure, runCode } from "../../sandbox/quickjs.js";
import type { ToolCall } from "../../trajectory/record.js";
import { defineKind, refusal, type Scene } from "../behaviour.js";
import { resultText } from "../toolbox.js";
import { jsonObject, prose, toolName } from "./fields.js";
import { offers } from "./tool-set.js";
import { narrowed } from "./workflow.js";

/** A result as harness code sees it: JSON parsed, other text as it is. */
export function readable(result: string): Json {
  return tryJson(result) ?? result;
}

function forCode({ name, arguments: args, result, isError = false, inner }: ToolCall): Json {
  return { name, args, isError, result: result === undefined ? result : readable(result), inner: inner?.map(forCode) };
}

/** Runs one function of a component's code, with the episode as its last argument. */
function invoke(code: string, entry: string, args: Json[], scene: Scene): Promise<Json | undefined> {
  return runCode({
    code,
    entry,
    args: [...args, { input: scene.input, calls: scene.calls.map(forCode) }],
    toolNames: scene.taskTools.map(({ name }) => name),
    async callTool(name, toolArgs) {
      const { result, isError } = await scene.callTaskTool(name, toolArgs);
      return isError ? { error: result } : { value: readable(result) };
    },
  });
}

const sandboxTerms =
  "`episode` is `{input, calls}`, and each call is `{name, args, result, isError}`, with a JSON result already parsed, and with `inner` listing the calls that a custom tool made. `await tools.NAME(args)` calls one of the task's tools, and throws on an error. The code runs in QuickJS with no files, network or environment, and keeps no state between runs.";

export const customTool = defineKind({
  description: `A new tool, named as the component, with a \`description\` and JSON Schema \`parameters\`. Its \`code\` is JavaScript that defines \`async function run(args, episode)\` and returns the result. ${sandboxTerms}`,
  modes: ["planning", "knowledge", "tool-use"],
  strategy: "create-tools",
  fields: {
    description: prose,
    // The host checks arguments, so a pattern could stall it and a reference could loop.
    parameters: jsonObject.refine(
      (schema) =>
        schema.type === "object" &&
        !/"(pattern|\$ref|\$recursiveRef)":"|"patternProperties":/.test(JSON.stringify(schema)),
      'give a schema of type "object", without patterns or references',
    ),
    code: prose,
  },
  summary: ({ description }) => `a tool: ${clip(description, 80)}`,
  start: ({ name, description, parameters, code }, scene) =>
    offers({
      name,
      description,
      parameters,
      async run(args) {
        scene.acted();
        try {
          return resultText(await invoke(code, "run", [args], scene));
        } catch (error) {
          if (!(error instanceof CodeFailure)) throw error;
          if (!error.fromTool) scene.faulted(error.message);
          throw error;
        }
      },
    }),
});

const block = z.strictObject({ block: z.string() });
const answer = z.strictObject({ answer: z.string() });
const returns = {
  beforeTurn: z.union([
    z.strictObject({ call: toolName, args: jsonObject.default({}) }),
    z.strictObject({ allow: z.array(toolName) }),
    answer,
  ]),
  beforeCall: z.union([z.strictObject({ args: jsonObject }), block]),
  afterCall: z.strictObject({ result: z.json() }),
  beforeFinish: z.union([answer, block]),
};
type Moment = keyof typeof returns;
export const hookMoments = Object.keys(returns) as Moment[];

export const hook = defineKind({
  description: `JavaScript \`code\` that defines any of four functions, which may be async. Returning nothing changes nothing. \`beforeTurn(episode)\` may return \`{allow: [names]}\` to narrow the tools ("(finish)" allows the final answer), or \`{call: name, args}\` or \`{answer}\` to take the turn without the model. \`beforeCall(call, episode)\` may return \`{args}\` or \`{block: reason}\`. \`afterCall(call, episode)\` may return \`{result}\`. \`beforeFinish(answer, episode)\` may return \`{answer}\` or \`{block: reason}\`. ${sandboxTerms}`,
  modes: ["instruction-following", "planning", "knowledge"],
  strategy: "hooks",
  fields: { code: prose },
  summary: ({ code }) =>
    /^\/\/ (.*)/.exec(code)?.[1] ??
    `code that runs ${hookMoments.filter((moment) => code.includes(moment)).join(", ")}`,
  start({ name, code }, scene) {
    /** Gives the hook's wish, or the reason that it failed. */
    async function consult<At extends Moment>(
      moment: At,
      ...args: Json[]
    ): Promise<z.output<(typeof returns)[At]> | CodeFailure | undefined> {
      if (!code.includes(moment)) return undefined;
      try {
        const wish = await invoke(code, moment, args, scene);
        if (wish === undefined || wish === null) return undefined;
        const parsed = returns[moment].safeParse(wish);
        if (!parsed.success)
          throw new CodeFailure(`it returned ${clip(JSON.stringify(wish), 100)}: ${describeIssues(parsed.error)}`);
        scene.acted();
        return parsed.data as z.output<(typeof returns)[At]>;
      } catch (error) {
        if (!(error instanceof CodeFailure)) throw error;
        const failure = new CodeFailure(`The hook ${name} failed in ${moment}: ${error.message}`);
        scene.faulted(failure.message);
        return failure;
      }
    }
    return {
      async chat(prompt, next) {
        const wish = await consult("beforeTurn");
        if (!wish || wish instanceof CodeFailure) return next(prompt);
        if ("allow" in wish) return next(narrowed(prompt, wish.allow));
        const turn = { text: "", calls: [], usage: {}, seconds: 0, author: name };
        if ("answer" in wish) return { ...turn, text: wish.answer };
        return { ...turn, calls: [{ id: `hook${scene.calls.length}`, name: wish.call, arguments: wish.args }] };
      },
      async call(call, next) {
        const before = await consult("beforeCall", forCode(call));
        if (before instanceof CodeFailure) return refusal(call, before.message);
        if (before && "block" in before) return refusal(call, before.block);
        const outcome = await next(before ? { ...call, arguments: before.args } : call);
        const after = await consult("afterCall", forCode(outcome));
        if (after instanceof CodeFailure) return refusal(outcome, after.message);
        return after ? { ...outcome, result: resultText(after.result) } : outcome;
      },
      async finish(text) {
        const wish = await consult("beforeFinish", text);
        return !wish || wish instanceof CodeFailure ? { answer: text } : wish;
      },
    };
  },
});
