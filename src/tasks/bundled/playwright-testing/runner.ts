import { stripVTControlCharacters } from "node:util";
import type { Locator, Page } from "playwright-core";
import { z } from "zod";
import { messageOf, UserError } from "../../../base/errors.js";
import type { Json, JsonObject } from "../../../base/json.js";
import { Outage } from "../../../models/contract.js";
import { CodeFailure, runCode } from "../../../sandbox/quickjs.js";
import { openConfinedTab, type Tab } from "../../../sandbox/shared-browser.js";
import type { Files } from "../../../sandbox/shell.js";
import { driving } from "../shared/driving.js";
import { linkModules } from "../shared/modules.js";
import { refuse } from "../shared/tool.js";
import { actions, finders, readings, surveys, testLibrary } from "./guest.js";

export interface Test {
  title: string;
  /** Runs against the index.html and app.js in `site`. Gives the reason if it fails. */
  run(site: Files): Promise<string | undefined>;
}

/** It is never looked up: the browser has no network, and a route answers for it. */
const address = "http://page.test/";
const timeout = 30_000;
const maxTests = 30;

const args = z.array(z.json());
const stepSchema = z.object({
  path: z.array(z.object({ name: z.enum(finders), args })),
  name: z.enum(["goto", "reload", "title", ...surveys, ...readings, ...actions]),
  args,
});
type Step = z.output<typeof stepSchema>;

function invoke<Result>(target: Page | Locator, name: string, given: unknown[]): Result {
  const revived = JSON.parse(JSON.stringify(given), (_, value) =>
    value?.regex ? new RegExp(value.regex, value.flags) : value,
  );
  return Reflect.apply(Reflect.get(target, name), target, revived);
}

/** The pages react at once, so a step that would have to wait fails now, however busy the machine is. */
async function perform(page: Page, { path, name, args }: Step): Promise<Json> {
  if (name === "title") return page.title();
  if (!path.length) refuse(`${name} needs a locator.`);
  const locator = path.reduce<Page | Locator>((scope, step) => invoke(scope, step.name, step.args), page) as Locator;
  if (surveys.includes(name)) return invoke(locator, name, []);
  const count = await locator.count();
  if (count !== 1) refuse(`${locator} matches ${count} elements, not 1.`);
  if (readings.includes(name)) return invoke(locator, name, name === "getAttribute" ? args.slice(0, 1) : []);
  if (!(await locator.isVisible()) || !(await locator.isEnabled())) refuse(`${locator} is hidden or disabled.`);
  const takesValue = ["fill", "type", "pressSequentially", "press", "selectOption"].includes(name);
  await invoke(locator, name, [...(takesValue ? args.slice(0, 1) : []), { force: true }]);
  return null;
}

/** One tab of the confined browser, opened when a test first needs it. */
function testBench(): { stepsOn(site: Files): (step: JsonObject) => Promise<Json>; close(): Promise<void> } {
  let tab: Tab | undefined;
  let served: Files = {};

  async function open(): Promise<Tab> {
    const opened = await openConfinedTab({});
    await opened.page.route("**/*", (route) => {
      const request = route.request();
      if (request.url() === address)
        return route.fulfill({ contentType: "text/html", body: served["index.html"] ?? "" });
      if (request.resourceType() !== "script") return route.abort();
      return route.fulfill({ contentType: "text/javascript", body: served["app.js"] ?? "" });
    });
    return opened;
  }

  async function close(): Promise<void> {
    const closing = tab?.close();
    tab = undefined;
    await closing;
  }

  function stepsOn(site: Files): (step: JsonObject) => Promise<Json> {
    served = site;
    let visited = false;
    return async (given) => {
      const step = stepSchema.safeParse(given).data ?? refuse("This step is not supported here.");
      const goes = step.name === "goto";
      if (goes && !/(^|\/|:\d+|index\.html)$/.test(String(step.args[0]))) refuse('The only page is at "/".');
      if (!goes && !visited) refuse('No page is open. Call page.goto("/") first.');
      visited = true;
      tab ??= await driving(open());
      const { page } = tab;
      // A page that an agent has edited may never answer.
      let stuck = false;
      const watchdog = setTimeout(() => {
        stuck = true;
        close().catch(() => {});
      }, timeout);
      try {
        return await (goes || step.name === "reload" ? page.goto(address).then(() => null) : perform(page, step));
      } catch (error) {
        if (stuck) refuse(`${step.name} took over ${timeout / 1000} seconds.`);
        if (page.isClosed() || /(Page|Target) crashed/.test(messageOf(error))) await driving(Promise.reject(error));
        throw error;
      } finally {
        clearTimeout(watchdog);
      }
    };
  }
  return { stepsOn, close };
}

/** Gives `use` the tests in a folder's spec files, and why any file did not load. */
export async function withTests<Result>(
  files: Files,
  use: (tests: Test[], faults: string[]) => Promise<Result>,
): Promise<Result> {
  const specs = Object.keys(files).filter((path) => /\.(spec|test)\.[cm]?[jt]s$/.test(path));
  const code = specs.length ? (await linkModules(files)) + testLibrary : "";
  const bench = testBench();

  async function call(entry: string, args: Json[], site: Files): Promise<{ value?: Json; fault?: string }> {
    const step = bench.stepsOn(site);
    const callTool = (_: string, given: JsonObject): Promise<{ value: Json } | { error: string }> =>
      step(given).then(
        (value) => ({ value }),
        (error: unknown) => {
          if (error instanceof Outage || error instanceof UserError) throw error;
          return { error: stripVTControlCharacters(messageOf(error)).split("\n")[0]! };
        },
      );
    try {
      return { value: await runCode({ code, entry, args, toolNames: ["step"], callTool }) };
    } catch (error) {
      if (error instanceof CodeFailure) return { fault: error.message };
      throw error;
    }
  }

  try {
    const tests: Test[] = [];
    const faults: string[] = [];
    for (const file of specs) {
      const { value, fault } = await call("titles", [file], {});
      if (fault) faults.push(`${file} does not load: ${fault}`);
      for (const [index, title] of (Array.isArray(value) ? value : []).entries()) {
        tests.push({ title: String(title), run: async (site) => (await call("run", [file, index], site)).fault });
      }
    }
    if (tests.length > maxTests) faults.push(`Only the first ${maxTests} tests were run.`);
    return await use(tests.slice(0, maxTests), faults);
  } finally {
    await bench.close();
  }
}
