import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { totalUsage } from "../../base/terms.js";
import { amount, type Field, label, object, objects, textOf, toolsOf } from "../fields.js";
import { spelledNumber } from "../numbers.js";
import { isCutOff, Transcript } from "../transcript.js";
import { usageOf } from "../usage.js";
import { type Draft, type RecordFormat, stopOf } from "./format.js";

const grades = new Map<Field, number>([
  ["C", 1],
  ["P", 0.5],
  ["I", 0],
  ["N", 0],
]);

/** Long text is stored once, and referred to as `attachment://<hash>`. */
function resolved(value: Field, attachments: JsonObject): Json {
  if (typeof value === "string")
    return /^(attachment|tc):\/\//.test(value) ? (label(attachments[value.replace(/^\w+:\/\//, "")]) ?? value) : value;
  if (Array.isArray(value)) return value.map((item) => resolved(item, attachments));
  if (!isObject(value)) return value ?? null;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolved(item, attachments)]));
}

function readSample(sample: JsonObject, spec: JsonObject): Draft {
  const attachments = object(sample.attachments ?? object(sample.transcript).content);
  const modelEvents = objects(sample.events).filter((event) => event.event === "model");
  const outputs = new Map(
    modelEvents.map(({ output }) => [object(objects(object(output).choices)[0]?.message).id, object(output)]),
  );
  const transcript = new Transcript();
  for (const message of objects(resolved(sample.messages, attachments))) {
    const step = transcript.add({ ...message, model: null });
    const output = message.id ? outputs.get(message.id) : undefined;
    if (step?.role !== "agent" || !output) continue;
    step.usage = usageOf(output.usage);
    step.seconds = amount(output.time);
    step.cutOff = isCutOff(objects(output.choices)[0]?.stop_reason);
  }
  const { value, explanation } = object(Object.values(object(sample.scores))[0] ?? sample.score);
  const score = grades.get(value) ?? amount(value) ?? spelledNumber(textOf(value), ".");
  const error = label(object(sample.error).message);
  const limit = label(object(sample.limit).type);
  return {
    steps: transcript.steps,
    task: label(spec.task),
    instance: label(sample.id),
    trial: amount(sample.epoch),
    model: label(spec.model),
    tools: toolsOf(resolved(modelEvents[0]?.tools, attachments)),
    usage: totalUsage(Object.values(object(sample.model_usage)).map((usage) => usageOf(usage))),
    seconds: amount(sample.total_time),
    stop: error ? "error" : limit ? stopOf(`${limit} limit`) : "finished",
    score,
    feedback: label(resolved(explanation, attachments)),
    missing: score === undefined ? error : undefined,
    meta: { ...scalars(object(sample.metadata)), ...scalars(object(value)), target: sample.target },
  };
}

const scalars = (record: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => typeof value !== "object"));

/** By epoch, then by id, as Inspect itself lists samples. */
export const sampleOrder = new Intl.Collator("en", { numeric: true }).compare;

export const inspect: RecordFormat = {
  name: "inspect",
  matches: (log) => isObject(log.eval) && log.eval.task !== undefined,
  read: (log) =>
    objects(log.samples)
      .map((sample) => readSample(sample, object(log.eval)))
      .sort((a, b) => sampleOrder(`${a.trial} ${a.instance}`, `${b.trial} ${b.instance}`)),
};
