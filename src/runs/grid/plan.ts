import { solveInstance } from "../../agent/reference.js";
import type { Task } from "../../agent/task.js";
import { remembered } from "../../base/cache.js";
import { cellText } from "../../base/render.js";
import { present } from "../../base/view.js";
import type { Model } from "../../models/contract.js";
import { costOf } from "../../models/price.js";
import type { Trajectory } from "../../trajectory/record.js";
import { defaultCaps, dollars } from "../budget.js";
import type { Budget, Job } from "../contract.js";

/** What is left of a grid, and roughly what that costs before sharing or cache discounts. No model was called. */
export interface AblationPlan {
  settings: number;
  episodes: number;
  /** Episodes that the folder already holds. */
  recorded: number;
  calls: number;
  tokens: number;
  /** Null when a model has no price per token. */
  usd: number | null;
  summary: string;
}

const charactersPerToken = 4;
/** Without a reference solver to go by. */
const guess = { turns: 10, replyCharacters: 800, resultCharacters: 800 };

interface Shape {
  turns: number;
  inputTokens: number;
  outputTokens: number;
}

/** A judge must not be paid for an estimate. */
export function muted(judge: Model): Model {
  return { ...judge, chat: () => Promise.reject(new Error("No model is called for an estimate.")) };
}

function turnsOf({ steps }: Trajectory): { reply: number; result: number }[] {
  return steps
    .filter(({ role }) => role === "agent")
    .map(({ text, calls }) => ({
      reply: text.length + JSON.stringify(calls.map((call) => [call.name, call.arguments])).length,
      result: calls.reduce((total, { result = "" }) => total + result.length, 0),
    }));
}

/** The size of an episode on the task's first instance. */
async function shapeOf(task: Task): Promise<Shape> {
  const instance = task.instances[0]!;
  const solved = task.solve && (await solveInstance(task, instance, { meter: muted }).catch(() => undefined));
  const environment = await task.start(instance, { meter: muted });
  await environment.close?.();
  const guessed = environment.tools.length ? Math.min(guess.turns, task.maxSteps ?? Infinity) : 1;
  const turns = solved
    ? turnsOf(solved)
    : Array.from({ length: guessed }, () => ({ reply: guess.replyCharacters, result: guess.resultCharacters }));
  let prompt = task.instructions.length + instance.input.length + JSON.stringify(environment.tools).length;
  const shape = { turns: turns.length, inputTokens: 0, outputTokens: 0 };
  for (const { reply, result } of turns) {
    shape.inputTokens += prompt / charactersPerToken;
    shape.outputTokens += reply / charactersPerToken;
    prompt += reply + result;
  }
  return shape;
}

function capText(budget: Budget, priced: boolean): string {
  const caps = Object.entries(budget).filter(([, cap]) => cap !== undefined);
  const texts = caps.map(([unit, cap]) => (unit === "usd" ? dollars(cap) : `${cap} ${unit}`));
  if (caps.every(([unit]) => unit === "minutes")) {
    texts.push(`the default cap of ${priced ? dollars(defaultCaps.usd) : `${defaultCaps.unpricedTokens} tokens`}`);
  }
  return texts.join(" or ");
}

export async function planOf(
  grid: { settings: number; episodes: number },
  left: Job[],
  budget: Budget = {},
): Promise<AblationPlan> {
  const shapeFor = remembered(shapeOf);
  const harnessTokens = remembered((harness: object) => JSON.stringify(harness).length / charactersPerToken);
  let [calls, tokens, usd] = [0, 0, 0];
  for (const { task, model, harness } of left) {
    const shape = await shapeFor(task);
    const usage = { ...shape, inputTokens: shape.inputTokens + shape.turns * harnessTokens(harness) };
    calls += shape.turns;
    tokens += usage.inputTokens + usage.outputTokens;
    usd += costOf(usage, model.price) ?? Number.NaN;
  }
  const recorded = grid.episodes - left.length;
  const plan = { ...grid, recorded, calls, tokens: Math.round(tokens), usd: Number.isNaN(usd) ? null : usd };
  const cap = capText(
    budget,
    left.every(({ model }) => model.price),
  );
  const size = `${grid.settings} settings, ${grid.episodes} episodes${recorded ? ` (${recorded} recorded)` : ""}`;
  const cost = `about ${calls} model calls and ${cellText(plan.tokens)} tokens (${dollars(plan.usd)})`;
  const summary = left.length ? `${size}: ${cost}, less what settings share. It stops at ${cap}.` : `${size}.`;
  return present({ ...plan, summary }, () => [{ text: summary }]);
}
