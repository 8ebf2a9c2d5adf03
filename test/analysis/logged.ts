/** A trajectory with the given calls, or with calls to the tools that a string lists. */
export function logged(calls, fields = {}) {
  const list = typeof calls === "string" ? calls.split(" ").map((name) => ({ name, arguments: {} })) : calls;
  const steps = [{ role: "agent", text: "", calls: list.map((call) => ({ id: "", ...call })) }];
  return { id: "run", steps, usage: {}, ...fields };
}
