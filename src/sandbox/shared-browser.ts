import type { Browser, BrowserContextOptions, LaunchOptions, Page } from "playwright-core";
import { loadOptional, messageOf, UserError } from "../base/errors.js";
import { requireChromium } from "./browser.js";
import { confined } from "./confine.js";

export interface Tab {
  page: Page;
  close(): Promise<void>;
}

/** Opens a page in a fresh context of a browser that episodes share. */
export type OpenTab = (options: BrowserContextOptions) => Promise<Tab>;

/** Long enough to bridge two episodes, and short enough not to keep a finished program waiting. */
const idleMilliseconds = 1000;

function loadPlaywright(): Promise<typeof import("playwright-core")> {
  return loadOptional(() => import("playwright-core"), "The browser", "playwright-core");
}

async function launch(options: LaunchOptions): Promise<Browser> {
  const { chromium } = await loadPlaywright();
  // Playwright's own signal handlers would end a notebook's kernel on an interrupt.
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  return chromium.launch({ ...options, ...signals }).catch((cause: unknown) => {
    const reason = messageOf(cause).split("\n")[0];
    throw new UserError(`Chromium did not start (${reason}). Set HARNESS_LAB_CHROMIUM to one that runs.`, { cause });
  });
}

function sharedBrowser(launchOptions: () => LaunchOptions): OpenTab {
  let running: Promise<Browser> | undefined;
  let tabs = 0;
  let idle: NodeJS.Timeout | undefined;

  function start(): Promise<Browser> {
    const started = launch(launchOptions());
    const forget = (): void => {
      if (running === started) running = undefined;
    };
    started.then((browser) => browser.on("disconnected", forget), forget);
    return started;
  }

  function release(): void {
    if (--tabs > 0) return;
    idle = setTimeout(() => {
      running?.then((browser) => browser.close()).catch(() => {});
      running = undefined;
    }, idleMilliseconds);
  }

  return async (options) => {
    running ??= start();
    tabs++;
    clearTimeout(idle);
    try {
      const page = await (await running).newPage({ ...options, acceptDownloads: false, serviceWorkers: "block" });
      // A busy machine must not turn into an agent's failure.
      page.setDefaultTimeout(120_000);
      return { page, close: () => page.close().finally(release) };
    } catch (error) {
      release();
      throw error;
    }
  };
}

/** For our own pages, where an agent only chooses among their links and fields. It can reach loopback. */
export const openTab: OpenTab = sharedBrowser(() => ({ executablePath: requireChromium(), args: ["--disable-gpu"] }));

/** For a browser that a model's code drives. It runs in the operating-system sandbox, so pages come from routes. */
export const openConfinedTab: OpenTab = sharedBrowser(() => {
  const { command, args } = confined(requireChromium(), [
    ...["--headless", "--remote-debugging-pipe", "--user-data-dir=/tmp/profile", "--no-startup-window"],
    ...["--no-sandbox", "--no-first-run", "--disable-gpu", "--disable-extensions", "--disable-component-update"],
    ...["--disable-background-networking", "--disable-breakpad", "--disable-back-forward-cache"],
  ]);
  return { executablePath: command, args, ignoreDefaultArgs: true };
});
