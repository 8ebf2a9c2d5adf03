// How often the detectors hit what people labelled, and how often they fault a successful run. Reads ../shared.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { detect, failureContext } from "../dist/analysis/failures/index.js";
import { type Finding, loadTrajectories, meanInterval, type Trajectory } from "../dist/index.js";

const traces = join(import.meta.dirname, "../../shared/traces");
if (!existsSync(traces)) {
  console.log("skipped: ../shared is absent");
  process.exit(0);
}

interface Truth {
  trajectory_id: number;
  failures: { failure_id: number; step_number: number }[];
  root_cause: { failure_id: number };
}

function show(what: string, flags: boolean[]): void {
  const { estimate, low, high } = meanInterval(flags);
  const percent = (share: number): string => (100 * share).toFixed(0);
  const count = `${flags.filter(Boolean).length} of ${flags.length}`;
  console.log(`  ${what.padEnd(52)}${count}, ${percent(estimate)}% (${percent(low)}–${percent(high)})`);
}

/** The run is left out of the norms, so that it is not compared with itself. */
function findingsIn(run: Trajectory, all: Trajectory[], changes: Partial<Trajectory> = {}): Finding[] {
  return detect({ ...run, ...changes }, failureContext(all.filter((other) => other !== run)));
}

const folder = join(traces, "labelled/microsoft__AgentRx");
const logPath = join(folder, "tau_retail/tau_dataset_failed.json");
const truths: Truth[] = JSON.parse(readFileSync(join(folder, "ground_truth/tau_ground_truth.json"), "utf8"));
const raw: { task_id: number; traj: { role: string }[] }[] = JSON.parse(readFileSync(logPath, "utf8"));
const failed = await loadTrajectories(logPath);

const labelled = truths.map(({ trajectory_id, failures, root_cause }) => {
  const position = raw.findIndex(({ task_id }) => task_id === trajectory_id);
  // Their steps count tool results, which belong to the call's step here.
  const stepOf = ({ step_number }: Truth["failures"][number]): number =>
    raw[position]!.traj.slice(0, step_number).filter(({ role }) => role !== "tool").length;
  const root = failures.filter(({ failure_id }) => failure_id === root_cause.failure_id);
  return { run: failed[position]!, wrong: failures.map(stepOf), root: root.map(stepOf) };
});

// Without a tool, the catch-all fires on any failed run and points at nothing.
const pointing = (run: Trajectory): Finding[] =>
  findingsIn(run, failed).filter(({ detector, tool }) => detector !== "wrong-answer" || tool);
const guessers: Record<string, (run: Trajectory) => { step: number }[]> = {
  detectors: pointing,
  "detectors without wrong-answer": (run) => pointing(run).filter(({ detector }) => detector !== "wrong-answer"),
  "baseline: always the last call": ({ steps }) => [{ step: steps.findLastIndex(({ calls }) => calls.length) + 1 }],
};
for (const [name, guess] of Object.entries(guessers)) {
  const cited = labelled.map(({ run }) => guess(run).map(({ step }) => step));
  const hits = (truth: "wrong" | "root"): boolean[] =>
    labelled.map((known, at) => known[truth].some((step) => cited[at]!.includes(step)));
  console.log(`AgentRx's failed runs, ${name} (${cited.flat().length} steps cited)`);
  show(
    "cites a step",
    cited.map((steps) => steps.length > 0),
  );
  show("cites a step labelled as wrong", hits("wrong"));
  show("cites the root cause's step", hits("root"));
}

const tau = await loadTrajectories(join(traces, "tau-bench"));
const passed = tau.filter(({ score }) => score === 1);
const unscored = { score: undefined, feedback: undefined };
const fires = (runs: Trajectory[], changes = {}, id?: string): boolean[] =>
  runs.map((run) => findingsIn(run, tau, changes).some(({ detector }) => !id || detector === id));
console.log("tau-bench's runs with any finding");
show("successful, score known", fires(passed));
show("successful, score hidden", fires(passed, unscored));
for (const id of new Set(passed.flatMap((run) => findingsIn(run, tau, unscored).map(({ detector }) => detector)))) {
  show(`  ${id}`, fires(passed, unscored, id));
}
const notPassed = tau.filter(({ score }) => score === 0);
show("failed, score hidden", fires(notPassed, unscored));
