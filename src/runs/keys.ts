import { hash } from "node:crypto";
import { harnessId } from "../agent/harness.js";
import type { Instance, Task } from "../agent/task.js";
import { remembered } from "../base/cache.js";
import { canonical, contentHash, type JsonObject } from "../base/json.js";
import type { ChatRequest, Model } from "../models/contract.js";
import type { Job } from "./contract.js";

function digest(text: string): string {
  return hash("sha256", text, "base64url").slice(0, 16);
}

/** Names an instance by what it holds, whatever its id or position. */
export function instanceKey({ input, data }: Instance): string {
  return contentHash([input, data]);
}

/** All that decides how a task runs, besides its instances. */
export function describeTask({ name, settings, instructions, maxSteps, maxOutputTokens }: Task): JsonObject {
  return { name, settings, instructions, maxSteps, maxOutputTokens };
}

/** What a run folder remembers of a task, so as to refuse another. */
export function taskSettings(task: Task): JsonObject {
  const instances = task.instances.map((instance) => `${instance.id} ${instance.split} ${instanceKey(instance)}`);
  return { ...describeTask(task), instances: `${instances.length} with hash ${contentHash(instances.sort())}` };
}

export interface JobKeys {
  /** The task, the model and the harness. */
  setup: string;
  /** The instance and the trial, within which equal requests share a reply. */
  scope: string;
  episode: string;
}

/** Names jobs, hashing each task, model, harness and instance only once. */
export function jobKeyer(): (job: Job) => JobKeys {
  const task = remembered((item: Task) => contentHash(describeTask(item)));
  const model = remembered((item: Model) => contentHash([item.name, item.settings]));
  const harness = remembered(harnessId);
  const instance = remembered(instanceKey);
  return (job) => {
    const setup = digest(task(job.task) + model(job.model) + harness(job.harness));
    const scope = `${instance(job.instance)} ${job.trial}`;
    return { setup, scope, episode: hash("sha256", `${setup} ${scope} ${job.instance.id}`, "hex").slice(0, 20) };
  };
}

export interface Fingerprint {
  key: string;
  /** The length of the request as JSON. */
  bytes: number;
}

function sameFields(a: object, b: object): boolean {
  const [first, second] = [a as JsonObject, b as JsonObject];
  for (const key in first) {
    if (first[key] !== second[key] && canonical(first[key]) !== canonical(second[key])) return false;
  }
  for (const key in second) if (!(key in first)) return false;
  return true;
}

/** Hashes a list that mostly grows at its end, going over only what changed since the last call. */
function hashChain(): (items: object[]) => Fingerprint {
  const links: (Fingerprint & { item: object })[] = [];
  const empty = { key: "", bytes: 0 };
  return (items) => {
    let kept = 0;
    while (kept < links.length && kept < items.length && sameFields(links[kept]!.item, items[kept]!)) kept++;
    links.length = kept;
    for (const item of items.slice(kept)) {
      const { key, bytes } = links.at(-1) ?? empty;
      const text = canonical(item);
      links.push({ item: { ...item }, key: digest(key + text), bytes: bytes + Buffer.byteLength(text) });
    }
    return links.at(-1) ?? empty;
  };
}

/** Names the requests of one conversation by the model's settings, the scope and the request, never by harness. */
export function requestKeyer(model: Model, scope: string): (request: ChatRequest) => Fingerprint {
  const context = canonical([model.settings, scope]);
  const [hashMessages, hashTools] = [hashChain(), hashChain()];
  return ({ messages, tools = [], ...options }) => {
    const [said, offered] = [hashMessages(messages), hashTools(tools)];
    return {
      key: digest(`${context}${said.key} ${offered.key}${canonical(options)}`),
      bytes: said.bytes + offered.bytes,
    };
  };
}
