// Jupyter's wire protocol, on a thread of its own: output, heartbeats and interrupts flow while a cell is busy.
import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { loadOptional } from "../base/errors.js";
import { tryJson } from "../base/json.js";

export interface Request {
  channel: "shell" | "control";
  /** The sender's routing frames, in base64. */
  route: string[];
  header: { msg_type: string };
  content: unknown;
}

export interface Reply {
  channel: Request["channel"] | "iopub";
  parent: Request;
  type: string;
  content: object;
}

export interface SocketsData {
  connectionFile: string;
  interruptFlag: Int32Array;
}

/** The file that Jupyter writes for a kernel. */
type Connection = Record<"transport" | "ip" | "key" | "signature_scheme", string> & Record<`${string}_port`, number>;

const { connectionFile, interruptFlag } = workerData as SocketsData;
const connection: Connection = JSON.parse(readFileSync(connectionFile, "utf8"));

const zmq = await loadOptional(() => import("zeromq"), "The Jupyter kernel", "zeromq");
// Without a high-water mark nothing is dropped, however far a client falls behind.
const options = { sendHighWaterMark: 0, linger: 1000 };
const sockets = {
  iopub: new zmq.Publisher(options),
  shell: new zmq.Router(options),
  control: new zmq.Router(options),
  stdin: new zmq.Router(options),
  hb: new zmq.Reply(options),
};
const delimiter = "<IDS|MSG>";
const session = randomUUID();

function sign(parts: (string | Buffer)[]): Buffer {
  if (!connection.key) return Buffer.alloc(0);
  const hmac = createHmac(connection.signature_scheme.replace("hmac-", ""), connection.key);
  for (const part of parts) hmac.update(part);
  return Buffer.from(hmac.digest("hex"));
}

let sent = Promise.resolve();

/** A socket takes one send at a time. */
function send({ channel, parent, type, content }: Reply): void {
  const date = new Date().toISOString();
  const header = { msg_id: randomUUID(), session, username: "kernel", date, msg_type: type, version: "5.3" };
  const parts = [header, parent.header, {}, content].map((part) => JSON.stringify(part));
  const route = channel === "iopub" ? [type] : parent.route.map((frame) => Buffer.from(frame, "base64"));
  sent = sent.then(() => sockets[channel].send([...route, delimiter, sign(parts), ...parts]));
}

/** Text gathers for a moment, since JupyterLab drops output that comes as over 1,000 messages a second. */
let gathered: Reply[] = [];

function sendGathered(): void {
  for (const reply of gathered) send(reply);
  gathered = [];
}

function gather(reply: Reply): void {
  const stream = ({ content }: Reply): { name: string; text: string } => content as { name: string; text: string };
  if (!gathered.length) setTimeout(sendGathered, 50);
  const same = gathered.find((other) => stream(other).name === stream(reply).name);
  if (same) stream(same).text += stream(reply).text;
  else gathered.push(reply);
}

let stuck: NodeJS.Timeout | undefined;

function interrupt(): void {
  interruptFlag[0] = 1;
  // A thread that has not answered by then is stuck outside the cell's own loops, where only a signal reaches it.
  if (process.platform !== "win32") stuck ??= setTimeout(() => process.kill(process.pid, "SIGINT"), 1000);
}

async function listen(channel: Request["channel"]): Promise<void> {
  for await (const frames of sockets[channel]) {
    const at = frames.findIndex((frame) => frame.toString() === delimiter);
    const [signature, ...parts] = frames.slice(at + 1, at + 6);
    const expected = sign(parts);
    if (at < 0 || signature?.length !== expected.length || !timingSafeEqual(signature, expected)) continue;
    const [header, , , content] = parts.map((part) => tryJson(part.toString()));
    const route = frames.slice(0, at).map((frame) => frame.toString("base64"));
    const request = { channel, route, header, content } as Request;
    if (typeof request.header?.msg_type !== "string") continue;
    if (["interrupt_request", "shutdown_request"].includes(request.header.msg_type)) interrupt();
    parentPort!.postMessage(request);
  }
}

parentPort!.on("message", async (message: Reply | "close") => {
  if (message !== "close" && message.type === "stream") return gather(message);
  sendGathered();
  if (message === "close") {
    await sent;
    for (const socket of Object.values(sockets)) socket.close();
    return parentPort!.close();
  }
  if (message.channel === "control") {
    clearTimeout(stuck);
    stuck = undefined;
  }
  send(message);
});

for (const [name, socket] of Object.entries(sockets)) {
  const { transport, ip } = connection;
  await socket.bind(`${transport}://${ip}${transport === "tcp" ? ":" : "-"}${connection[`${name}_port`]}`);
}

async function echoHeartbeats(): Promise<void> {
  for await (const frames of sockets.hb) await sockets.hb.send(frames);
}

await Promise.all([listen("shell"), listen("control"), echoHeartbeats()]);
