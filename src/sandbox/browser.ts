import { UserError } from "../base/errors.js";
import { findProgram } from "./programs.js";

const usualNames = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "chrome.exe",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** The browser named by HARNESS_LAB_CHROMIUM, or else Chromium or Chrome on PATH. Undefined when there is none. */
export function findChromium(): string | undefined {
  const chosen = process.env.HARNESS_LAB_CHROMIUM;
  return chosen ? findProgram(chosen) : findProgram(...usualNames);
}

export function requireChromium(): string {
  const path = findChromium();
  if (path) return path;
  const chosen = process.env.HARNESS_LAB_CHROMIUM;
  throw new UserError(
    chosen
      ? `HARNESS_LAB_CHROMIUM names ${chosen}, which does not exist. Set it to Chromium's path, or unset it.`
      : "This task needs Chromium, which is not on PATH. Install it (apt install chromium), or set HARNESS_LAB_CHROMIUM to its path.",
  );
}
