import { isObject, type JsonObject } from "../../base/json.js";
import { amount, decoded, type Field, label, object, secondsOver, textOf } from "../fields.js";
import type { ToolCall } from "../record.js";
import { Transcript } from "../transcript.js";
import { usageOf } from "../usage.js";
import type { EventFormat } from "./format.js";

/** A command's result states its exit code, as JSON in older versions and as a line of text in newer ones. */
function exitCodeOf({ result = "" }: ToolCall): number | undefined {
  const stated = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(result.slice(0, 200))?.[1];
  return amount(stated ?? object(object(decoded(result)).metadata).exit_code);
}

/** An item of `codex exec --json`. */
function addExecItem(transcript: Transcript, item: JsonObject): void {
  const { id, type, text, status, aggregated_output: output, exit_code: _code, result, error, ...input } = item;
  if (type === "agent_message") transcript.say("agent", textOf(text));
  else if (type === "reasoning") transcript.turn().reasoning = textOf(text);
  else if (type !== "error") {
    transcript.call(
      transcript.turn(),
      id,
      type === "command_execution" ? "shell" : (item.tool ?? type),
      item.arguments ?? input,
    );
    transcript.answer(id, textOf(output ?? result ?? error), status === "failed");
  }
}

export const codex: EventFormat = {
  name: "codex",
  matches: ({ type, payload, record_type }) =>
    (isObject(payload) && (type === "session_meta" || type === "response_item")) ||
    record_type === "state" ||
    type === "thread.started" ||
    type === "item.completed",
  readEvents(lines) {
    const transcript = new Transcript();
    let total: Field;
    let model: string | undefined;
    for (const line of lines) {
      const payload = object(line.payload);
      if (line.type === "turn_context") model = label(payload.model) ?? model;
      else if (line.type === "item.completed") addExecItem(transcript, object(line.item));
      else if (line.type === "turn.completed") total = line.usage;
      // Counts are cumulative, and other events only echo the items.
      else if (payload.type === "token_count") total = object(payload.info).total_token_usage ?? total;
      else if (line.type === "response_item" || !line.payload) {
        const step = transcript.addItem(object(line.payload ?? line));
        if (step?.role === "user" && /^(<(environment_context|user_instructions)>|# AGENTS\.md)/.test(step.text))
          step.role = "system";
        const last = transcript.steps.at(-1);
        if (last?.role === "agent") last.model ??= model;
      }
    }
    for (const call of transcript.steps.flatMap((step) => step.calls)) {
      const code = exitCodeOf(call);
      if (code !== undefined) call.isError = code !== 0;
    }
    const session = object(lines.find((line) => line.type === "session_meta")?.payload);
    return {
      steps: transcript.steps,
      usage: usageOf(total),
      seconds: secondsOver(lines),
      meta: { session: label(session.id), cwd: label(session.cwd) },
    };
  },
};
