import { type AgentOptions, type AgentResult, runAgent } from "../agent/deploy.js";
import { type DetectorId, detect } from "../analysis/failures/index.js";
import { UserError } from "../base/errors.js";
import { meanOfKnown } from "../base/lists.js";
import { type Interval, totalUsage } from "../base/terms.js";
import { present } from "../base/view.js";
import type { Model } from "../models/contract.js";
import { type Production, productionOf } from "../runs/measures.js";
import { meanInterval } from "../stats/scores.js";
import { intervalText } from "../stats/show.js";
import type { Trajectory } from "../trajectory/record.js";
import type { Report } from "./report-types.js";

const stopped: DetectorId[] = ["overflow", "malformed-reply", "out-of-steps", "out-of-time", "cut-off"];
const fumbled: DetectorId[] = [
  ...stopped,
  "call-in-text",
  "unknown-tool",
  "bad-arguments",
  "ignored-error",
  "no-calls",
];

/** The score and the feedback are taken away, since production has no grader. */
function signsIn({ score: _, feedback: __, ...ungraded }: Trajectory): DetectorId[] {
  return detect(ungraded).map(({ detector }) => detector);
}

/** When to hand an episode over, from the rarest rule to the commonest. They are fixed, and so not fitted to a test. */
const rules = {
  never: () => false,
  "stopped short": (run) => signsIn(run).some((sign) => stopped.includes(sign)),
  "fumbled a call": (run) => signsIn(run).some((sign) => fumbled.includes(sign)),
  "any sign": (run) => signsIn(run).length > 0,
  always: () => true,
} satisfies Record<string, (run: Trajectory) => boolean>;

export type CascadeRule = keyof typeof rules;

export interface CascadePoint extends Production {
  name: CascadeRule;
  /** The share of episodes handed over. */
  escalated: number;
  score: Interval;
}

/** Cost against score under each rule, from the held-out episodes of a search that had a frontier model. */
export async function cascade(report: Report): Promise<CascadePoint[]> {
  const keyOf = ({ instance, trial }: Trajectory): string => `${trial} ${instance}`;
  const frontier = new Map((await report.trajectories("frontier")).map((run) => [keyOf(run), run]));
  if (frontier.size === 0)
    throw new UserError("A cascade needs the frontier model's episodes. Run optimize with a frontier model.");
  const own = (await report.trajectories("adapted")).filter((run) => frontier.has(keyOf(run)));
  const points = (Object.keys(rules) as CascadeRule[]).map((name) => {
    const outcomes = own.map((first) => {
      if (!rules[name](first)) return first;
      const second = frontier.get(keyOf(first))!;
      if (name === "always") return second;
      return {
        ...second,
        usage: totalUsage([first.usage, second.usage]),
        seconds: (first.seconds ?? 0) + (second.seconds ?? 0),
      };
    });
    const { estimate, low, high } = meanInterval(outcomes);
    const escalated = meanOfKnown(outcomes.map((outcome, index) => Number(outcome !== own[index])))!;
    return { name, escalated, score: { estimate, low, high }, ...productionOf(outcomes) };
  });
  const columns = [
    { key: "name", label: "hand over" },
    { key: "escalated", digits: 2 },
    { key: "score" },
    { key: "costUsd", label: "$ an instance" },
    { key: "tokens" },
    { key: "seconds" },
  ];
  return present(points, () => [
    { table: { columns, rows: points.map((point) => ({ ...point, score: intervalText(point.score, 2) })) } },
  ]);
}

export interface CascadeOptions extends AgentOptions {
  frontier: Model;
  when: CascadeRule;
  /** Undoes what the small model did. The curve was measured with the frontier model starting afresh. */
  reset?: (attempt: Trajectory) => void | Promise<void>;
}

/** Runs the small model with its harness, and on a sign of failure gives the request to the frontier model. */
export async function runCascade({
  frontier,
  when,
  reset,
  ...options
}: CascadeOptions): Promise<AgentResult & { escalated: boolean }> {
  if (!Object.hasOwn(rules, when))
    throw new UserError(`There is no rule "${when}". Give one of: ${Object.keys(rules).join(", ")}.`);
  if (when !== "always") {
    const attempt = await runAgent(options);
    if (!rules[when](attempt.trajectory)) return { ...attempt, escalated: false };
    await reset?.(attempt.trajectory);
  }
  return { ...(await runAgent({ ...options, model: frontier, harness: undefined })), escalated: true };
}
