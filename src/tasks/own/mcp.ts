import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { CallToolResult, Tool as Listed } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Tool } from "../../agent/task.js";
import { loadOptional, messageOf, parseWith, UserError } from "../../base/errors.js";
import { readEditedFile } from "../../base/files.js";
import { isObject, type JsonObject } from "../../base/json.js";
import { clip } from "../../base/render.js";
import { Outage } from "../../models/contract.js";

/** In any text, `{dir}` is the episode's own folder, and `${NAME}` an environment variable. */
export type McpServer =
  | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; headers?: Record<string, string> };

export type McpServers = Record<string, McpServer>;

export interface Connection {
  tools: Tool[];
  close(): Promise<void>;
}

const texts = z.record(z.string(), z.string()).optional();
const serverSchema = z.union(
  [
    z.object({ command: z.string(), args: z.array(z.string()).optional(), env: texts, cwd: z.string().optional() }),
    z.object({ url: z.string(), headers: texts }),
  ],
  "give a command with its args, or a url",
);
const mostPages = 1000;

/** The servers of an `mcpServers` object, or of a JSON file that holds one. */
export function readServers(given: McpServers | string): McpServers {
  let config: unknown = given;
  try {
    if (typeof given === "string") config = JSON.parse(readEditedFile(given));
  } catch (error) {
    // The parser's message would quote the file, which may hold a secret.
    if (error instanceof SyntaxError) throw new UserError(`The MCP config ${given} is not JSON. Mend it.`);
    throw new UserError(`The MCP config ${given} cannot be read. Check the path.`);
  }
  const servers = isObject(config) ? (config.mcpServers ?? config.servers ?? config) : config;
  const enabled = isObject(servers)
    ? Object.fromEntries(Object.entries(servers).filter(([, server]) => !(isObject(server) && server.disabled)))
    : servers;
  return parseWith(z.record(z.string(), serverSchema), enabled, typeof given === "string" ? given : "mcpServers");
}

function filledIn(server: McpServer, dir: () => string): McpServer {
  const fill = (_: string, name?: string, fallback?: string): string => {
    const value = name && name !== "dir" ? (process.env[name] ?? fallback) : dir();
    if (value === undefined) throw new UserError(`An MCP server needs the variable ${name}. Set it.`);
    return value;
  };
  return JSON.parse(JSON.stringify(server), (_, value) =>
    typeof value === "string" ? value.replace(/\$\{(\w+)(?::-([^}]*))?\}|\{dir\}/g, fill) : value,
  );
}

function resultText({ content = [], structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return part.uri;
    return part.type === "resource" && "text" in part.resource ? part.resource.text : `[${part.type}]`;
  });
  return parts.length || !structuredContent ? parts.join("\n") : JSON.stringify(structuredContent);
}

async function listTools(client: Client): Promise<Listed[]> {
  const tools: Listed[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < mostPages; page++) {
    const listed = await client.listTools(cursor ? { cursor } : undefined);
    tools.push(...listed.tools);
    cursor = listed.nextCursor;
    if (!cursor) return tools;
  }
  throw new Error(`its list of tools has over ${mostPages} pages`);
}

function loadSdk() {
  const parts = () =>
    Promise.all([
      import("@modelcontextprotocol/sdk/client/index.js"),
      import("@modelcontextprotocol/sdk/client/stdio.js"),
      import("@modelcontextprotocol/sdk/client/streamableHttp.js"),
      import("@modelcontextprotocol/sdk/types.js"),
    ]);
  return loadOptional(parts, "A task with MCP servers", "@modelcontextprotocol/sdk");
}

/** Servers that have started once. When one of these fails to, it is an outage and not a wrong config. */
const proven = new WeakSet<McpServer>();

/** Starts a new process or opens a new session, so that no episode sees another's state. */
export async function connectServer(name: string, config: McpServer, dir: () => string): Promise<Connection> {
  const [{ Client }, { StdioClientTransport }, { StreamableHTTPClientTransport }, { McpError, ErrorCode }] =
    await loadSdk();
  const server = filledIn(config, dir);
  if ("url" in server && !URL.canParse(server.url))
    throw new UserError(`The MCP server ${name} has a url that is not valid. Correct it.`);
  // A process gets only `env` and the SDK's few safe variables, and so none of the models' keys.
  const transport =
    "url" in server
      ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } })
      : new StdioClientTransport({ ...server, stderr: "pipe" });
  let log = "";
  if ("stderr" in transport) {
    transport.stderr?.on("data", (chunk) => {
      log = (log + chunk).slice(-2000);
    });
  }
  const client = new Client({ name: "harness-lab", version: "1" });
  async function close(): Promise<void> {
    if ("terminateSession" in transport) await transport.terminateSession().catch(() => {});
    await client.close();
  }
  const toolOf = ({ name: toolName, description = "", inputSchema: { $schema, ...parameters } }: Listed): Tool => ({
    name: toolName,
    description,
    parameters: parameters as JsonObject,
    async run(args, signal) {
      const options = { signal: signal && AbortSignal.any([signal]) };
      const result = await client.callTool({ name: toolName, arguments: args }, undefined, options).catch((error) => {
        const answered = error instanceof McpError && error.code !== ErrorCode.ConnectionClosed;
        throw answered ? error : new Outage(`The MCP server ${name} stopped answering: ${messageOf(error)}`);
      });
      const text = resultText(result as CallToolResult);
      if (result.isError) throw new Error(text);
      return text;
    },
  });
  try {
    await client.connect(transport);
    const tools = (await listTools(client)).map(toolOf);
    proven.add(config);
    return { tools, close };
  } catch (error) {
    await close();
    const said = log.match(/^.*error.*$/im)?.[0] ?? log.trim().split("\n").at(-1);
    const what = `The MCP server ${name} did not start (${clip(said || messageOf(error), 300)}).`;
    throw proven.has(config) ? new Outage(what) : new UserError(`${what} Check its command or url.`);
  }
}
