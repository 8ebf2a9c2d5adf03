import { createContext, Script } from "node:vm";
import type { QuickJSContext, QuickJSHandle, QuickJSWASMModule } from "quickjs-emscripten";
import { messageOf } from "../base/errors.js";
import { isObject, type Json, type JsonObject } from "../base/json.js";
import { checkNesting, limits } from "../base/limits.js";
import { clip } from "../base/render.js";

const codeLimits = { milliseconds: 1000, memoryBytes: 128 * 2 ** 20, stackBytes: 256 * 1024, toolCalls: 1000 };

/** The code threw or broke a limit. `fromTool` says that it only passed on a tool's own error. */
export class CodeFailure extends Error {
  constructor(
    message: string,
    readonly fromTool = false,
  ) {
    super(message);
  }
}

export interface Program {
  code: string;
  /** The function to call. If the code does not define it, the result is undefined. */
  entry: string;
  args: Json[];
  toolNames: string[];
  /** The code's only way out. What this throws passes through the sandbox untouched. */
  callTool(name: string, args: JsonObject): Promise<{ value: Json } | { error: string }>;
}

/**
 * The guest's half of the bridge. Only JSON text crosses, and the host drives: `step` takes a message in, and `poll`
 * says whether the code has ended or which tool call it waits for.
 */
const bridge = `(() => {
  const { parse, stringify } = JSON;
  const waiting = [];
  let ended = { error: "It waits for a promise that never settles." };
  globalThis.console = { log() {}, warn() {}, error() {} };
  const call = (name) => (args = {}) => new Promise((resolve, reject) => waiting.push({ name, args, resolve, reject }));
  const step = (text) => {
    const message = parse(text);
    if (!message.entry) {
      const { resolve, reject } = waiting.shift();
      if ("error" in message) reject(Object.assign(new Error(message.error), { fromTool: true }));
      else resolve(message.value);
      return;
    }
    globalThis.tools = Object.fromEntries(message.toolNames.map((name) => [name, call(name)]));
    const start = async () => {
      const entry = (0, eval)(message.code + "\\n;typeof " + message.entry + " === 'function' && " + message.entry);
      return entry ? entry(...message.args) : undefined;
    };
    start().then(
      (value) => { ended = { value }; },
      (error) => { ended = error?.fromTool ? { error: error.message, fromTool: true } : { error: String(error) }; },
    );
  };
  const poll = () => stringify(waiting.length ? { name: waiting[0].name, args: waiting[0].args } : ended);
  return { step, poll };
})()`;

/** Each run has an engine to itself, so that one that fills its memory starves no other. */
const idleEngines: QuickJSWASMModule[] = [];
const mostIdle = 4;

async function newEngine(): Promise<QuickJSWASMModule> {
  const { newQuickJSWASMModule, newVariant, RELEASE_SYNC } = await import("quickjs-emscripten");
  // QuickJS's own memory limit does not cover buffers, but the maximum of its WebAssembly memory does.
  const wasmMemory = new WebAssembly.Memory({ initial: 256, maximum: codeLimits.memoryBytes / 65536 });
  return newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmMemory }));
}

/** Sends one message, runs the code until it ends or waits, and gives what it says then. */
function exchange(context: QuickJSContext, guest: QuickJSHandle, message: object): JsonObject {
  context
    .newString(JSON.stringify(message))
    .consume((text) => context.callMethod(guest, "step", [text]).unwrap().dispose());
  context.runtime.executePendingJobs().unwrap();
  const said = context
    .callMethod(guest, "poll")
    .unwrap()
    .consume((text) => context.getString(text));
  if (said.length > limits.toolResultCharacters) throw new Error("Its result is too large.");
  const parsed = JSON.parse(said);
  checkNesting(parsed, "Its result");
  return parsed;
}

/** Milliseconds of work. Wall time alone would count a busy machine, and processor time alone other threads. */
function stopwatch(): () => number {
  const [wall, processor] = [performance.now(), process.cpuUsage()];
  return () => Math.min(performance.now() - wall, process.cpuUsage(processor).user / 1000);
}

let watchdog: { script: Script; scope: { work?: () => JsonObject } } | undefined;

/** QuickJS looks at the clock only between instructions, and a built-in can take long. Node can stop it anywhere. */
function withHardStop(work: () => JsonObject): JsonObject {
  watchdog ??= { script: new Script("work()"), scope: createContext({}) };
  watchdog.scope.work = work;
  return watchdog.script.runInContext(watchdog.scope, { timeout: 3 * codeLimits.milliseconds });
}

/** Runs untrusted JavaScript in QuickJS, with no files, network or environment. Time in tools is not counted. */
export async function runCode({ callTool, ...program }: Program): Promise<Json | undefined> {
  const engine = idleEngines.pop() ?? (await newEngine());
  const context = engine.newContext();
  context.runtime.setMaxStackSize(codeLimits.stackBytes);
  const guest = context.evalCode(bridge).unwrap();

  let left = codeLimits.milliseconds;
  function send(message: object): JsonObject {
    const used = stopwatch();
    context.runtime.setInterruptHandler(() => used() > left);
    try {
      const said = withHardStop(() => exchange(context, guest, message));
      if (used() <= left) return said;
    } catch (error) {
      if (used() <= left) throw new CodeFailure(clip(messageOf(error), 500));
    } finally {
      left -= used();
    }
    throw new CodeFailure(`It ran for over ${codeLimits.milliseconds} ms.`);
  }

  let said = send(program);
  for (let calls = 1; typeof said.name === "string"; calls++) {
    if (calls > codeLimits.toolCalls) throw new CodeFailure(`It made over ${codeLimits.toolCalls} tool calls.`);
    said = send(
      isObject(said.args) ? await callTool(said.name, said.args) : { error: "Give a tool one object of arguments." },
    );
  }
  // An engine that saw a failure may be corrupt or full, so it is left to the garbage collector.
  if (said.error !== undefined) throw new CodeFailure(clip(String(said.error), 500), said.fromTool === true);
  guest.dispose();
  context.dispose();
  if (idleEngines.length < mostIdle) idleEngines.push(engine);
  return said.value;
}

/** Which of `names` the code defines as functions. Throws `CodeFailure` if it does not load. */
export async function definedFunctions(code: string, names: string[]): Promise<string[]> {
  const probe = `function probe() { return [${names.map((name) => `typeof ${name} === "function" && "${name}"`)}]; }`;
  const callTool = async (): Promise<{ error: string }> => ({ error: "No tools are given." });
  const found = await runCode({ code: `${code}\n;${probe}`, entry: "probe", args: [], toolNames: [], callTool });
  return names.filter((name) => Array.isArray(found) && found.includes(name));
}
