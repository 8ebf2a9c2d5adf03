import { finish } from "../../agent/components/workflow.js";
import type { Component } from "../../agent/harness.js";
import type { ToolSpec } from "../../base/terms.js";
import type { Explanation } from "./cases.js";
import type { Rules } from "./learn.js";
import { helpersFor, literal, runtime } from "./runtime.js";

const byModel = "undefined /* left to the model */";

function decision(cases: Explanation["cases"], otherwise: string, indent: string): string {
  const lines = cases.map(({ when, value }) => (when ? `${when} ? ${value} :` : value));
  if (cases.at(-1)?.when !== undefined || cases.length === 0) lines.push(otherwise);
  return lines.length > 1 ? lines.map((line) => `\n${indent}${line}`).join("") : ` ${lines[0]}`;
}

/** The rules as tables of small functions, followed by the fixed code that looks them up. */
function rulesCode({ figures, loops, next, args }: Rules): string {
  const nextLines = [...next].map(
    ([previous, { cases, otherwise }]) =>
      `      ${literal(previous)}: () =>${decision(cases, literal(otherwise), "        ")},`,
  );
  const argLines = [...args].flatMap(([tool, rules]) => [
    `      ${literal(tool)}: {`,
    ...[...rules].map(([name, cases]) => `        ${literal(name)}: () =>${decision(cases, byModel, "          ")},`),
    "      },",
  ]);
  const tables = [
    "  return {",
    "    previous,",
    "    after: {",
    ...nextLines,
    "    },",
    "    args: {",
    ...argLines,
    "    },",
    "  };",
  ].join("\n");
  const named = Object.fromEntries(loops.map((code, index) => [`pending${index + 1}`, code]));
  const shortened = Object.entries(named).reduce((text, [name, code]) => text.replaceAll(code, name), tables);
  const used = Object.entries({ ...figures, ...named }).filter(([name]) => new RegExp(`\\b${name}\\b`).test(shortened));
  const body = [...used.map(([name, code]) => `  const ${name} = ${code};`), shortened].join("\n");
  return `function rules(episode) {
  ${helpersFor(body)}
${body}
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
}`;
}

/** A hook that takes each turn that the rules settle whole, and otherwise narrows it and fills in what they know. */
export function rulesHook(rules: Rules): Component {
  const code = `// Takes the steps that rules from ${rules.runs} successful runs settle, and leaves the rest to the model.
${rulesCode(rules)}

function beforeTurn(episode) {
  const open = choices(episode);
  if (open.length === 0) return;
  const { args, whole } = settled(episode, open[0]);
  // After an error the model tries for itself.
  if (open.length > 1 || !whole || episode.calls.at(-1)?.isError) return { allow: open };
  return open[0] === ${literal(finish)} ? args : { call: open[0], args };
}

function beforeCall(call, episode) {
  if (typeof call.args !== "object" || episode.calls.at(-1)?.isError) return;
  const args = { ...call.args, ...settled(episode, call.name).args };
  if (JSON.stringify(args) !== JSON.stringify(call.args)) return { args };
}

${runtime}`;
  return { kind: "hook", name: "learned-rules", code };
}

/** A tool that makes the call `opening`, then goes on for as long as the rules settle the next call. */
export function compositeTool(rules: Rules, opening: ToolSpec, follows: string[]): Component {
  const code = `${rulesCode(rules)}

async function run(given, { input, calls: outer }) {
  const episode = { input, calls: outer.flatMap((call) => call.inner ?? [call]) };
  const results = [];
  let step = { name: ${literal(opening.name)}, args: { ...given, ...settled(episode, ${literal(opening.name)}).args } };
  for (;;) {
    const result = await tools[step.name](step.args);
    episode.calls.push({ ...step, result });
    results.push(step.name + ": " + (typeof result === "string" ? result : JSON.stringify(result)));
    const [name, ...others] = choices(episode);
    const { args, whole } = settled(episode, name);
    if (!name || name === ${literal(finish)} || others.length > 0 || !whole) return results.join("\\n");
    step = { name, args };
  }
}

${runtime}`;
  const description = `${opening.description} Then it calls ${follows.join(", ")} for you, as needed.`;
  return { kind: "tool", name: opening.name, description, parameters: opening.parameters, code };
}
