import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";

/** The Python that holds the peers in requirements.txt. */
export const python = process.env.HARNESS_LAB_PYTHON ?? "python3";

/** For the text of generated logs. */
export const words = "the order was sent to a customer who asked for refund flight account status please check".split(
  " ",
);

export function loadText(): string {
  return `load average of ${loadavg()[0]!.toFixed(1)} on ${availableParallelism()} cores`;
}

let scratch: string | undefined;

/** An empty folder, which is removed when the process ends. */
export function temporaryFolder(): string {
  if (!scratch) {
    scratch = mkdtempSync(join(tmpdir(), "harness-lab-bench-"));
    process.on("exit", () => rmSync(scratch!, { recursive: true, force: true }));
  }
  return mkdtempSync(join(scratch, "run-"));
}
