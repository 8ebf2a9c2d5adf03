import { cellText } from "../base/render.js";
import type { Interval } from "../base/terms.js";
import type { Choice } from "./choice.js";
import type { Report } from "./report-types.js";

type Findings = Omit<Report, "verdict" | "caveats" | "trajectories">;

/** Such as "+42.0 points (95% interval +31.0 to +55.0)". */
function pointsText({ estimate, low, high }: Interval): string {
  const signed = (share: number): string => `${share > 0 ? "+" : ""}${cellText(100 * share, 1)}`;
  return `${signed(estimate)} points (95% interval ${signed(low)} to ${signed(high)})`;
}

const againstFrontier = {
  within: "It is within 5 points of the frontier model",
  worse: "It is more than 5 points below the frontier model",
  unclear: "The test cannot tell whether it is within 5 points of the frontier model",
};

export function verdictOn({ arms, gain, gainOverExample, frontier, adaptedScore, testInstances }: Findings): string {
  const start = arms[0]!;
  const unchanged = arms.some(({ name, harness }) => name === "adapted" && harness === start.harness);
  const scores = `scores ${cellText(adaptedScore, 2)} on ${testInstances} held-out instances`;
  const finding = gain.low > 0 ? "Adapting helped" : gain.high < 0 ? "Adapting did harm" : "No gain was shown";
  return [
    unchanged
      ? `Nothing improved on the ${start.name} harness, which ${scores}.`
      : `${finding}: the adapted harness ${scores}, ${pointsText(gain)} against the ${start.name} one.`,
    gainOverExample && `Against one pasted example it is ${pointsText(gainOverExample)}.`,
    frontier && `${againstFrontier[frontier.verdict]}: ${pointsText(frontier)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** What a reader must know before trusting the verdict. */
export function caveatsOf(
  { arms, candidates, testLooks, testInstances, adaptedScore }: Findings,
  choice: Choice,
): string[] {
  const copying = arms.find(({ name }) => name === "nearest label")?.score.estimate;
  const missing = arms.reduce((total, arm) => total + arm.missing, 0);
  return [
    !choice.anySuccess &&
      choice.teacher.lessons === 0 &&
      "Nothing succeeded and no teacher showed how, so there was little to learn from. Supply successful trajectories (--teacher), a stronger model (--proposer or --frontier), or a solve function in the task.",
    arms.some(({ name, modelCalls }) => name === "adapted" && modelCalls === 0) &&
      "The adapted harness's code took every turn of the test, so its score says nothing about the model.",
    copying !== undefined &&
      copying >= adaptedScore &&
      `Copying the nearest training example's label, with no model, scores ${cellText(copying, 2)}, which is no lower.`,
    choice.cutShort &&
      `The budget ended the search after ${candidates.length - 1} edits. Raise it and run this again to go on.`,
    testInstances < choice.instances &&
      `Only ${testInstances} of ${choice.instances} held-out instances have a score for every harness. Run this again, with a higher budget if the cap was reached.`,
    missing > 0 && `${missing} held-out episodes are missing data, and are left out. Run this again to retry them.`,
    testLooks > 1 && `The test split has been looked at ${testLooks} times, and the interval does not allow for that.`,
  ].filter((caveat) => caveat !== false);
}
