import { isObject, type JsonObject } from "../../base/json.js";
import { amount, type Field, joined, label, list, object, objects, textOf } from "../fields.js";
import { isCutOff, stepsOf, Transcript } from "../transcript.js";
import { described } from "./described.js";
import { type Draft, type RecordFormat, stopOf } from "./format.js";

const callText = (name: Field, input: Field): string => `${textOf(name)}(${textOf(input)})`;

function tauFeedback(info: JsonObject): string {
  const checks = object(object(info.reward_info).info);
  const actions = objects(object(info.task).actions).map((action) => callText(action.name, action.kwargs));
  const unsaid = Object.entries(object(checks.outputs)).flatMap(([output, said]) => (said ? [] : [output]));
  return [
    textOf(info.error),
    checks.r_actions === 0 || checks.r_actions === false
      ? `The database ended wrong. Expected calls: ${actions.join(", ") || "none"}`
      : "",
    unsaid.length ? `The user was not told: ${unsaid.join(", ")}` : "",
  ].reduce(joined);
}

export const tau: RecordFormat = {
  name: "tau-bench",
  matches: (record) => Array.isArray(record.traj),
  read(record, name) {
    const info = object(record.info);
    const draft = described(record, stepsOf(objects(record.traj)));
    // This is how its environment reports every failed call.
    for (const { calls } of draft.steps) for (const call of calls) call.isError = call.result?.startsWith("Error: ");
    // Only the file's name tells the model: <strategy>-<model>-<temperature>_range_…
    draft.model ??= /^(?:tool-calling|act|react|few-shot)-(.+)-[\d.]+_range_/.exec(name)?.[1];
    draft.feedback ??= tauFeedback(info) || undefined;
    if (info.error) draft.stop = stopOf(textOf(info.error));
    return draft;
  },
};

function tau2Feedback(reward: JsonObject): string {
  const unmet = (checks: Field): JsonObject[] =>
    objects(checks).filter((check) => (check.met ?? check.action_match) === false);
  return [
    object(reward.db_check).db_match === false ? "The database ended wrong." : "",
    ...unmet(reward.action_checks).map(
      ({ action }) => `Expected call: ${callText(object(action).name, object(action).arguments)}`,
    ),
    ...unmet(reward.env_assertions).map((check) => `Failed check: ${textOf(object(check.env_assertion).func_name)}`),
    ...[...unmet(reward.nl_assertions), ...unmet(reward.communicate_checks)].map((check) =>
      textOf(check.justification),
    ),
  ].reduce(joined);
}

function readSimulation(simulation: JsonObject, info: JsonObject): Draft {
  const transcript = new Transcript();
  const environment = object(info.environment_info);
  const policy = simulation.policy ?? environment.policy;
  if (policy) transcript.say("system", textOf(policy));
  for (const message of objects(simulation.messages).flatMap((entry) =>
    entry.tool_messages ? objects(entry.tool_messages) : [entry],
  )) {
    // The simulated user calls tools too. The agent never sees those, and they are not its calls.
    if (
      message.requestor === "user" ||
      (message.role === "user" && !message.content && list(message.tool_calls).length)
    )
      continue;
    const step = transcript.add(message);
    if (step?.role !== "agent") continue;
    step.seconds = amount(message.generation_time_seconds);
    step.cutOff = isCutOff(object(message.raw_data).finish_reason);
  }
  const reward = object(simulation.reward_info);
  const reason = label(simulation.termination_reason);
  const outage = reason === "infrastructure_error";
  return {
    ...described(simulation, transcript.steps),
    task: label(environment.domain_name),
    model: label(object(info.agent_info).llm),
    usage: { costUsd: amount(simulation.agent_cost) },
    seconds: amount(simulation.duration),
    stop: stopOf(reason),
    score: outage ? undefined : amount(reward.reward),
    missing: outage ? reason : undefined,
    feedback: tau2Feedback(reward) || undefined,
  };
}

export const tau2: RecordFormat = {
  name: "tau2-bench",
  matches: (record) =>
    (Array.isArray(record.simulations) && isObject(record.info)) ||
    (record.termination_reason !== undefined && record.reward_info !== undefined),
  read: (record) =>
    (record.simulations ? objects(record.simulations) : [record]).map((run) =>
      readSimulation(run, object(record.simulations && record.info)),
    ),
};
