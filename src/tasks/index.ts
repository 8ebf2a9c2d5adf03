export { type BundledTask, type BundledTaskOptions, type TaskSize, tasks } from "./bundled/index.js";
export { type LoadTaskOptions, loadTask } from "./load.js";
export { defineTask, type Scene, type TaskDefinition } from "./own/define.js";
export type { Grader, Verdict } from "./own/grading.js";
export type { Row } from "./own/instances.js";
export type { McpServers } from "./own/mcp.js";
export { defineTool, type ToolDefinition } from "./own/tool.js";
