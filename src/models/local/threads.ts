import { availableParallelism, cpus } from "node:os";
import { UserError } from "../../base/errors.js";

const windowMs = 500;
/** A core still counts as free when other programs take this share of it. */
const tolerance = 0.3;

export function mostThreads(): number {
  const wanted = process.env.HARNESS_LAB_THREADS;
  if (wanted && !/^[1-9]\d*$/.test(wanted)) {
    throw new UserError("Set HARNESS_LAB_THREADS to a whole number, 1 or more.");
  }
  return Math.min(Number(wanted || Infinity), availableParallelism());
}

/** The milliseconds of processor time, so far, that this process used or that nobody did. */
function sample(): { at: number; available: number } {
  const { user, system } = process.cpuUsage();
  const idle = cpus().reduce((total, { times }) => total + times.idle, 0);
  return { at: performance.now(), available: (user + system) / 1000 + idle };
}

/**
 * Counts the cores that other programs have lately left alone. llama.cpp's threads spin while they wait for each other,
 * so one thread too many is ten times slower than one too few. The count changes no reply.
 */
export function freeCores(most: number): () => number {
  let last = sample();
  let free = most;
  return () => {
    if (performance.now() - last.at < windowMs) return free;
    const now = sample();
    const cores = (now.available - last.available) / (now.at - last.at);
    last = now;
    free = Math.max(1, Math.min(most, Math.floor(cores + tolerance)));
    return free;
  };
}
