import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Writes all or nothing, so that a crash or a full disk leaves the old file whole. Links and permissions stay. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(draft, content, { mode: exists ? statSync(target).mode : undefined });
  renameSync(draft, target);
}
