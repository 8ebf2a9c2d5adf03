import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Job as QueueJob } from "bullmq";
import type { Task } from "../../agent/task.js";
import { UserError } from "../../base/errors.js";
import { currentHost, type Host } from "../../base/host.js";
import { canonical } from "../../base/json.js";
import { packageVersion } from "../../base/version.js";
import type { Model } from "../../models/contract.js";
import { cleanBaseUrl } from "../../models/endpoint/access.js";
import { modelFromSettings } from "../../models/model.js";
import type { Job } from "../contract.js";
import { difference } from "../header.js";
import { taskSettings } from "../keys.js";
import { type Exchange, playEpisode } from "../play.js";
import {
  type Answer,
  connect,
  faultOf,
  listeners,
  loadBullMq,
  type Order,
  type Outcome,
  queueName,
  type Report,
  replyOf,
  resultOf,
  workersChannel,
} from "./protocol.js";

export interface WorkerOptions extends Host {
  /** A Redis or Valkey URL. */
  queue: string;
  /** The same tasks as the run's. */
  tasks: Task[];
  /** Models to use where their settings are the run's. Any other is built from the run's settings. */
  models?: Model[];
  /** The variable that holds the key of `baseUrl`. No other endpoint gets it. */
  apiKeyEnv?: string;
  baseUrl?: string;
  /** Episodes at once. The default is 8. */
  concurrency?: number;
}

/** Gives a function that turns an order into a job, and throws when this worker is not fit for it. */
function jobBuilder({ tasks, models = [], apiKeyEnv, baseUrl }: WorkerOptions): (order: Order) => Job {
  if (apiKeyEnv && !baseUrl) throw new UserError("A key goes only to its own endpoint. Name that with --base-url.");
  const keyed = baseUrl && cleanBaseUrl(baseUrl);
  const version = packageVersion();
  const known = new Map(models.map((model) => [canonical(model.settings), model]));
  const own = tasks.map((task) => ({
    task,
    settings: taskSettings(task),
    instances: new Map(task.instances.map((instance) => [instance.id, instance])),
  }));
  return ({ model: { name, settings }, harness, trial, split, ...order }) => {
    const nearest = own.find(({ task }) => task.name === order.task.name) ?? own[0];
    const change =
      difference(order.version, version, ["the version"]) ?? difference(order.task, nearest?.settings, ["task"]);
    if (change) throw new UserError(`This worker differs from the run: ${change}. Give it the run's task and version.`);
    const key = canonical(settings);
    if (!known.has(key)) known.set(key, modelFromSettings(settings, settings.baseUrl === keyed ? { apiKeyEnv } : {}));
    const instance = nearest!.instances.get(order.instance)!;
    return { task: nearest!.task, instance, model: { ...known.get(key)!, name }, harness, trial, split };
  };
}

/** Plays episodes from the queue until its signal aborts. It throws when its task or version is not the run's. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { signal, onProgress } = currentHost(options);
  const jobFor = jobBuilder(options);
  const { UnrecoverableError, WaitingError, Worker } = await loadBullMq();
  const connection = await connect(options.queue);
  const inbox = await connect(options.queue);
  const answerTo = `harness-lab:worker:${randomUUID()}`;
  const awaited = new Map<string, (answer: Answer) => void>();
  const attempts = new Set<AbortController>();
  const refused = new AbortController();
  let played = 0;

  inbox.on("message", (_channel, text) => {
    const answer: Answer = JSON.parse(text);
    awaited.get(answer.call)?.(answer);
  });
  // An answer may have been missed, so BullMQ is left to try these episodes again.
  inbox.on("close", () => {
    for (const attempt of attempts) attempt.abort(new Error("A worker lost its connection."));
  });
  await inbox.subscribe(answerTo, workersChannel);

  function exchangeFor(queued: QueueJob<Order>, stop: AbortSignal): Exchange {
    const tell = (report: Report): Promise<void> => queued.updateProgress(report);
    return async (key, quote, makeCall) => {
      stop.throwIfAborted();
      const about = { call: randomUUID(), attempt: queued.attemptsStarted };
      let abort = (): void => {};
      const answer = await new Promise<Answer>((resolve, reject) => {
        abort = () => reject(stop.reason);
        stop.addEventListener("abort", abort);
        awaited.set(about.call, resolve);
        tell({ ...about, key, quote, answerTo }).catch(reject);
      }).finally(() => {
        stop.removeEventListener("abort", abort);
        awaited.delete(about.call);
      });
      if (!("goAhead" in answer)) return replyOf(answer);
      const result = await resultOf(makeCall());
      // A call that was cut off may have been paid for, so the run is left to count it as lost.
      if ("fault" in result) stop.throwIfAborted();
      await tell({ ...about, ...result });
      return replyOf(result);
    };
  }

  async function play(queued: QueueJob<Order>, token?: string): Promise<Outcome> {
    const order = queued.data;
    const gone = new UnrecoverableError("Its run has stopped.");
    if (!(await listeners(connection, order.run))) throw gone;
    let job: Job;
    try {
      job = jobFor(order);
    } catch (error) {
      refused.abort(error);
      await queued.moveToWait(token);
      throw new WaitingError();
    }
    const attempt = new AbortController();
    attempts.add(attempt);
    const watch = setInterval(async () => {
      if (!(await listeners(connection, order.run).catch(() => 1))) attempt.abort(gone);
    }, 2000);
    try {
      const trajectory = await playEpisode(job, order.keys, exchangeFor(queued, attempt.signal), attempt.signal);
      onProgress({ label: `${++played} episodes played` });
      return { trajectory };
    } catch (error) {
      if (error instanceof UserError) return { fault: faultOf(error) };
      throw error;
    } finally {
      clearInterval(watch);
      attempts.delete(attempt);
    }
  }

  const concurrency = options.concurrency ?? 8;
  const stalls = { lockDuration: 10_000, stalledInterval: 3000, maxStalledCount: 3 };
  const worker = new Worker<Order, Outcome>(queueName, play, { connection, concurrency, ...stalls });
  worker.on("error", (error) => onProgress({ label: `Waiting for the queue: ${error.message}` }));
  const stop = AbortSignal.any([signal, refused.signal]);
  if (!stop.aborted) await once(stop, "abort");
  // Episodes under way finish first, unless the server is out of reach.
  await worker.close(connection.status !== "ready");
  for (const redis of [connection, inbox]) redis.disconnect();
  refused.signal.throwIfAborted();
}
