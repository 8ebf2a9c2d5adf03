import { chmodSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** A file that people edit, without the byte-order mark that some editors add. */
export function readEditedFile(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}

/**
 * Writes all or nothing, so that a crash or a full disk leaves the old file whole. Links and permissions stay.
 * A writer that holds a lock can give a fixed `draftEnding`, so that the draft of a killed one is used up.
 */
export function replaceFile(path: string, content: string | Uint8Array, draftEnding = `.${process.pid}.tmp`): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const target = old ? realpathSync(path) : path;
  const draft = target + draftEnding;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(draft, content, { mode: old?.mode, flush: true });
    // The umask has narrowed the new file's mode.
    if (old) chmodSync(draft, old.mode);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
