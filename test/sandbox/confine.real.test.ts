import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { confined } from "../../src/sandbox/confine.js";
import { openConfinedTab } from "../../src/sandbox/shared-browser.js";
import { scratch } from "../support/files.js";

async function plant() {
  const server = createServer((_, response) => response.end("planted")).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return {
    file: join(scratch({ "note.txt": "planted" }), "note.txt"),
    url: `http://127.0.0.1:${server.address().port}/`,
  };
}

test("a program reaches a file, a variable and a server outside the sandbox, and none inside it", async () => {
  const { file, url } = await plant();
  const probe = `Promise.allSettled([fs.promises.readFile("${file}", "utf8"), process.env.PLANTED, fetch("${url}").then((r) => r.text())])
    .then((all) => console.log(all.filter(({ value }) => value === "planted").length))`;
  const reached = async ({ command, args }) =>
    Number((await promisify(execFile)(command, args, { env: { PLANTED: "planted" } })).stdout.trim() || "none");
  expect(await reached({ command: process.execPath, args: ["-e", probe] })).toBe(3);
  expect(await reached(confined(process.execPath, ["-e", probe]))).toBe(0);
});

test("the browser that a model's tests drive reaches neither files nor servers", async () => {
  const { file, url } = await plant();
  for (const [address, error] of [
    [pathToFileURL(file).href, "ERR_FILE_NOT_FOUND"],
    [url, "ERR_CONNECTION_REFUSED"],
  ]) {
    const { page, close } = await openConfinedTab({});
    await expect(page.goto(address).finally(close)).rejects.toThrow(error);
  }
});
