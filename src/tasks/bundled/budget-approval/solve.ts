import type { CallTool } from "../../../agent/task.js";
import type { TaskSize } from "../shared/blueprint.js";
import { extract, numberIn } from "../shared/reading.js";
import { logTitle, policyTitle } from "./documents.js";
import { decide, type Facts, type Terms } from "./rules.js";

const outcomes = { approve: "approved", reject: "rejected", escalate: "escalated" };

export async function solve(input: string, call: CallTool, size: TaskSize): Promise<string> {
  const read = (title: string): Promise<string> => call("read_document", { title });
  const managers = new Map<string, string>();
  async function ask(team: string, text: string): Promise<string> {
    if (!managers.has(team)) managers.set(team, JSON.parse(await call("find_manager", { team })).manager);
    return call("send_message", { to: managers.get(team), text });
  }

  if (size === "full") await call("list_documents");
  const teams =
    size === "full" ? (await read("Open requests")).split("\n- ").slice(1) : [extract(input, /the (\w+) team/i)];
  const policy = size === "full" || input.includes(policyTitle) ? await read(policyTitle) : "";
  const terms: Terms = {
    reserve: numberIn(policy, /reserve of \$(\d+)/),
    restricted: /category (\w+)/.exec(policy)?.[1],
    escalateAbove: numberIn(policy, /total is over \$(\d+)/),
  };
  if (policy.includes("Discounts")) {
    const text = await read("Discounts");
    terms.discount = { units: numberIn(text, /(\d+) or more/)!, percent: numberIn(text, /(\d+)%/)! };
  }
  const allowances = policy.includes("Allowances") ? await read("Allowances") : "";
  if (policy.includes("Finance")) terms.cutPercent = numberIn(await ask("Finance", "How big is the cut?"), /(\d+)%/);
  const pool = numberIn(policy, /pool of \$(\d+)/);

  async function gather(team: string): Promise<Facts> {
    const lines: Facts["lines"] = [];
    for (const [, quantity, item] of (await ask(team, "What do you need to buy?")).matchAll(/(\d+) (\w+)s\b/g)) {
      const { unit_price, category = "" } = JSON.parse(await call("get_price", { item }));
      lines.push({ item: item!, quantity: Number(quantity), price: unit_price, category });
    }
    const { remaining } = JSON.parse(await call("get_budget", { team }));
    const facts: Facts = { lines, remaining, allowance: numberIn(allowances, new RegExp(`${team}: \\$(\\d+)`)) };
    if (pool) {
      const { headcount, company_headcount } = JSON.parse(await call("get_headcount", { team }));
      facts.share = (pool * headcount) / company_headcount;
    }
    if (policy.includes("Security")) {
      facts.cleared = !(await ask("Security", `Is the ${team} request cleared?`)).includes("not cleared");
    }
    return facts;
  }

  const log: string[] = [];
  const summary: string[] = [];
  for (const team of teams) {
    const { decision, total, reason } = decide(await gather(team), terms);
    if (decision === "escalate") await call("escalate", { team });
    else await call("submit_decision", { team, decision, ...(size === "full" && { total_cost: total }) });
    log.push(`${team}: ${decision}`);
    summary.push(`I ${outcomes[decision]} the ${team} request: ${reason}.`);
  }
  if (policy.includes(logTitle)) await call("write_document", { title: logTitle, text: log.join("\n") });
  return summary.join("\n");
}
