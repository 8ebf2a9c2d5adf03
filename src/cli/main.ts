#!/usr/bin/env node
import { Command } from "commander";
import { messageOf } from "../base/errors.js";
import { type Progress, progressText, withHost } from "../base/host.js";
import { addAnalysisCommands } from "./analysis.js";
import { addKernelCommands } from "./kernel.js";
import { addLabelingCommands } from "./labeling.js";
import { addLogCommands } from "./logs.js";
import { clearProgress } from "./output.js";
import { addPaperCommands } from "./paper.js";
import { addRunCommands } from "./runs.js";
import { addSearchCommands } from "./search.js";
import { addTaskCommands } from "./tasks.js";

const program = new Command("harness-lab").description(
  "Find out whether a small model can take over an agent's job, with what harness, and when that pays off.",
);
for (const add of [
  addLogCommands,
  addAnalysisCommands,
  addTaskCommands,
  addRunCommands,
  addSearchCommands,
  addLabelingCommands,
  addPaperCommands,
  addKernelCommands,
]) {
  add(program);
}

let lastShown = Date.now();

/** A terminal gets one live line. A log file gets a line every ten seconds. */
function onProgress(progress: Progress): void {
  if (Date.now() - lastShown < (process.stderr.isTTY ? 100 : 10_000)) return;
  lastShown = Date.now();
  const line = progressText(progress);
  clearProgress();
  process.stderr.write(process.stderr.isTTY ? line.slice(0, process.stderr.columns - 1) : `${line}\n`);
}

try {
  await withHost({ onProgress }, () => program.parseAsync());
} catch (error) {
  clearProgress();
  console.error(process.env.HARNESS_LAB_DEBUG ? error : `error: ${messageOf(error).replace(/\s*\n\s*/g, " ")}`);
  process.exitCode = 1;
}
