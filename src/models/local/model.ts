import { statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../../base/errors.js";
import { currentHost, withHost } from "../../base/host.js";
import { canonical } from "../../base/json.js";
import type { Model } from "../contract.js";
import type { ModelOptions } from "../options.js";
import { costOf } from "../price.js";
import type { Engine, Weights } from "./engine.js";
import { embeddedModels } from "./weights.js";

const defaultWindow = 8192;

/** Raised when prompts or decoding change, so that a journal's older replies are not reused. */
const engineVersion = 1;

/** Models that differ only in their options share their weights and evaluated prefixes. */
const engines = new Map<string, Promise<Engine>>();

function engineFor(weights: Weights, contextSize: number): Promise<Engine> {
  const key = canonical([weights, contextSize]);
  if (!engines.has(key)) {
    const loading = import("./engine.js").then(({ loadEngine }) => loadEngine(weights, contextSize));
    engines.set(key, loading);
    loading.catch(() => engines.delete(key));
  }
  return engines.get(key)!;
}

/** The weights that a name stands for, and what tells them from others of that name. */
function weightsOf(name: string): { weights: Weights; identity: string } | undefined {
  const embedded = Object.hasOwn(embeddedModels, name) ? embeddedModels[name] : undefined;
  if (embedded)
    return { weights: embedded, identity: `${embedded.repo}@${embedded.revision} ${embedded.quantization}` };
  const [, repo, revision = "main"] = name.match(/^hf:([\w.-]+\/[\w.-]+)(?:@([\w.-]+))?$/) ?? [];
  if (repo && !/gguf$/i.test(repo)) return { weights: { repo, revision, quantization: "Q8_0" }, identity: name };
  if (name.startsWith("hf:")) return { weights: { uri: name }, identity: name };
  if (!/\.gguf$/i.test(name)) return undefined;
  const stats = statSync(name, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new UserError(`There is no model file at ${name}. Check the path.`);
  return { weights: { file: resolve(name) }, identity: `${stats.size} bytes` };
}

/** A model that runs in this process, or undefined when `name` is not one. */
export function localModel(name: string, options: ModelOptions): Model | undefined {
  const found = weightsOf(name);
  if (!found) return undefined;
  const { contextWindow = defaultWindow, temperature = 0, price = { input: 0, output: 0 } } = options;
  return {
    name,
    settings: {
      name,
      weights: found.identity,
      engineVersion,
      contextWindow,
      temperature,
      ...(options.price && { price }),
    },
    contextWindow,
    price,
    concurrency: options.concurrency ?? 1,
    async chat(request, signal) {
      const host = currentHost({ signal });
      const engine = await withHost(host, () => engineFor(found.weights, Math.max(contextWindow, defaultWindow)));
      const reply = await engine(
        { ...request, temperature: request.temperature ?? temperature },
        contextWindow,
        host.signal,
      );
      return { ...reply, usage: { ...reply.usage, costUsd: costOf(reply.usage, price, reply.seconds) } };
    },
  };
}
