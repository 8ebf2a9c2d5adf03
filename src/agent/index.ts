export { type AgentOptions, type AgentResult, runAgent } from "./deploy.js";
export { type Component, genericHarness, type Harness, harnessId, parseHarness } from "./harness.js";
export { diffHarness, type HarnessDiff, loadHarness, saveHarness } from "./harness-files.js";
export { solveInstance } from "./reference.js";
export type { CallTool, Environment, EpisodeContext, Grade, Instance, Task, Tool } from "./task.js";
