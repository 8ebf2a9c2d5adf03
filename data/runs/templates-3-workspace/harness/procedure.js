// Takes each routine turn in code. Anything unrecognised is left to the model.
function beforeTurn(episode) {
  const input = String(episode.input), calls = episode.calls || [];
  const tried = n => calls.filter(c => c.name === n);
  const got = n => { const c = tried(n).filter(c => !c.isError).pop(); return c && c.result; };
  const ask = (call, args) => tried(call).length ? undefined : { call, args };
  const text = r => typeof r === "string" ? r : JSON.stringify(r);
  const num = s => Number(s.replace(/,/g, ""));

  const teams = [...new Set([...input.matchAll(/\b[Tt]he ((?:[A-Z][\w&-]* )+)team\b/g)].map(m => m[1].trim()))];
  if (teams.length > 1) return;
  const team = teams[0] || (got("find_manager") || {}).team;
  if (!team) return;

  const title = (input.match(/["“]([^"”]+)["”]/) || [])[1];
  if (title && !got("read_document")) return ask("read_document", { title });
  if (!got("find_manager")) return ask("find_manager", { team });
  if (!got("send_message")) return ask("send_message", { to: got("find_manager").manager, text: "What do you need to buy?" });

  const orders = [...text(got("send_message")).matchAll(/(\d[\d,]*) ([A-Za-z][A-Za-z -]*?)(?= (?:for|this|to|please|in|at|by|and)\b|[^A-Za-z -]|$)/g)];
  if (orders.length !== 1) return;
  if (!got("get_price")) {
    const word = orders[0][2].trim();
    const forms = [...new Set([word.replace(/(ch|sh|x|ss)es$/, "$1").replace(/([^s])s$/, "$1"), word.replace(/ies$/, "y"), word])];
    const item = forms[tried("get_price").length];
    return item ? { call: "get_price", args: { item } } : undefined;
  }
  if (!got("get_budget")) return ask("get_budget", { team });

  const cost = num(orders[0][1]) * got("get_price").unit_price;
  let available = got("get_budget").remaining;
  const rules = title ? text(got("read_document")).split(/\n+|\.\s+/) : [];
  for (const rule of rules.filter(r => r.trim())) {
    let m;
    if ((m = rule.match(/reserve of \$([\d,]+(?:\.\d+)?) must stay unspent/i))) available -= num(m[1]);
    else if ((m = rule.match(/pool of \$([\d,]+(?:\.\d+)?) is shared by headcount/i))) {
      const h = got("get_headcount");
      if (!h) return ask("get_headcount", { team });
      available += num(m[1]) * h.headcount / h.company_headcount;
    } else if (!/remaining budget covers its total cost|Add the team's share to its budget/i.test(rule)) return;
  }
  if (!Number.isFinite(cost) || !Number.isFinite(available)) return;
  if (/escalat|director|\$\d/i.test(input) || got("escalate")) return;

  const done = got("submit_decision");
  if (!done) return ask("submit_decision", { team, decision: cost <= available ? "approve" : "reject" });
  return { answer: `I ${done.decision === "approve" ? "approved" : "rejected"} the ${team} request: it costs $${cost} and $${available} is available.` };
}
