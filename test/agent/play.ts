import { runEpisode } from "../../src/agent/episode.js";
import { callsOf } from "../../src/trajectory/record.js";
import { scriptedModel } from "../support/scripted-model.js";
import { shopTask } from "../support/shop-task.js";

export const task = shopTask(3);
export const instance = task.instances[0];

export async function play(components, script, overrides = {}) {
  const model = scriptedModel(script);
  const trajectory = await runEpisode({
    task: { ...task, ...overrides },
    instance,
    harness: { components },
    model,
    trial: 1,
  });
  return { trajectory, requests: model.requests, calls: callsOf(trajectory) };
}

export const toolNames = (request) => request.tools.map(({ name }) => name);
export const lastContent = (request) => request.messages.at(-1).content;
