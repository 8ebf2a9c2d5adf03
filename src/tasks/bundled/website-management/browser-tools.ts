import type { Page } from "playwright-core";
import type { Tool } from "../../../agent/task.js";
import { driving } from "../shared/driving.js";
import { same } from "../shared/reading.js";
import { refuse, tool } from "../shared/tool.js";

interface View {
  text: string;
  /** The text of each link and button. */
  clickable: string[];
  fields: { label: string; options: string[] }[];
}

// Source text, since a compiler may add helpers to a function that the page does not have.
const readView = `(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const optionsOf = (field) => [...(field.options ?? [])].map((option) => option.text);
  const show = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    const inside = [...node.childNodes].map(show);
    if (node.matches("a, button")) return "[" + inside.join("") + "]";
    if (node.matches("input")) return node.ariaLabel + ': "' + node.value + '"';
    if (node.matches("select")) {
      return node.ariaLabel + ": " + node.selectedOptions[0].text + " (" + optionsOf(node).join("/") + ")";
    }
    if (node.matches("tr")) return inside.join("|") + "\\n";
    return inside.join("") + (node.matches("h1, p, form") ? "\\n" : "");
  };
  return {
    text: show(document.body).trim(),
    clickable: all("a, button").map((node) => node.textContent),
    fields: all("input, select").map((field) => ({ label: field.ariaLabel, options: optionsOf(field) })),
  };
})()`;

const longestText = 200;

/**
 * Tools that keep `page` on `origin`, and never show it, since its port differs between runs. Each action is checked
 * against the page first, so that a later failure is the browser's and not the agent's.
 */
export function browserTools(page: Page, origin: string): Tool[] {
  const view = (): Promise<View> => driving(page.evaluate<View>(readView));
  const textAfter = async (action: Promise<unknown>): Promise<string> => {
    await driving(action);
    return (await view()).text;
  };
  const short = (text: string): string =>
    text.length <= longestText ? text : refuse(`The text is over ${longestText} characters.`);

  async function fieldNamed(name: string): Promise<View["fields"][number]> {
    const { fields } = await view();
    const known = fields.map(({ label }) => label).join(", ") || "none";
    return fields.find(({ label }) => same(label, name)) ?? refuse(`No field "${name}". This page has: ${known}.`);
  }

  return [
    tool("browser_read", "Read the open page.", {}, async () => (await view()).text),
    tool("browser_click", "Click a [link] or [button] by its text.", { text: "string" }, async ({ text }) => {
      const { clickable } = await view();
      const index = clickable.findIndex((known) => same(known, text) || same(`[${known}]`, text));
      if (index < 0) refuse(`No link or button "${text}". This page has: ${clickable.join(", ")}.`);
      // A locator would first load Playwright's large helper script into each new page.
      const click = `void setTimeout(() => document.querySelectorAll("a, button")[${index}].click())`;
      return textAfter(Promise.all([page.waitForEvent("load"), page.evaluate(click)]));
    }),
    tool("browser_type", "Type into a text field.", { field: "string", text: "string" }, async ({ field, text }) => {
      const { label, options } = await fieldNamed(field);
      if (options.length) refuse(`${label} is a drop-down, not a text field.`);
      await driving(page.getByLabel(label).fill(short(text)));
      return `Typed into ${label}.`;
    }),
    tool("browser_select", "Choose from a drop-down.", { field: "string", option: "string" }, async (args) => {
      const { label, options } = await fieldNamed(args.field);
      if (!options.length) refuse(`${label} is a text field, not a drop-down.`);
      const option =
        options.find((known) => same(known, args.option)) ?? refuse(`${label} has: ${options.join(", ")}.`);
      await driving(page.getByLabel(label).selectOption({ label: option }));
      return `Chose ${option}.`;
    }),
    tool("browser_find", "Find lines of the open page.", { text: "string" }, async ({ text }) => {
      const lines = (await view()).text.split("\n").filter((line) => line.toLowerCase().includes(text.toLowerCase()));
      return lines.join("\n") || "Not on this page.";
    }),
    tool("browser_go", "Open a path of this site.", { path: "string" }, ({ path }) => {
      const url = URL.parse(short(path), origin);
      if (url?.origin !== origin) refuse('Only this site can be opened. Give a path, such as "/".');
      return textAfter(page.goto(origin + url.pathname + url.search));
    }),
    tool("browser_path", "Get the open page's path.", {}, () => page.url().slice(origin.length)),
    tool("browser_back", "Go back one page.", {}, async () => {
      await driving(page.goBack());
      // Before the home page there is only the empty tab.
      return textAfter(page.url().startsWith(origin) ? Promise.resolve() : page.goForward());
    }),
    tool("browser_reload", "Reload the open page.", {}, () => textAfter(page.reload())),
  ];
}
