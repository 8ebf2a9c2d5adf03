import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { messageOf } from "../base/errors.js";
import { packageVersion } from "../base/version.js";
import type { Compiler } from "./compiler.js";
import { Executor } from "./executor.js";
import { LiveProgress } from "./live-progress.js";
import { languageInfo, type Output } from "./outputs.js";
import type { Reply, Request, SocketsData } from "./sockets-worker.js";

/** The fields that requests of any type may have. */
interface Content {
  code: string;
  cursor_pos: number;
  silent?: boolean;
  store_history?: boolean;
  stop_on_error?: boolean;
  restart?: boolean;
}

type Publish = (type: string, content: object) => void;
type Handler = (content: Content, publish: Publish) => object | Promise<object>;

const version = packageVersion();
const kernelInfo = {
  protocol_version: "5.3",
  implementation: "harness-lab",
  implementation_version: version,
  language_info: languageInfo,
  banner: `harness-lab ${version} on Node ${process.versions.node}`,
  help_links: [],
};

// Jupyter counts positions in code points, and TypeScript in UTF-16 units.
const toUnits = (code: string, points: number): number => [...code].slice(0, points).join("").length;
const toPoints = (code: string, units: number): number => [...code.slice(0, units)].length;

/** Serves Jupyter's messaging protocol 5.3 until a client shuts the kernel down. */
export async function serve(connectionFile: string, compiler: Compiler): Promise<void> {
  const executor = new Executor(compiler);
  const { interrupts } = executor;
  const workerData: SocketsData = { connectionFile, interruptFlag: interrupts.flag };
  const sockets = new Worker(new URL("./sockets-worker.js", import.meta.url), { workerData });
  const queue: Request[] = [];
  const cancelled = new WeakSet<object>();
  let count = 0;

  const execute: Handler = async (request, publish) => {
    if (cancelled.has(request)) return { status: "aborted", execution_count: count };
    const { code, silent = false, store_history = true, stop_on_error = true } = request;
    if (store_history && !silent) count++;
    const show: Publish = silent ? () => {} : publish;
    const progress = new LiveProgress(show);
    const onOutput = ({ output_type, ...content }: Output): void => {
      if (output_type === "clear_output") progress.cleared();
      show(output_type, content);
    };
    show("execute_input", { code, execution_count: count });
    const error = await executor.execute({ code, count, onOutput, onProgress: (now) => progress.update(now) });
    progress.end(!error);
    if (!error) return { execution_count: count, payload: [], user_expressions: {} };
    // After a failure, "Run All" must not go on to the cells that were waiting.
    if (stop_on_error && !silent) for (const waiting of queue) cancelled.add(waiting.content as object);
    return { status: "error", execution_count: count, ...error };
  };

  const handlers: Record<string, Handler> = {
    execute_request: execute,
    kernel_info_request: () => kernelInfo,
    comm_info_request: () => ({ comms: {} }),
    history_request: () => ({ history: [] }),
    complete_request: async ({ code, cursor_pos }) => {
      const { start, end, candidates } = await compiler("complete", code, toUnits(code, cursor_pos));
      return {
        matches: candidates,
        cursor_start: toPoints(code, start),
        cursor_end: toPoints(code, end),
        metadata: {},
      };
    },
    inspect_request: async ({ code, cursor_pos }) => {
      const text = await compiler("inspect", code, toUnits(code, cursor_pos));
      return { found: Boolean(text), data: text ? { "text/plain": text } : {}, metadata: {} };
    },
    is_complete_request: async ({ code }) => {
      const { completed, indent } = await compiler("isComplete", code);
      return completed ? { status: "complete" } : { status: "incomplete", indent };
    },
    interrupt_request: () => {
      interrupts.interrupt();
      return {};
    },
    shutdown_request: ({ restart = false }) => {
      interrupts.interrupt();
      setImmediate(() => sockets.postMessage("close"));
      return { restart };
    },
  };

  async function answer(parent: Request): Promise<void> {
    const send = (channel: Reply["channel"], type: string, content: object): void =>
      sockets.postMessage({ channel, parent, type, content } satisfies Reply);
    const publish: Publish = (type, content) => send("iopub", type, content);
    const type = parent.header.msg_type;
    publish("status", { execution_state: "busy" });
    if (Object.hasOwn(handlers, type)) {
      const reply = await (async () => handlers[type]!(parent.content as Content, publish))().catch((error) => ({
        status: "error",
        ename: "Error",
        evalue: messageOf(error),
        traceback: [],
      }));
      send(parent.channel, type.replace(/request$/, "reply"), { status: "ok", ...reply });
    }
    publish("status", { execution_state: "idle" });
  }

  sockets.on("message", async (request: Request) => {
    if (request.channel === "control") return answer(request);
    if (queue.push(request) > 1) return;
    for (; queue[0]; queue.shift()) await answer(queue[0]);
  });
  process.on("SIGINT", () => interrupts.interrupt());
  // A kernel whose Jupyter was killed must not go on spending.
  const launcher = process.ppid;
  if (process.env.JPY_PARENT_PID) setInterval(() => process.ppid !== launcher && sockets.postMessage("close"), 1000);
  await once(sockets, "exit").finally(() => executor.close());
}
