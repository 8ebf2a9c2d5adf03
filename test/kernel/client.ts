import { spawn } from "node:child_process";
import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Dealer, Subscriber } from "zeromq";

export interface Content {
  status?: string;
  execution_state?: string;
  text?: string;
  data?: Record<string, string>;
  ename?: string;
  traceback?: string[];
  matches?: string[];
  cursor_start?: number;
  transient?: { display_id: string };
}

export interface Message {
  type: string;
  content: Content;
}

export const ourKernel = [join(import.meta.dirname, "../../dist/kernel/start.js")];

async function freePorts(names: string[]) {
  const servers = names.map(() => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server, at) => [`${names[at]}_port`, (server.address() as AddressInfo).port]);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return Object.fromEntries(ports) as Record<string, number>;
}

/** Starts a kernel as Jupyter would and talks to it, with no Python. `script` is followed by the connection file. */
export async function startKernel(script: string[], cwd: string, env: Record<string, string> = {}) {
  const key = randomUUID();
  const ports = await freePorts(["shell", "control", "iopub", "stdin", "hb"]);
  const file = join(cwd, "connection.json");
  const settings = { transport: "tcp", ip: "127.0.0.1", key, signature_scheme: "hmac-sha256" };
  writeFileSync(file, JSON.stringify({ ...settings, ...ports }));
  const child = spawn(process.execPath, [...script, file], { cwd, env: { ...process.env, ...env }, stdio: "inherit" });
  const exited = once(child, "exit");

  const options = { reconnectInterval: 10, linger: 0 };
  const sockets = { shell: new Dealer(options), control: new Dealer(options), iopub: new Subscriber(options) };
  const listeners = new Map<string, (channel: string, message: Message) => void>();
  const connected = Object.values(sockets).map(({ events }) => new Promise((done) => events.on("connect", done)));
  sockets.iopub.subscribe();
  for (const [channel, socket] of Object.entries(sockets)) {
    socket.connect(`tcp://127.0.0.1:${ports[`${channel}_port`]}`);
    void (async () => {
      for await (const frames of socket) {
        const [header, parent, , content] = frames.slice(-4).map((frame) => JSON.parse(frame.toString()));
        listeners.get(parent.msg_id)?.(channel, { type: header.msg_type, content });
      }
    })();
  }

  let sent = Promise.resolve();
  /** Resolves once the reply has come and the kernel is idle. `outputs` fills as they arrive. */
  function request(type: string, content: object = {}, signingKey: string = key) {
    const header = { msg_id: randomUUID(), session: "test", username: "test", msg_type: type, version: "5.3" };
    const parts = [header, {}, {}, content].map((part) => JSON.stringify(part));
    const signature = createHmac("sha256", signingKey).update(parts.join("")).digest("hex");
    const socket = /^(interrupt|shutdown)/.test(type) ? sockets.control : sockets.shell;
    sent = sent.then(() => socket.send(["<IDS|MSG>", signature, ...parts]));
    const outputs: Message[] = [];
    const done = new Promise<{ reply: Content; outputs: Message[] }>((resolve) => {
      let reply: Content | undefined;
      let idle = false;
      listeners.set(header.msg_id, (channel, message) => {
        if (channel !== "iopub") reply = message.content;
        else if (message.type === "status") idle = message.content.execution_state === "idle";
        else if (message.type !== "execute_input") outputs.push(message);
        if (reply && idle) resolve({ reply, outputs });
      });
    });
    return Object.assign(done, { outputs });
  }

  // Stock tslab fails on a request that comes while it is still binding its sockets.
  await Promise.race([Promise.all(connected), exited]);
  // What is published before the subscription arrives is lost, so clients ask until they hear.
  while (!(await Promise.race([request("kernel_info_request"), setTimeout(50)]))) {
    if (child.exitCode !== null) throw new Error("The kernel did not start.");
  }
  return {
    child,
    exited,
    request,
    execute: (code: string) => request("execute_request", { code }),
    async stop() {
      for (const socket of Object.values(sockets)) socket.close();
      child.kill("SIGKILL");
      await exited;
    },
  };
}

export type Kernel = Awaited<ReturnType<typeof startKernel>>;

/** All that the outputs say in plain text. */
export function textOf(outputs: Message[]) {
  return outputs
    .map(({ content }) => content.text ?? content.data?.["text/plain"] ?? content.traceback?.join("\n"))
    .join("");
}
