import { UserError } from "../base/errors.js";
import type { Report } from "../search/report-types.js";
import type { Trajectory } from "../trajectory/record.js";
import { type Figure, type FigureOptions, panels } from "./figure.js";
import { isReport, modelLabel } from "./reports.js";
import { scores } from "./scores.js";
import { sequences } from "./sequences.js";

/** A run's held-out trajectories, by arm. */
export async function armTrajectories(report: Report): Promise<Record<string, Trajectory[]>> {
  if (!isReport(report) || !report.trajectories) {
    throw new UserError("There are no trajectories to draw. Give the result of optimize or report, not its JSON.");
  }
  return Object.fromEntries(
    await Promise.all(report.arms.map(async ({ name }) => [name, await report.trajectories(name)])),
  );
}

/** A run in one figure: what each harness scored on the held-out instances, and the tool calls made under it. */
export async function headline(report: Report, options: FigureOptions = {}): Promise<Figure> {
  const arms = await armTrajectories(report);
  const title = `${modelLabel(report.model)} on ${report.task}, ${report.testInstances} held-out instances`;
  // A hook may take steps in the model's place, so the tool calls alone would not show who did the work.
  const calls = report.arms.map(({ name, modelCalls }) => `${name} ${modelCalls.toFixed(1)}`);
  const subtitle = `Model calls per instance: ${calls.join(", ")}.`;
  return panels(
    [
      (width) => scores(report, { width, height: 26 * report.arms.length, subtitle: "(a) Score, with 95% intervals." }),
      (width) => sequences(arms, { width, rows: 3, subtitle: "(b) What was done." }),
    ],
    { title, subtitle, ...options },
  );
}
