import { homedir } from "node:os";
import { join } from "node:path";

/** A folder for what can be downloaded or built again. */
export function cachePath(name: string): string {
  const { HARNESS_LAB_CACHE, XDG_CACHE_HOME } = process.env;
  return join(HARNESS_LAB_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "harness-lab"), name);
}
