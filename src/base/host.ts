import { AsyncLocalStorage } from "node:async_hooks";

export interface Progress {
  /** What is happening, in a few words. */
  label: string;
  /** From 0 to 1, where known. */
  fraction?: number;
}

/** The notebook cell or command that work runs in. Long work obeys its signal and reports to its one live display. */
export interface Host {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

const hosts = new AsyncLocalStorage<Host>();

export function withHost<Result>(host: Host, work: () => Result): Result {
  return hosts.run(host, work);
}

/** The surrounding host, joined with a caller's own signal and listener. */
export function currentHost(own: Host = {}): Required<Host> {
  const outer = hosts.getStore() ?? {};
  return {
    signal: AbortSignal.any([own.signal, outer.signal].filter((signal) => signal !== undefined)),
    onProgress: own.onProgress ?? outer.onProgress ?? (() => {}),
  };
}

export function progressText({ label, fraction }: Progress): string {
  if (fraction === undefined) return label;
  const share = Math.min(1, Math.max(0, fraction));
  return `${"█".repeat(Math.round(share * 20)).padEnd(20, "░")} ${Math.round(share * 100)}% ${label}`;
}
