import { unique } from "../base/lists.js";
import { embeddedModels } from "../models/local/weights.js";
import type { Report } from "../search/report-types.js";
import { type Figure, type FigureOptions, panels } from "./figure.js";
import { listOf } from "./values.js";

export type Reports = Report | readonly Report[];

export function isReport(row: unknown): row is Report {
  return typeof row === "object" && row !== null && "arms" in row;
}

export function areReports(data: unknown): data is Reports {
  const rows = listOf(data);
  return rows.length > 0 && rows.every(isReport);
}

/** A reader of a paper cannot know what "local" stands for. */
export function modelLabel(name: string): string {
  return Object.hasOwn(embeddedModels, name) ? embeddedModels[name]!.repo.replace(/^.*\/|-Instruct$/g, "") : name;
}

/** Names each run's task so that none hides another: by its templates where those vary, and then "task (2)" and so on. */
export function distinctReports(reports: readonly Report[]): Report[] {
  const byTask = Map.groupBy(reports, ({ task }) => task);
  const seen = new Map<string, number>();
  return reports.map((report) => {
    const templates = report.templates ?? 1;
    const varied = templates > 1 && unique(byTask.get(report.task)!.map((run) => run.templates)).length > 1;
    const task = varied ? `${report.task}, ${templates} templates` : report.task;
    const key = JSON.stringify([task, report.model]);
    const repeat = seen.set(key, (seen.get(key) ?? 0) + 1).get(key)!;
    return { ...report, model: modelLabel(report.model), task: repeat > 1 ? `${task} (${repeat})` : task };
  });
}

/** Names a row by its model, and by its task too where there are several. */
export function pairNamer(rows: readonly { task: string }[]): (row: { task: string; model: string }) => string {
  const several = unique(rows.map(({ task }) => task)).length > 1;
  return ({ task, model }) => (several ? `${task}, ${modelLabel(model)}` : modelLabel(model));
}

/** Draws one report as it is, and several as a titled panel each. */
export function panelPerReport<Options extends FigureOptions>(
  data: Reports,
  options: Options,
  draw: (report: Report, options: Options) => Figure,
  wide = false,
): Figure {
  const reports = distinctReports(listOf(data));
  if (reports.length === 1) return draw(listOf(data)[0]!, options);
  const nameOf = pairNamer(reports);
  return panels(
    reports.map((report) => (width) => draw(report, { ...options, width, title: nameOf(report), subtitle: undefined })),
    options,
    wide,
  );
}
