import type { CallTool } from "../../../agent/task.js";
import { routeTo } from "./pages.js";

/** A table's row by column title. */
export type Line = Record<string, string>;

/** The reference solver's moves, which use only the browser tools. */
export interface Visitor {
  /** Goes from the home page to a listing, sets one filter, and reads every page. */
  list(title: string, field: string, value: string): Promise<Line[]>;
  /** Clicks a link, and reads the table behind it. */
  follow(text: string): Promise<Line[]>;
}

function linesOf(page: string): Line[] {
  const [titles = [], ...rows] = page
    .split("\n")
    .filter((line) => line.includes("|"))
    .map((line) => line.replace(/[[\]]/g, "").split("|"));
  return rows.map((cells) => Object.fromEntries(titles.map((title, index) => [title, cells[index]!])));
}

export function visitorOn(call: CallTool): Visitor {
  const click = (text: string): Promise<string> => call("browser_click", { text });
  return {
    async list(title, field, value) {
      let page = await call("browser_read");
      for (const text of routeTo(title)) page = await click(text);
      if (page.includes(`${field}: "`)) await call("browser_type", { field, text: value });
      else await call("browser_select", { field, option: value });
      const pages = [await click("Apply")];
      while (pages.at(-1)!.includes("[Next]")) pages.push(await click("Next"));
      return pages.flatMap(linesOf);
    },
    follow: async (text) => linesOf(await click(text)),
  };
}
