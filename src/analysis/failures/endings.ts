import { answerOf, type StopReason } from "../../trajectory/record.js";
import {
  type Detector,
  isErrorResult,
  type PlacedCall,
  quote,
  type Sign,
  type Subject,
  signAt,
  words,
} from "./detector.js";
import { answerShape, enoughRuns } from "./norms.js";

export function stoppedBy(reason: StopReason, evidence: string): Detector["find"] {
  return ({ trajectory, lastStep }) => (trajectory.stop === reason ? [{ step: lastStep, evidence }] : []);
}

export function cutOffReplies({ trajectory }: Subject): Sign[] {
  return trajectory.steps.flatMap(({ cutOff, text }, index) =>
    cutOff ? { step: index + 1, evidence: `The reply hit the output limit at ${quote(text.slice(-80))}` } : [],
  );
}

function choseToStop({ trajectory }: Subject): boolean {
  return (trajectory.stop ?? "finished") === "finished";
}

export function noCalls(subject: Subject): Sign[] {
  const { trajectory, calls, norms, lastStep } = subject;
  const toolsAreUsed = norms.runs ? norms.tools.size > 0 : Boolean(trajectory.tools?.length);
  if (calls.length || !toolsAreUsed || !choseToStop(subject)) return [];
  return [{ step: lastStep, evidence: `Finished without calling a tool: ${quote(answerOf(trajectory))}` }];
}

export function missingSteps(subject: Subject): Sign[] {
  const { calls, norms, lastStep } = subject;
  if (!calls.length || !choseToStop(subject)) return [];
  const done = new Set(calls.filter((call) => !isErrorResult(call)).map((call) => call.name));
  const missing = [...norms.tools]
    .filter(([name, runs]) => runs === norms.runs && !done.has(name))
    .map(([name]) => name);
  const evidence = `Finished without ${missing.join(", ")}, which every successful run calls (${norms.runs} seen)`;
  return missing.length ? [{ step: lastStep, tool: missing[0], evidence }] : [];
}

const complaintOfForm =
  /\bformat|not (valid )?JSON|invalid JSON|(could not|cannot|failed to) parse|no (final )?answer/i;

export function wrongFormat(subject: Subject): Sign[] {
  const { trajectory, norms, lastStep: step } = subject;
  const { feedback = "" } = trajectory;
  if (!choseToStop(subject)) return [];
  if (complaintOfForm.test(feedback)) return [{ step, evidence: `The grader faults the form: ${quote(feedback)}` }];
  const [usual] = norms.shapes;
  const answer = answerOf(trajectory);
  const shape = answerShape(answer);
  // Where tools do the work, a closing remark may take any form but JSON.
  const graded = usual === "JSON" || (usual !== "prose" && !norms.tools.size);
  if (norms.runs < enoughRuns || norms.shapes.size > 1 || !graded || shape === usual) return [];
  return [{ step, evidence: `Successful runs answer with ${usual}, and this with ${shape}: ${quote(answer)}` }];
}

/** The last call that worked, whose tool the feedback names, and one of whose values it does not hold. */
function disputedCall({ trajectory: { feedback = "" }, calls }: Subject): PlacedCall | undefined {
  const said = new Set(words(feedback));
  const named = new Set(feedback.match(/[\w-]+/g));
  return calls.findLast(
    (call) =>
      named.has(call.name) &&
      !isErrorResult(call) &&
      !words(JSON.stringify(Object.values(call.arguments))).every((word) => said.has(word)),
  );
}

export function wrongAnswer(subject: Subject): Sign[] {
  const { trajectory, lastStep } = subject;
  const grounds = trajectory.feedback
    ? `the grader says ${quote(trajectory.feedback)}`
    : `it scored ${trajectory.score}`;
  const call = disputedCall(subject);
  if (call) return [signAt(call, `This call of ${call.name} is not the one described: ${grounds}`)];
  return [{ step: lastStep, evidence: `No step shows a fault, yet ${grounds}` }];
}
