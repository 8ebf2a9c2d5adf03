import type { CallTool, Environment, EpisodeContext, Task, Tool } from "../../agent/task.js";
import { UserError } from "../../base/errors.js";
import { contentHash, type JsonObject } from "../../base/json.js";
import { firstRepeat } from "../../base/lists.js";
import { EpisodeFolder } from "./folder.js";
import { type Grader, gradingFor } from "./grading.js";
import { instancesOf, type Row } from "./instances.js";
import { connectServer, type McpServers, readServers } from "./mcp.js";
import { defineTool, type ToolDefinition } from "./tool.js";

/** What one episode's tools and grader work on. */
export interface Scene<Given extends Row = Row, State = unknown> extends EpisodeContext {
  /** This episode's own copy of its row. */
  instance: Given;
  /** What `setup` returned. */
  state: State;
  /** An empty folder of the episode's own, which is removed afterwards. The agent knows it as /workspace. */
  dir: string;
}

type Tools = readonly (Tool | ToolDefinition<JsonObject>)[];

export interface TaskDefinition<Given extends Row = Row, State = undefined> {
  name?: string;
  /** The generic harness's system prompt. */
  instructions?: string;
  instances: readonly Given[];
  /** Files to put in the episode's folder, by relative path. */
  files?(instance: Given): Record<string, string>;
  /** Makes the episode's fresh state. */
  setup?(scene: Omit<Scene<Given>, "state">): State | Promise<State>;
  tools?: Tools | ((scene: Scene<Given, State>) => Tools | Promise<Tools>);
  /** Servers whose tools are added, or the path of a JSON file that lists them. */
  mcpServers?: McpServers | string;
  /** The default compares the agent's last message with `expected`. */
  grade?: Grader<Given, State>;
  close?(scene: Scene<Given, State>): unknown;
  /** A reference solver. For a task without tools, the default gives `expected`. */
  solve?(instance: Given, call: CallTool): string | Promise<string>;
  maxSteps?: number;
  maxOutputTokens?: number;
  /** Change it when code that the task calls changes, so that a run folder refuses to mix the two. */
  version?: string | number;
}

/** The expected answer as an agent would say it. GSM8K's worked solutions lose their calculator notes. */
function expectedReply({ expected }: Row): string {
  const [first] = [expected].flat();
  return typeof first === "string" ? first.replace(/<<[^<>]*=[^<>]*>>/g, "") : JSON.stringify(first);
}

async function runAll(steps: (() => unknown)[]): Promise<void> {
  try {
    await steps.pop()?.();
  } finally {
    if (steps.length) await runAll(steps);
  }
}

/** A task from its instances, tools and grader. */
export function defineTask<Given extends Row, State = undefined>(
  definition: TaskDefinition<Given, State>,
): Task<Given> {
  const {
    name = "task",
    instances: rows,
    files,
    setup,
    tools = [],
    close,
    maxSteps,
    maxOutputTokens,
    version,
  } = definition;
  const instances = instancesOf(rows);
  const grading = gradingFor(definition.grade ?? "auto", rows);
  const servers = Object.entries(readServers(definition.mcpServers ?? {}));
  const hasTools = typeof tools === "function" || tools.length > 0 || servers.length > 0;
  const solve = definition.solve ?? (grading.answerable && !hasTools ? expectedReply : undefined);
  const usual = hasTools
    ? "Use the tools to do what is asked. Then reply with the answer alone."
    : "Answer the question.";
  const instructions = definition.instructions ?? ((!hasTools && grading.instructions) || usual);

  async function start(row: Given, context: EpisodeContext): Promise<Environment> {
    const folder = new EpisodeFolder();
    const cleanups: (() => unknown)[] = [() => folder.remove()];
    const scene = {
      ...context,
      instance: structuredClone(row),
      get dir() {
        return folder.path;
      },
    } as Scene<Given, State>;
    try {
      if (files) folder.write(files(scene.instance));
      scene.state = (await setup?.(scene)) as State;
      cleanups.push(() => close?.(scene));
      const offered = (typeof tools === "function" ? await tools(scene) : tools).map((tool) => defineTool(tool));
      for (const [serverName, server] of servers) {
        const connection = await connectServer(serverName, server, () => folder.path);
        cleanups.push(connection.close);
        const taken = new Set(offered.map((tool) => tool.name));
        offered.push(
          ...connection.tools.map((tool) =>
            taken.has(tool.name) ? { ...tool, name: `${serverName}_${tool.name}` } : tool,
          ),
        );
      }
      const twice = firstRepeat(offered, (tool) => tool.name);
      if (twice) throw new UserError(`The task ${name} has two tools named ${twice.name}. Rename one.`);
      return {
        tools: offered.map((tool) => folder.disguise(tool)),
        grade: (answer) => grading.grade(answer, scene),
        close: () => runAll(cleanups),
      };
    } catch (error) {
      await runAll(cleanups);
      throw error;
    }
  }

  const toolCode =
    typeof tools === "function" ? tools : tools.map(({ name, description, run }) => [name, description, run]);
  // Another key or working folder makes no other task. A url may hold a secret, so only a hash is kept.
  const programs = servers.map(([id, server]) => [id, "url" in server ? server.url : [server.command, server.args]]);
  const code = contentHash([String([files, setup, toolCode]), programs]);
  return {
    name,
    settings: JSON.parse(
      JSON.stringify({ instructions, grader: grading.settings, code, version, maxSteps, maxOutputTokens }),
    ),
    instructions,
    instances,
    maxSteps,
    maxOutputTokens,
    start: ({ data }, context) => start(data, context),
    ...(solve && { solve: async ({ data }, call) => solve(structuredClone(data), call) }),
  };
}
