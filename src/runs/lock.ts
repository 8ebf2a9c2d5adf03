import { once } from "node:events";
import { closeSync, constants, openSync, realpathSync } from "node:fs";
import { createServer } from "node:net";
import { UserError } from "../base/errors.js";
import { contentHash } from "../base/json.js";

/** open(2) takes an exclusive lock with this flag on macOS and the BSDs. Node has no name for it. */
const O_EXLOCK = 0x20;

async function hold(dir: string): Promise<() => void> {
  if (process.platform !== "linux" && process.platform !== "win32") {
    const descriptor = openSync(dir, O_EXLOCK | constants.O_NONBLOCK);
    return () => closeSync(descriptor);
  }
  const name = `harness-lab-${contentHash(realpathSync(dir))}`;
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(process.platform === "linux" ? `\0${name}` : `\\\\.\\pipe\\${name}`), "listening");
  return () => server.close();
}

/** Takes a lock that the operating system frees when its holder dies, and gives the function that frees it sooner. */
export async function lockFolder(dir: string): Promise<() => void> {
  try {
    return await hold(dir);
  } catch (error) {
    if (!["EADDRINUSE", "EAGAIN"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    throw new UserError(`Another run is writing to ${dir}. Wait for it, stop it, or choose another folder.`);
  }
}
