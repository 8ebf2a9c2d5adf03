// Runs each benchmark in turn, or those named. Each prints its ratio against its peer, or why it was skipped.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

const all = [
  "search",
  "interfaces",
  "diversity",
  "logs",
  "loop",
  "kernel",
  "workers",
  "journal",
  "labeling",
  "tasks",
  "coverage",
  "failures",
  "local",
];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : all) {
  console.log(`\n== ${name} ==`);
  const { status } = spawnSync(process.execPath, [...process.execArgv, join(import.meta.dirname, `${name}.ts`)], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
