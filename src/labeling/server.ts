import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { messageOf, UserError } from "../base/errors.js";
import { tryJson } from "../base/json.js";
import { escapeHtml } from "../base/render.js";

export interface LabelPage {
  /** Holds the token, without which the server answers nothing. */
  url: string;
  close(): Promise<void>;
}

export type Handlers = Record<string, (request: unknown) => unknown>;

const longestRequest = 1_000_000;

type Answer = [status: number, body: string, headers?: Record<string, string>];

/** One document with its script and style inside. Its policy lets it run those alone, and reach only this server. */
async function pageAnswer(): Promise<Answer> {
  // This path leads to the bundle from both src/ and dist/.
  const read = (name: string): Promise<string> =>
    readFile(new URL(`../../dist/labeling/page/${name}`, import.meta.url), "utf8");
  const [script, style] = await Promise.all([read("main.js"), read("style.css")]);
  const source = (code: string): string => `'sha256-${hash("sha256", code, "base64")}'`;
  const html = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Label failures · harness-lab</title><link rel="icon" href="data:,">
<style>${style}</style><body><script type="module">${script}</script>`;
  const policy = `default-src 'none'; script-src ${source(script)}; style-src ${source(style)}; connect-src 'self'; img-src data:; base-uri 'none'`;
  return [200, html, { "content-type": "text/html; charset=utf-8", "content-security-policy": policy }];
}

/** Any port will do, since a tunnel may forward another. A name that merely resolves to this machine will not. */
function isLocal({ headers: { host = "", origin } }: IncomingMessage): boolean {
  return (
    /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host) && (origin === undefined || origin === `http://${host}`)
  );
}

function inline(page: LabelPage): LabelPage {
  const link = escapeHtml(page.url);
  const frame = `<iframe src="${link}" title="Labelling page" style="width:100%;height:720px;border:1px solid #8884"></iframe>`;
  const bundle = {
    "text/plain": page.url,
    "text/html": `${frame}<a href="${link}" target="_blank">Open in its own tab</a>`,
  };
  return Object.defineProperty(page, Symbol.for("Jupyter.display"), { value: () => bundle });
}

/** Serves the page and its handlers on loopback. Port 0 takes any free one. */
export async function serve(handlers: Handlers, port: number): Promise<LabelPage> {
  const token = randomBytes(18).toString("base64url");
  const page = await pageAnswer();
  const digest = (secret: string): Buffer => hash("sha256", secret, "buffer");

  async function answer(request: IncomingMessage): Promise<Answer> {
    if (!isLocal(request)) return [403, "Other hosts and origins are refused."];
    const { pathname, searchParams } = new URL(request.url!, "http://localhost");
    if (!timingSafeEqual(digest(searchParams.get("token") ?? ""), digest(token))) {
      return [403, "The token is missing or old. Open the whole address that the server printed."];
    }
    if (request.method === "GET" && pathname === "/") return page;
    const name = pathname.replace("/api/", "");
    if (request.method !== "POST" || !Object.hasOwn(handlers, name)) return [404, "There is no such page."];
    if (!(Number(request.headers["content-length"]) <= longestRequest)) {
      return [413, `A request must state its length, which may be ${longestRequest} bytes at most.`];
    }
    return [
      200,
      JSON.stringify(await handlers[name]!(tryJson(await text(request)))),
      { "content-type": "application/json" },
    ];
  }

  const server = createServer(async (request, response) => {
    const [status, body, headers] = await answer(request).catch(
      (error): Answer => [error instanceof UserError ? 400 : 500, messageOf(error)],
    );
    const usual = {
      "content-type": "text/plain; charset=utf-8",
      "cache-control": "no-store",
      "referrer-policy": "same-origin",
      "x-content-type-options": "nosniff",
    };
    response.writeHead(status, { ...usual, ...headers }).end(body);
  });
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    throw new UserError(`Port ${port} cannot be used (${messageOf(error)}). Give another, or none.`);
  }
  return inline({
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  });
}
