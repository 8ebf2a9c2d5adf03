import { join } from "node:path";
import { onTestFinished } from "vitest";
import { contentKey, type Label } from "../../src/analysis/failures/labels.js";
import { type LabelOptions, openLabels, type PageOptions, type Workbench } from "../../src/labeling/index.js";
import type { Api } from "../../src/labeling/protocol.js";
import { openStore } from "../../src/labeling/store.js";
import type { Trajectory } from "../../src/trajectory/record.js";
import { scratch } from "../support/files.js";
import { episode, goodSteps } from "./episodes.js";

export const failedRuns = (count: number) => Array.from({ length: count }, (_, at) => episode(`run-${at}`, goodSteps));

export const logOf = (runs: Trajectory[]) =>
  runs.map((run) => `${JSON.stringify({ harnessLab: 1, ...run })}\n`).join("");

export const fresh = (runs: Trajectory[], options: LabelOptions = {}) =>
  openLabels(runs, { dir: join(scratch(), "labels"), ...options });

/** Stores one label for each run that has modes. The first mode is the root cause. */
export function give(
  { dir }: Workbench,
  rater: string,
  runs: Trajectory[],
  modesOf: (run: Trajectory, at: number) => string[] | undefined,
  more: Partial<Label> = {},
) {
  const labels = runs.flatMap((run, at) => {
    const modes = modesOf(run, at);
    if (!modes) return [];
    const opinion = { modes, rootCause: modes[0], strategies: [], note: "", noFault: !modes.length || undefined };
    return { item: contentKey(run), rater, by: "person" as const, ...opinion, ...more };
  });
  openStore(dir).append(labels);
}

/** Starts the page's server, and speaks to it as the page does. */
export async function connect(workbench: Workbench, options: PageOptions = { rater: "ann" }) {
  const page = await workbench.page(options);
  onTestFinished(page.close);
  return async <Name extends keyof Api>(name: Name, request: Parameters<Api[Name]>[0]) => {
    const response = await fetch(page.url.replace("/?", `/api/${name}?`), {
      method: "POST",
      body: JSON.stringify(request),
    });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as ReturnType<Api[Name]>;
  };
}

export const everything = { show: "failed", status: "any", order: "random" } as const;
export const turnOn = (name: string) => ({ codes: [{ list: "modes" as const, name, on: true }] });
