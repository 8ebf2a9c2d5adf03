import { amount, label, objects } from "../fields.js";
import { stepsOf } from "../transcript.js";
import { described } from "./described.js";
import { type RecordFormat, stopOf } from "./format.js";

export const agentdojo: RecordFormat = {
  name: "agentdojo",
  matches: (record) => record.suite_name !== undefined && Array.isArray(record.messages),
  read: (record) => ({
    ...described(record, stepsOf(objects(record.messages))),
    instance: [record.suite_name, record.user_task_id, record.injection_task_id].map(label).filter(Boolean).join("/"),
    model: label(record.pipeline_name),
    seconds: amount(record.duration),
    stop: stopOf(label(record.error)),
    feedback: label(record.error),
  }),
};
