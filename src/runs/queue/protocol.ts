import type { Redis } from "ioredis";
import type { Harness } from "../../agent/harness.js";
import { loadOptional, messageOf, UserError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { type Model, Outage, type Reply } from "../../models/contract.js";
import type { SplitName, Trajectory } from "../../trajectory/record.js";
import type { Quote } from "../budget.js";
import { BudgetSpent } from "../contract.js";
import type { JobKeys } from "../keys.js";

// A worker calls models with its own keys, but asks the run first, since only the run holds the journal and the budget.
// Its words travel as job progress, and so in one order with BullMQ's word that a job stalled. Answers are published.

export const queueName = "harness-lab";
/** Every worker listens here, so that a run can count them. */
export const workersChannel = "harness-lab:workers";

export interface Order {
  /** The channel that the run listens on for as long as it lives. */
  run: string;
  version: string;
  task: JsonObject;
  model: Pick<Model, "name" | "settings">;
  harness: Harness;
  instance: string;
  trial: number;
  split?: SplitName;
  keys: JobKeys;
}

export interface Fault {
  name: string;
  message: string;
}

export type Outcome = { trajectory: Trajectory } | { fault: Fault };

export type Result = { reply: Reply } | { fault: Fault };

/** From a worker: it needs a reply, or it has made the call that it was told to. */
export type Report = { call: string; attempt: number } & ({ key: string; quote: Quote; answerTo: string } | Result);

/** To a worker. */
export type Answer = { call: string } & (Result | { goAhead: true });

export function faultOf(error: unknown): Fault {
  return { name: error instanceof Error ? error.name : "Error", message: messageOf(error) };
}

export function errorOf({ name, message }: Fault): Error {
  const kinds: Record<string, new (message: string) => Error> = { Outage, BudgetSpent, UserError };
  return new (kinds[name] ?? Error)(message);
}

export function resultOf(reply: Promise<Reply>): Promise<Result> {
  return reply.then(
    (made) => ({ reply: made }),
    (error) => ({ fault: faultOf(error) }),
  );
}

export function replyOf(result: Result): Reply {
  if ("fault" in result) throw errorOf(result.fault);
  return result.reply;
}

export function loadBullMq(): Promise<typeof import("bullmq")> {
  return loadOptional(() => import("bullmq"), "A queue", "bullmq ioredis");
}

/** Messages name the host alone, since the URL may hold a password. */
export async function connect(url: string): Promise<Redis> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
    throw new UserError("The queue is not a Redis or Valkey URL. Give one such as redis://localhost:6379.");
  }
  const { Redis } = await loadOptional(() => import("ioredis"), "A queue", "bullmq ioredis");
  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null });
  let cause: unknown;
  redis.on("error", (error) => {
    cause = error;
  });
  try {
    await redis.connect();
    return redis;
  } catch (error) {
    redis.disconnect();
    const why = messageOf(cause ?? error) || "no answer";
    throw new UserError(
      `Cannot use the queue at ${new URL(url).host} (${why}). Start Redis or Valkey, or mend the URL.`,
    );
  }
}

export async function listeners(redis: Redis, channel: string): Promise<number> {
  const [, count] = await redis.pubsub("NUMSUB", channel);
  return Number(count);
}
