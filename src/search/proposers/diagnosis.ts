import { harnessId } from "../../agent/harness.js";
import { detectors } from "../../analysis/failures/detect.js";
import { detect, type Finding, failureContext } from "../../analysis/failures/index.js";
import { contentHash } from "../../base/json.js";
import { succeeded, type Trajectory } from "../../trajectory/record.js";
import type { Brief, Citation, Proposal, Proposer } from "../contract.js";
import { withComponents } from "../edits.js";
import { type Rules, studyRuns } from "../rules/learn.js";
import { exampleOf, typicalRuns } from "./lessons.js";
import { type Learned, type Remedy, remedies } from "./remedies.js";

const perRound = 3;

/** Cites a step by the start of what it holds. */
export function cite(trajectory: Trajectory, step: number = trajectory.steps.length): Citation {
  const { text, calls } = trajectory.steps[step - 1]!;
  const quote =
    [calls[0]?.name, text, trajectory.feedback, trajectory.stop].find((one) => /[\p{L}\p{N}]/u.test(one ?? "")) ?? "";
  return { trajectory: trajectory.id, step, quote: quote.slice(0, 80) };
}

export function failuresIn({ trajectories }: Brief): Trajectory[] {
  return trajectories.filter((trajectory) => succeeded(trajectory) === false);
}

/** Round after round brings the same successes, so it keeps its last study, which takes longer than all else. */
export function learner(): (brief: Brief) => Learned {
  let latest: { key: string; study: Promise<(purity: number) => Rules> } | undefined;
  return (brief) => ({
    brief,
    all: brief.successes.map(exampleOf),
    typical: (count) => typicalRuns(brief.successes, count).map(exampleOf),
    async rules(purity) {
      const key = contentHash(brief.successes.map(({ steps }) => steps));
      if (latest?.key !== key) latest = { key, study: studyRuns(brief.successes) };
      return (await latest.study)(purity);
    },
  });
}

export function applies({ needs }: Remedy, { all }: Learned): boolean {
  return !needs || all.some(({ calls }) => needs === "successes" || calls.length > 0);
}

/** The failing steps that call for a remedy: by the detectors' findings, or by people's labels of the same mode. */
function groundsFor(
  { signs }: Remedy,
  failed: { trajectory: Trajectory; findings: Finding[] }[],
  brief: Brief,
): { citation: Citation; why: string }[] {
  return failed.flatMap(({ trajectory, findings }) => {
    const finding = findings.find(({ detector }) => !signs || signs.includes(detector));
    if (finding) return [{ citation: cite(trajectory, finding.step), why: `${finding.mode} (${finding.detector})` }];
    const modes: string[] = (signs ?? []).map((sign) => detectors[sign].mode);
    const label = brief.labels(trajectory).find(({ lineage }) => lineage.some((mode) => modes.includes(mode)));
    if (label)
      return [
        { citation: cite(trajectory, label.step), why: `${label.modes.join(", ")} (labelled by ${label.rater})` },
      ];
    return signs ? [] : [{ citation: cite(trajectory), why: "a wrong result" }];
  });
}

/** The proposer that costs nothing. It maps detected failure modes to remedies, which it learns from successes. */
export function diagnosis(): Proposer {
  const learnFrom = learner();
  return {
    name: "diagnosis",
    bold: true,
    async propose(brief) {
      const context = failureContext(brief.successes, { contextWindow: brief.model.contextWindow });
      const failed = failuresIn(brief).map((trajectory) => ({ trajectory, findings: detect(trajectory, context) }));
      const learned = learnFrom(brief);
      const tried = new Set([brief.parent, ...brief.memory.map(({ harness }) => harness)].map(harnessId));
      const proposals: Proposal[] = [];
      for (const remedy of remedies) {
        const grounds = groundsFor(remedy, failed, brief);
        if (proposals.length === perRound || grounds.length === 0 || !applies(remedy, learned)) continue;
        const harness = withComponents(brief.parent, await remedy.build(learned));
        if (tried.has(harnessId(harness))) continue;
        tried.add(harnessId(harness));
        const reason = `${remedy.does}, against ${grounds[0]!.why}.`;
        proposals.push({ harness, reason, citations: grounds.slice(0, 3).map(({ citation }) => citation) });
      }
      return proposals;
    },
  };
}
