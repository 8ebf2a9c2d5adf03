// An MCP server with a counter, and one tool on each page of its list. Run as a program, it speaks over stdio.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

export function counterServer() {
  let count = 0;
  const tools = {
    count: () => ++count,
    refuse: () => "Not today.",
    process: () => JSON.stringify({ pid: process.pid, env: process.env }),
  };
  const names = Object.keys(tools);
  const server = new Server({ name: "counter", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const page = Number(params?.cursor ?? 0);
    const nextCursor = page + 1 < names.length ? String(page + 1) : undefined;
    return { tools: [{ name: names[page], inputSchema: { type: "object" } }], nextCursor };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params: { name } }) => ({
    content: [{ type: "text", text: String(tools[name]()) }],
    isError: name === "refuse",
  }));
  return server;
}

if (process.argv[1] === import.meta.filename) await counterServer().connect(new StdioServerTransport());
