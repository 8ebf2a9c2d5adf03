import { expect, test } from "vitest";
import { type DetectorId, detectors } from "../../src/analysis/failures/detect.js";
import { detect, failureContext, failures } from "../../src/analysis/failures/index.js";
import { failureModes } from "../../src/base/terms.js";
import type { Trajectory } from "../../src/trajectory/record.js";
import { call, episode, goodSteps, lookUp, refund, say } from "../labeling/episodes.js";

const successes = ["a", "b", "c"].map((id) => episode(id, goodSteps, { score: 1 }));
const context = failureContext(successes);
const found = (trajectory: Trajectory, known = context) =>
  detect(trajectory, known).map(({ detector, step }) => [detector, step]);

const done = say("Done.");
const policy = call("get_order", {}, "x".repeat(300));
const pages = Array.from({ length: 10 }, (_, page) => call("get_order", { page }));

const cases: Record<DetectorId, [step: number, steps: Trajectory["steps"], fields?: Partial<Trajectory>]> = {
  "call-in-text": [4, [lookUp, refund, say('<tool_call>{"name": "notify"')]],
  "malformed-reply": [3, [lookUp, say("")], { stop: "malformed" }],
  "unknown-tool": [2, [call("find", {}, "Unknown tool find.", true), ...goodSteps]],
  "bad-arguments": [2, [call("get_order", {}, "Invalid arguments: order_id is required", true), ...goodSteps]],
  "ungrounded-argument": [3, [lookUp, call("refund", { payment_id: "card_12" }), done]],
  "needless-tool": [2, [call("cancel"), ...goodSteps]],
  "no-calls": [2, [done]],
  "cut-off": [4, [lookUp, refund, { ...say("I have"), cutOff: true }]],
  "answer-format": [4, goodSteps, { feedback: "The answer is not valid JSON." }],
  overflow: [2, [lookUp], { stop: "overflow" }],
  "bulky-result": [2, [call("get_order", {}, "x".repeat(30_000)), ...goodSteps]],
  "re-query": [13, [policy, ...pages, policy, ...goodSteps]],
  "repeated-call": [3, [lookUp, ...goodSteps]],
  "ignored-error": [4, [lookUp, refund, call("refund", { again: true }, "Error: the card has expired"), done]],
  "missing-steps": [3, [lookUp, done]],
  "out-of-steps": [2, [lookUp], { stop: "max-steps" }],
  "out-of-time": [2, [lookUp], { stop: "timeout" }],
  "wrong-answer": [4, goodSteps],
};

test.each(Object.entries(cases))("%s fires alone, at the right step", (detector, [step, steps, fields]) => {
  expect(found(episode("run", steps, fields))).toEqual([[detector, step]]);
});

test("the detectors cover the five modes", () => {
  expect(new Set(Object.values(detectors).map(({ mode }) => mode))).toEqual(new Set(failureModes));
});

test("a clean run raises nothing, with its score or without, and nor does an outage", () => {
  for (const score of [1, undefined]) expect(found(episode("run", goodSteps, { score }))).toEqual([]);
  expect(found(episode("run", [], { score: undefined, missing: "The server is down." }))).toEqual([]);
});

test("a long cycle is one finding, at its second round", () => {
  const steps = Array.from({ length: 3500 }, () => [lookUp, refund]).flat();
  expect(detect(episode("run", steps))).toMatchObject([{ detector: "repeated-call", step: 4, count: 3499 }]);
});

test("polling until the result changes, and an error that is put right, are no failures", () => {
  const steps = [call("refund", {}, "Error: busy"), call("refund", {}, "pending"), call("refund", {}, "paid"), done];
  expect(found(episode("run", steps, { score: undefined }), failureContext([]))).toEqual([]);
});

test("an id is not grounded by the error that echoes it, nor faulted for its spelling", () => {
  const invented = call("get_order", { order_id: "B-555" }, "No order B-555");
  expect(found(episode("run", [invented, ...goodSteps]))).toEqual([["ungrounded-argument", 2]]);
  expect(found(episode("run", [call("get_order", { order_id: "#a100" })], { score: 1 }))).toEqual([]);
});

test("one task's successes set no norms for another", () => {
  expect(found(episode("run", [say("4")], { task: "sums" }))).toEqual([["wrong-answer", 2]]);
});

test("an answer is held to the shape of the successful ones", () => {
  const sums = ["4", "17", "1,200"].map((answer) => episode(answer, [say(answer)], { score: 1 }));
  const { findings } = failures([...sums, episode("wordy", [say("It is four.")]), episode("wrong", [say("5")])]);
  expect(findings).toMatchObject([
    { trajectory: "wordy", detector: "answer-format", mode: "instruction-following" },
    { trajectory: "wrong", detector: "wrong-answer", mode: "knowledge" },
  ]);
});

test("a mode is counted once for each trajectory", () => {
  const twice = episode("run", [call("find", {}, "Unknown tool", true), call("cancel"), ...goodSteps]);
  expect(failures([...successes, twice])).toMatchObject({
    trajectories: 4,
    failed: 1,
    modes: expect.arrayContaining([{ mode: "tool-use", trajectories: 1 }]),
  });
});

test("a wrong answer is traced to the call that the grader describes otherwise, and not to one that it confirms", () => {
  const blamed = (feedback: string) => found(episode("run", goodSteps, { feedback }));
  expect(blamed('Expected: get_order({"order_id":"A-100"}), refund({"payment_id":"gift_5"})')).toEqual([
    ["wrong-answer", 3],
  ]);
  expect(blamed('Expected: refund({"payment_id":"card_77"}), notify({})')).toEqual([["wrong-answer", 4]]);
});
