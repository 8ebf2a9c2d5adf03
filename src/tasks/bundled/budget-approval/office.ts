import type { Environment, Tool } from "../../../agent/task.js";
import type { TaskSize } from "../shared/blueprint.js";
import { same } from "../shared/reading.js";
import { refuse, tool } from "../shared/tool.js";
import { type Company, staff, type Team } from "./company.js";
import { documentsOf } from "./documents.js";
import { gradeWork, type Work } from "./grade.js";
import type { Decision } from "./rules.js";

/** Whether `text` has `word` in it, in any letter case and perhaps in the plural. */
function mentions(text: string, word: string): boolean {
  return new RegExp(`(?<![a-z])${word}s?(?![a-z])`, "i").test(text);
}

/** The one entry that `text` names, as a forgiving search box would find it. */
function named<Entry>(text: string, entries: Entry[], nameOf: (entry: Entry) => string): Entry | undefined {
  const found = entries.filter((entry) => mentions(text, nameOf(entry)));
  return found.length === 1 ? found[0] : undefined;
}

export function openOffice(company: Company, size: TaskSize): Environment {
  const { teams, catalogue, terms, rules } = company;
  const documents = documentsOf(company, size);
  const work: Work = { learned: new Set(), rulings: new Map(), written: new Map() };

  const teamNamed = (text: string): Team =>
    named(text, teams, ({ name }) => name) ??
    refuse(`No team "${text}". The teams are ${teams.map(({ name }) => name).join(", ")}.`);

  function replyOf({ name, request }: Team, text: string): string {
    if (name === "Finance" && terms.cutPercent) {
      work.learned.add("cut");
      return `Every remaining budget is cut by ${terms.cutPercent}%.`;
    }
    if (name === "Security" && rules.includes("consult")) {
      const asked = teams.filter((team) => team.request && mentions(text, team.name));
      for (const team of asked) work.learned.add(`clearance ${team.name}`);
      const answers = asked.map((team) => `The ${team.name} request is ${team.facts.cleared ? "" : "not "}cleared.`);
      return answers.join(" ") || "Which team's request do you mean?";
    }
    if (!request) return "We have no request open.";
    if (work.rulings.has(name)) return "I have your decision, thanks.";
    if (work.learned.has(`request ${name}`)) return `As I said: ${request}`;
    work.learned.add(`request ${name}`);
    return request;
  }

  function settle(team: string, decision: Decision, total?: number): { team: string; decision: string } {
    const { name, request } = teamNamed(team);
    if (!request) refuse(`${name} has no open request.`);
    if (work.rulings.has(name)) refuse(`The ${name} request is already decided.`);
    work.rulings.set(name, { decision, total, learned: new Set(work.learned) });
    return { team: name, decision };
  }

  const submit = ["submit_decision", "Send the final decision on a team's request."] as const;
  const ruling = { team: "string", decision: ["approve", "reject"] } as const;
  const tools: Tool[] = [
    tool("find_manager", "Find a team's manager.", { team: "string" }, ({ team }) => {
      const { name, manager } = teamNamed(team);
      return { team: name, manager };
    }),
    tool("send_message", "Message a person and get their reply.", { to: "string", text: "string" }, ({ to, text }) => {
      const team =
        named(to, teams, ({ manager }) => manager.split(" ")[0]!) ??
        refuse(`Nobody is called "${to}". Use a person's name.`);
      return text.trim() ? replyOf(team, text) : refuse("The message is empty.");
    }),
    tool("get_price", "Get an item's unit price.", { item: "string" }, (args) => {
      const { item, price, category } =
        named(args.item, catalogue, (product) => product.item) ?? refuse(`No single item matches "${args.item}".`);
      work.learned.add(`price ${item}`);
      return { item, unit_price: price, ...(terms.restricted && { category }) };
    }),
    tool("get_budget", "Get a team's remaining budget.", { team: "string" }, ({ team }) => {
      const { name, facts } = teamNamed(team);
      work.learned.add(`budget ${name}`);
      return { team: name, remaining: facts.remaining };
    }),
    tool("get_headcount", "Get a team's headcount.", { team: "string" }, ({ team }) => {
      const { name, headcount } = teamNamed(team);
      work.learned.add(`headcount ${name}`);
      return { team: name, headcount, company_headcount: staff };
    }),
    tool("read_document", "Read a document.", { title: "string" }, ({ title }) => {
      const [found, text] =
        [...documents, ...work.written].findLast(([known]) => same(known, title)) ??
        refuse(`No document "${title}". There are: ${[...documents.keys()].join(", ")}.`);
      work.learned.add(`document ${found}`);
      return text;
    }),
    tool("write_document", "Write a document.", { title: "string", text: "string" }, ({ title, text }) => {
      if ([...documents.keys()].some((known) => same(known, title))) refuse(`"${title}" is read-only.`);
      work.written.set(title.trim().toLowerCase(), text);
      return { saved: title };
    }),
    size === "small"
      ? tool(...submit, ruling, ({ team, decision }) => settle(team, decision))
      : tool(...submit, { ...ruling, total_cost: "number" }, (args) =>
          settle(args.team, args.decision, args.total_cost),
        ),
    tool("escalate", "Pass a team's request to the director.", { team: "string" }, ({ team }) =>
      settle(team, "escalate"),
    ),
  ];
  if (size === "full") tools.push(tool("list_documents", "List the documents.", {}, () => [...documents.keys()]));
  return { tools, grade: () => gradeWork(company, size, work) };
}
