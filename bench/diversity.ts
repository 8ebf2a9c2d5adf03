// Exact diversity beside rapidfuzz's cdist, each on one thread and at its best of several calls.
// Usage: npx tsx bench/diversity.ts

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { stepSequence } from "../dist/analysis/sequence.js";
import { seeded } from "../dist/base/random.js";
import { loadTrajectories } from "../dist/trajectory/load.js";
import { python } from "./support.js";

interface Timing {
  value: number;
  seconds: number;
}

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

/** Independent draws from 20 tools, so that there are no copies to merge. Lengths vary by half either way. */
function generated(count: number, calls: number): string[][] {
  const random = seeded("bench", count, calls);
  const sequence = (): string[] =>
    Array.from({ length: random.integer(calls / 2, 1.5 * calls) }, () => `tool_${random.integer(1, 20)}`);
  return Array.from({ length: count }, sequence);
}

/** A process of its own gives a true peak of memory, and a first call that is cold. */
const script = `import { readFileSync } from "node:fs";
  import { sequenceDiversity } from "${new URL("../dist/analysis/spread.js", import.meta.url)}";
  const sequences = JSON.parse(readFileSync(0, "utf8")), times = [];
  let value, megabytes;
  for (const end = performance.now() + 2000; times.length < 3 || performance.now() < end; ) {
    const start = performance.now();
    value = sequenceDiversity(sequences, { exact: true });
    times.push((performance.now() - start) / 1e3);
    megabytes ??= process.resourceUsage().maxRSS / 1024;
  }
  console.log(JSON.stringify({ value, seconds: Math.min(...times), cold: times[0], megabytes }));`;

function run<Result>(program: string, args: string[], sequences: string[][]): Result | string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { input: JSON.stringify(sequences) });
  return status === 0 ? JSON.parse(String(stdout)) : stderr?.toString().trim().split("\n").at(-1) || String(error);
}

function report(name: string, sequences: string[][], withPeer = true): void {
  const ms = (seconds: number): string => `${(1e3 * seconds).toFixed(0)} ms`;
  type Ours = Timing & { cold: number; megabytes: number };
  const ours = run<Ours>(process.execPath, ["--input-type=module", "-e", script], sequences);
  if (typeof ours === "string") throw new Error(ours);
  const line = `${name}: ${ms(ours.seconds)} (first call ${ms(ours.cold)}) in ${ours.megabytes.toFixed(0)} MB.`;
  const peer = withPeer && run<Timing>(python, [pathOf("diversity.py")], sequences);
  if (typeof peer !== "object") {
    console.log(line, peer ? `rapidfuzz skipped: ${peer}` : "");
    return;
  }
  // cdist's matrix is float32.
  if (!(Math.abs(ours.value - peer.value) < 1e-6)) throw new Error(`We get ${ours.value}, rapidfuzz ${peer.value}.`);
  console.log(line, `rapidfuzz ${ms(peer.seconds)}: ${(peer.seconds / ours.seconds).toFixed(1)} times as fast.`);
}

report("1,000 of about 40 calls", generated(1000, 40));
report("10,000 of about 40 calls", generated(10_000, 40));
report("1,500 of about 150 calls", generated(1500, 150));
const real = pathOf("../../shared/traces/sequences");
if (existsSync(real)) {
  const sequences = (await loadTrajectories(real)).map((trajectory) => stepSequence(trajectory));
  report(`${sequences.length} real sequences`, sequences);
} else console.log("Real sequences skipped: ../shared/traces is absent.");
// To show how memory grows. The peer's matrix would take 1.6 GB.
report("20,000 of about 40 calls", generated(20_000, 40), false);
