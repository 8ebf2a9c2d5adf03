import { isObject } from "../../base/json.js";
import { type Field, label, object, objects, secondsOver } from "../fields.js";
import type { Step } from "../record.js";
import { Transcript } from "../transcript.js";
import { usageOf } from "../usage.js";
import { type EventFormat, stopOf } from "./format.js";

/** A session's transcript, or the output of `claude -p --output-format stream-json`. */
export const claudeCode: EventFormat = {
  name: "claude-code",
  matches: (line) =>
    ((line.type === "user" || line.type === "assistant") && isObject(line.message)) ||
    typeof line.leafUuid === "string",
  readEvents(lines) {
    const transcript = new Transcript();
    const replies = new Map<Field, Step>();
    const callIds = new Set<Field>();
    for (const line of lines) {
      const message = object(line.message);
      if (!message.content) continue;
      if (line.type === "user") transcript.add({ ...message, role: line.isMeta ? "system" : "user" });
      if (line.type !== "assistant") continue;
      // One reply spans several lines, each of which repeats its usage so far.
      const fresh = objects(message.content).filter(
        ({ type, id }) => type !== "tool_use" || (!callIds.has(id) && callIds.add(id)),
      );
      const content = Array.isArray(message.content) ? fresh : message.content;
      const model = message.model === "<synthetic>" ? undefined : message.model;
      const step = transcript.add({ ...message, role: "assistant", content, model }, replies.get(message.id));
      if (step && message.id) replies.set(message.id, step);
    }
    const result = lines.findLast((line) => line.type === "result");
    const first = lines.find((line) => isObject(line.message));
    return {
      steps: transcript.steps,
      usage: usageOf(result?.usage, result?.total_cost_usd),
      seconds: secondsOver(lines),
      stop: stopOf(label(result?.subtype)),
      meta: {
        session: label(first?.sessionId ?? first?.session_id),
        cwd: label(first?.cwd),
        subagent: first?.isSidechain === true,
      },
    };
  },
};
