import { randomUUID } from "node:crypto";
import { remembered } from "../../base/cache.js";
import { UserError } from "../../base/errors.js";
import { currentHost, type Host } from "../../base/host.js";
import { packageVersion } from "../../base/version.js";
import { taskSettings } from "../keys.js";
import type { Crew } from "../play.js";
import {
  type Answer,
  connect,
  errorOf,
  listeners,
  loadBullMq,
  type Order,
  type Outcome,
  queueName,
  type Report,
  workersChannel,
} from "./protocol.js";
import { RemoteEpisode } from "./remote-episode.js";

const defaultConcurrency = 128;

/** Hands episodes to `harness-lab worker` processes through BullMQ. */
export async function queueCrew(url: string, host: Host): Promise<Crew> {
  const { onProgress } = currentHost(host);
  const { Queue, QueueEvents } = await loadBullMq();
  const connection = await connect(url);
  const presence = await connect(url);
  const run = `harness-lab:run:${randomUUID()}`;
  await presence.subscribe(run);
  // From a known time on, since "from now" would miss what happens while the listener connects.
  const lastEventId = `${Number((await connection.time())[0]) * 1000 - 1}-0`;
  const events = new QueueEvents(queueName, { connection, lastEventId });
  const queue = new Queue<Order>(queueName, {
    connection,
    defaultJobOptions: { attempts: 3, removeOnComplete: true, removeOnFail: true },
  });
  for (const emitter of [events, queue]) (emitter as NodeJS.EventEmitter).on("error", () => {});

  const open = new Map<string, { episode: RemoteEpisode; finish: (outcome: Outcome | Error) => void }>();
  events.on("active", ({ jobId }) => open.get(jobId)?.episode.started());
  events.on("waiting", ({ jobId }) => open.get(jobId)?.episode.ended());
  events.on("progress", ({ jobId, data }) => open.get(jobId)?.episode.heard(data as Report));
  events.on("completed", ({ jobId, returnvalue }) => open.get(jobId)?.finish(returnvalue as unknown as Outcome));
  events.on("failed", ({ jobId, failedReason }) => {
    const cause = failedReason.replace(/\.$/, "");
    open
      .get(jobId)
      ?.finish(new UserError(`An episode kept failing on the workers: ${cause}. Mend that, then run this again.`));
  });

  // Answers and jobs may be gone after a break, and the journal makes starting again free.
  let broken: UserError | undefined;
  for (const redis of [connection, presence]) {
    redis.on("close", () => {
      broken = new UserError(`Lost the queue at ${new URL(url).host}. Start it, then run this again to continue.`);
      for (const { finish } of open.values()) finish(broken);
    });
  }

  const idle = setInterval(async () => {
    if (!open.size || (await listeners(connection, workersChannel).catch(() => 1))) return;
    onProgress({ label: "Waiting for a worker. Start one with: harness-lab worker --queue URL --task TASK" });
  }, 2000).unref();

  const send = (channel: string, answer: Answer): void => {
    connection.publish(channel, JSON.stringify(answer)).catch(() => {});
  };
  const [version, describe] = [packageVersion(), remembered(taskSettings)];
  return {
    concurrency: defaultConcurrency,
    async play({ task, model: { name, settings }, instance, ...job }, keys, exchange, signal) {
      if (broken) throw broken;
      const jobId = randomUUID();
      const episode = new RemoteEpisode(exchange, send);
      const abort = (): void => open.get(jobId)?.finish(signal.reason);
      const order = {
        ...job,
        run,
        version,
        task: describe(task),
        model: { name, settings },
        instance: instance.id,
        keys,
      };
      const outcome = await new Promise<Outcome | Error>((finish) => {
        open.set(jobId, { episode, finish });
        signal.addEventListener("abort", abort);
        queue.add("episode", order, { jobId }).catch(finish);
      });
      signal.removeEventListener("abort", abort);
      open.delete(jobId);
      await episode.settled();
      signal.throwIfAborted();
      if (outcome instanceof Error) throw outcome;
      if ("fault" in outcome) throw errorOf(outcome.fault);
      return outcome.trajectory;
    },
    async close() {
      clearInterval(idle);
      await Promise.all([events.close(), queue.close()]);
      for (const redis of [connection, presence]) redis.disconnect();
    },
  };
}
