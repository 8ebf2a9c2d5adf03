import { genericHarness } from "../agent/harness.js";
import { diffHarness } from "../agent/harness-files.js";
import { escapeHtml, toHtml } from "../base/render.js";
import { type Block, columnsOf, viewOf } from "../base/view.js";
import type { Report } from "../search/report-types.js";
import { reportView } from "../search/report-view.js";
import { saveAs } from "./files.js";
import { attribution, scores } from "./scores.js";
import { pareto, searchProgress } from "./search.js";

const style = `body{font:15px/1.5 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem;color:#1a1a1a;background:#fff}
h4{font-size:1.25rem;margin:2rem 0 .5rem}table{border-collapse:collapse;margin:1.25rem 0}th{border-bottom:1px solid #888}
td,th{padding:.2rem 1rem .2rem 0;vertical-align:top}p:has(img){display:inline-block;margin:.5rem 1.5rem .5rem 0}
pre{font-size:12px;background:#f6f6f6;padding:1rem;overflow-wrap:anywhere}`;

/** Writes a search's report as one HTML file that needs nothing else. */
export async function saveReport(report: Report, path: string): Promise<void> {
  const raced = report.candidates.some(({ score, outcome }) => score !== null && outcome !== "dropped");
  const drawn = [
    scores(report),
    ...(raced ? [searchProgress(report), pareto(report)] : []),
    ...(report.components.some(({ worth }) => worth) ? [attribution(report)] : []),
  ];
  const edits = report.candidates.map(({ index, outcome, score, instances, proposer, reason }) => ({
    "#": index,
    outcome,
    score,
    instances,
    proposer,
    reason,
  }));
  const blocks: Block[] = [
    ...reportView(report),
    ...(await Promise.all(drawn.map(async (figure) => ({ svg: await figure.svg(), alt: figure.description })))),
    { heading: "What the search tried, on validation instances" },
    { table: { columns: columnsOf(Object.keys(edits[0]!)), rows: edits } },
    { heading: "The adapted harness" },
    ...viewOf(diffHarness(genericHarness, report.harness))!,
  ];
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${escapeHtml(`${report.task} on ${report.model}`)}</title><style>${style}</style>`;
  await saveAs([path], { ".html": () => `<!doctype html>\n<html lang="en">${head}\n${toHtml(blocks)}</html>\n` });
}
