// Takes the steps that rules from 80 successful runs settle, and leaves the rest to the model.
function rules(episode) {
  const { input, previous, args, result, find, mentions, number, numberAfter, join, round, known } = reader(episode);
  const figure1 = round(number(result("send_message"), 0) * result("get_price")?.unit_price - (result("get_price")?.unit_price * number(result("read_document"), 1) * number(result("send_message"), 0) / 100 || 0));
  const figure2 = round(result("get_budget")?.remaining + (number(result("read_document"), 0) * result("get_headcount")?.headcount / result("get_headcount")?.company_headcount || 0));
  return {
    previous,
    after: {
      "(start)": () =>
        !mentions(input, "purchasing") ? "find_manager" :
        "read_document",
      "read_document": () =>
        mentions(result("read_document"), "discounts") ? "read_document" :
        "find_manager",
      "find_manager": () => "send_message",
      "send_message": () =>
        result("find_manager")?.team === "Finance" ? "find_manager" :
        "get_price",
      "get_price": () => "get_budget",
      "get_budget": () =>
        numberAfter("pool of $") != null ? "get_headcount" :
        known(figure2) > numberAfter("is over $") && known(figure1) <= known(figure2) ? "escalate" :
        "submit_decision",
      "submit_decision": () =>
        !mentions(result("read_document"), "document") ? "(finish)" :
        "write_document",
      "write_document": () => "(finish)",
      "get_headcount": () => "submit_decision",
      "escalate": () => "(finish)",
    },
    args: {
      "read_document": {
        "title": () =>
          previous !== "(start)" ? "Discounts" :
          "Purchasing policy",
      },
      "find_manager": {
        "team": () =>
          mentions(result("read_document"), "anything") && previous === "read_document" ? "Finance" :
          find(input, "(\\p{L}+) team\\b", 0),
      },
      "send_message": {
        "to": () => result("find_manager")?.manager,
        "text": () =>
          result("find_manager")?.team === "Finance" ? "How big is the cut?" :
          "What do you need to buy?",
      },
      "get_price": {
        "item": () => undefined /* left to the model */,
      },
      "get_budget": {
        "team": () => result("find_manager")?.team,
      },
      "submit_decision": {
        "team": () => result("find_manager")?.team,
        "decision": () =>
          known(figure1) <= known(figure2) ? "approve" :
          "reject",
      },
      "write_document": {
        "title": () => "Decision log",
        "text": () => join(result("find_manager")?.team, ": ", result("submit_decision")?.decision),
      },
      "(finish)": {
        "answer": () =>
          result("submit_decision")?.decision === "approve" ? join("I approved the ", result("find_manager")?.team, " request: it costs $", figure1, " and $", figure2, " is available.") :
          known(figure1) > known(figure2) && !mentions(result("read_document"), "item") ? join("I rejected the ", result("find_manager")?.team, " request: it costs $", figure1, " and $", figure2, " is available.") :
          undefined /* left to the model */,
      },
      "get_headcount": {
        "team": () => result("find_manager")?.team,
      },
      "escalate": {
        "team": () => result("find_manager")?.team,
      },
    },
  };
}

// The tools that may come next. A rule that lacks a figure gives nothing, and the model decides.
function choices(episode) {
  const { previous, after } = rules(episode);
  return [attempt(after[previous]) ?? []].flat();
}

// The arguments that the rules settle, and whether that is all of them.
function settled(episode, tool) {
  const all = Object.entries(rules(episode).args[tool] ?? {}).map(([name, rule]) => [name, attempt(rule)]);
  const found = all.filter(([, value]) => value !== undefined && !Number.isNaN(value));
  return { args: Object.fromEntries(found), whole: found.length === all.length };
}

function attempt(rule) {
  try {
    return rule();
  } catch {}
}

function beforeTurn(episode) {
  const open = choices(episode);
  if (open.length === 0) return;
  const { args, whole } = settled(episode, open[0]);
  // After an error the model tries for itself.
  if (open.length > 1 || !whole || episode.calls.at(-1)?.isError) return { allow: open };
  return open[0] === "(finish)" ? args : { call: open[0], args };
}

function beforeCall(call, episode) {
  if (typeof call.args !== "object" || episode.calls.at(-1)?.isError) return;
  const args = { ...call.args, ...settled(episode, call.name).args };
  if (JSON.stringify(args) !== JSON.stringify(call.args)) return { args };
}

// Ways to read the episode. Calls that failed are left out.
function reader({ input, calls: all }) {
  const calls = all.filter((call) => !call.isError);
  const of = (tool) => calls.filter((call) => call.name === tool);
  const text = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  const words = (value) => " " + text(value).toLowerCase().split(/[^\p{L}\p{N}]+/u).join(" ") + " ";
  const numbers = (value) => (text(value).match(/\d+(,\d{3})*(\.\d+)?/g) ?? []).map((n) => Number(n.replaceAll(",", "")));
  const absent = (value) => value === undefined || value === null || Number.isNaN(value);
  const items = (tool, key) => of(tool).flatMap(({ result }) => (key ? result?.[key] : result) ?? []);
  const mentions = (value, phrase) => words(value).includes(words(phrase).replace(/ +/g, " "));
  return {
    input,
    items,
    mentions,
    previous: calls.at(-1)?.name ?? "(start)",
    count: (tool) => of(tool).length,
    args: (tool) => of(tool).at(-1)?.args,
    result: (tool, index = -1) => of(tool).at(index)?.result,
    resultFor: (tool, key, value) => of(tool).findLast(({ args }) => args?.[key] === value)?.result,
    number: (value, index) => numbers(value)[index],
    numberAfter(phrase) {
      const source = [input, ...calls.map(({ result }) => text(result))].findLast((one) => one.includes(phrase));
      return source && numbers(source.slice(source.indexOf(phrase) + phrase.length))[0];
    },
    find(value, pattern, index) {
      const match = [...text(value).matchAll(new RegExp(pattern, "gu"))][index];
      return match && (match[1] ?? match[0]);
    },
    // The last of the names in a listing that hold the most of the request's words.
    entry(listing, request) {
      const bare = (word) => word.toLowerCase().replace(/'s$|[^\p{L}\p{N}]/gu, "");
      const asked = [...new Set(request.split(/\s+/).map(bare))].filter((word) => word.length > 2);
      const fit = (name) => asked.reduce((sum, word) => sum + (bare(name) !== word && bare(name).includes(word) ? word.length : 0), 0);
      const names = text(listing).match(/[\p{L}\p{N}][\p{L}\p{N}_./-]*/gu) ?? [];
      return names.reduce((best, name) => (fit(name) >= Math.max(1, best ? fit(best) : 0) ? name : best), undefined);
    },
    unused: (list, key, tool) => list.filter((item) => !of(tool).some(({ args }) => mentions(args, item[key]))),
    join: (...parts) => (parts.some(absent) ? undefined : parts.join("")),
    round: (value) => Math.round(value * 1e6) / 1e6,
    known(value) {
      if (absent(value)) throw new RangeError("unknown");
      return value;
    },
  };
}
