import { type FailureMode, failureModes } from "../../base/terms.js";
import { type Block, columnsOf, present } from "../../base/view.js";
import { succeeded, type Trajectory } from "../../trajectory/record.js";
import { type DetectorId, detect, type Finding } from "./detect.js";
import { type FailureContext, failureContext } from "./norms.js";

export interface Failures {
  /** Those examined, which leaves out episodes lost to an outage. */
  trajectories: number;
  failed: number;
  /** How many trajectories show each mode. One may show several. */
  modes: { mode: FailureMode; trajectories: number }[];
  /** The detectors that fired, commonest first, each with its first finding. */
  detectors: { detector: DetectorId; mode: FailureMode; trajectories: number; example: Finding }[];
  findings: Finding[];
}

function view({ trajectories, failed, modes, detectors }: Failures): Block[] {
  const heading = { heading: `Failure modes in ${trajectories} trajectories, of which ${failed} failed` };
  if (!detectors.length) return [heading, { text: "No detector fired." }];
  const rows = detectors.map(({ example, ...row }) => ({
    ...row,
    example: `${example.trajectory}, step ${example.step}: ${example.evidence}`,
  }));
  const guessed = detectors.find(({ detector }) => detector === "wrong-answer")?.trajectories;
  return [
    heading,
    { table: { columns: [{ key: "mode" }, { key: "trajectories" }], rows: modes } },
    ...(guessed
      ? [{ text: `Knowledge is a guess: it holds the ${guessed} failures that no other rule explains.` }]
      : []),
    { table: { columns: columnsOf(["detector", "mode", "trajectories", "example"]), rows } },
    { text: "These are signs found by rules. To confirm them, run: harness-lab label <paths…>" },
  ];
}

/** Runs every detector. By default the successful runs among `trajectories` show what is normal. */
export function failures(trajectories: Trajectory[], context: FailureContext = failureContext(trajectories)): Failures {
  const examined = trajectories.filter(({ missing }) => missing === undefined);
  const found = examined.map((trajectory) => detect(trajectory, context));
  const findings = found.flat();
  const showing = (test: (finding: Finding) => boolean): number => found.filter((own) => own.some(test)).length;
  const result: Failures = {
    trajectories: examined.length,
    failed: examined.filter((trajectory) => succeeded(trajectory) === false).length,
    modes: failureModes.map((mode) => ({ mode, trajectories: showing((finding) => finding.mode === mode) })),
    detectors: [...Map.groupBy(findings, (finding) => finding.detector)]
      .map(([detector, [example]]) => ({
        detector,
        mode: example!.mode,
        trajectories: showing((finding) => finding.detector === detector),
        example: example!,
      }))
      .sort((a, b) => b.trajectories - a.trajectories),
    findings,
  };
  return present(result, () => view(result));
}
