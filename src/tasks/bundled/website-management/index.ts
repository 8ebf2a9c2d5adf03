import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { CallTool, Environment } from "../../../agent/task.js";
import type { Random } from "../../../base/random.js";
import { clip } from "../../../base/render.js";
import { openTab } from "../../../sandbox/shared-browser.js";
import { type BundledTask, bundle, type Slot, type TaskSize } from "../shared/blueprint.js";
import { phrase } from "../shared/draw.js";
import { driving } from "../shared/driving.js";
import { allOrNothing } from "../shared/grading.js";
import { fill, recognise } from "../shared/reading.js";
import { browserTools } from "./browser-tools.js";
import { pageAt } from "./pages.js";
import { drawTopic, questions, type Topic } from "./questions.js";
import { stockStore } from "./store.js";
import { visitorOn } from "./visitor.js";

interface Enquiry {
  /** The shop's records are drawn from this when an episode starts. */
  seed: number;
  expected: string;
}

function generate(random: Random, { size, template }: Slot): { input: string; data: Enquiry } {
  const { wordings, form, answer } = questions[template]!;
  for (;;) {
    const seed = random.integer(0, 2 ** 31);
    const store = stockStore(seed, size);
    const topic = drawTopic(random, store);
    const expected = answer(store, topic);
    if (!expected) continue;
    const forms = [`Reply with only ${form}.`, `Answer with just ${form}.`, `Give nothing but ${form}.`];
    return { input: fill(phrase(random, wordings, forms), topic), data: { seed, expected: String(expected) } };
  }
}

/** Forgives letter case, emphasis, quotes, a last full stop, and how a number or a list is punctuated. */
function plain(answer: string): string {
  const bare = answer
    .toLowerCase()
    .replace(/[*`"']/g, "")
    .trim()
    .replace(/\.$/, "");
  if (/^\$?\d[\d,]*(\.\d+)?$/.test(bare)) return String(Number(bare.replace(/[$,]/g, "")));
  return bare.replaceAll(", ", ",");
}

async function start({ seed, expected }: Enquiry, size: TaskSize): Promise<Environment> {
  const store = stockStore(seed, size);
  let sawRecords = false;
  const server = createServer((request, response) => {
    const html = pageAt(store, new URL(`http://shop/${request.url?.slice(1)}`), size);
    sawRecords ||= html.includes("<td>");
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(html);
  });
  const tab = await driving(openTab({}));
  async function close(): Promise<void> {
    server.close().closeAllConnections();
    await tab.close();
  }
  try {
    await once(server.listen(0, "127.0.0.1"), "listening");
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await driving(tab.page.goto(origin));
    return {
      tools: browserTools(tab.page, origin),
      grade(answer) {
        // A lucky guess earns nothing.
        if (!sawRecords) return allOrNothing(["Did not open any of the shop's records."]);
        const fault = `The reply should be exactly "${expected}", not "${clip(answer, 80)}".`;
        return allOrNothing(plain(answer) === plain(expected) ? [] : [fault]);
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

async function solve(input: string, call: CallTool): Promise<string> {
  const [{ find }, topic] = recognise(input, questions);
  return String(await find(visitorOn(call), topic as Topic));
}

export const websiteManagement: BundledTask = bundle({
  name: "website-management",
  description: "Answer a question about a shop by finding the way through its admin site in a browser.",
  version: 1,
  maxTemplates: questions.length,
  instructions:
    "A shop's admin site is open in your browser. Use the tools to find the answer there, and never guess. Then reply with the answer alone.",
  limits: (size) =>
    size === "small" ? { maxSteps: 12, maxOutputTokens: 96 } : { maxSteps: 40, maxOutputTokens: 2048 },
  generate,
  start,
  solve,
});
