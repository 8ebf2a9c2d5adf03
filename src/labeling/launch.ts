import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { escapeHtml } from "../base/render.js";

const openers: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };

/** Goes by way of a private file, since other users can read a command's arguments and the address holds the token. */
export function openInBrowser(url: string): void {
  const dir = mkdtempSync(join(tmpdir(), "harness-lab-"));
  const file = join(dir, "label.html");
  writeFileSync(file, `<meta http-equiv="refresh" content="0;url=${escapeHtml(url)}">`);
  setTimeout(() => rmSync(dir, { recursive: true, force: true }), 30_000).unref();
  // Without a browser the printed address serves.
  spawn(openers[process.platform] ?? "xdg-open", [file], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
