import { unique } from "../base/lists.js";
import type { CandidateRow } from "../search/report-types.js";
import { layerOf, pixels } from "./axes.js";
import { type Figure, type FigureOptions, figureOf, widthOf } from "./figure.js";
import { areReports, panelPerReport } from "./reports.js";
import { type Candidates, candidatesOf } from "./search.js";
import { faint, ink, legendFor, muted, seriesEncoding, smallFont } from "./theme.js";
import { percent } from "./values.js";

const rowHeight = 16;
const treeLeft = 112;
/** Past this many candidates, dropped ones without children are left out. */
const mostRows = 40;

/** Depth first under each candidate's first parent, so that no two branches cross. */
function treeOrder(rows: CandidateRow[]): (CandidateRow & { depth: number })[] {
  const indexes = new Map(rows.map(({ id, index }) => [id, index]));
  const children = Map.groupBy(rows, ({ parents: [parent = ""], index }) =>
    indexes.get(parent)! < index ? indexes.get(parent) : undefined,
  );
  const under = (parent: number | undefined, depth: number): ReturnType<typeof treeOrder> =>
    (children.get(parent) ?? []).flatMap((row) => [{ ...row, depth }, ...under(row.index, depth + 1)]);
  return under(undefined, 0);
}

/** The family tree of a search: each candidate under its parent, with the reason for it and its score. */
export function lineage(data: Candidates, options: FigureOptions = {}): Figure {
  if (areReports(data)) return panelPerReport(data, options, ({ candidates }, own) => lineage(candidates, own), true);
  const all = candidatesOf(data);
  const parents = new Set(all.flatMap((row) => row.parents));
  const rows = treeOrder(
    all.filter(({ id, outcome }) => all.length <= mostRows || outcome !== "dropped" || parents.has(id)),
  );
  const width = widthOf(options, "double");
  const indent = Math.min(16, ((width - treeLeft) * 0.35) / Math.max(1, ...rows.map(({ depth }) => depth)));
  const nodes = rows.map(({ id, index, parents, outcome, reason, score, instances, depth }, position) => ({
    id,
    parents,
    series: outcome,
    x: treeLeft + depth * indent,
    y: (position + 1.5) * rowHeight,
    text: `#${index}  ${reason.replace(/\s+/g, " ")}`,
    score: score === null ? "–" : percent(score, `The score of candidate ${index}`).estimate.toFixed(1),
    instances,
  }));
  const series = unique(rows.map(({ outcome }) => outcome));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const edges = nodes.flatMap(({ parents, x, y }) =>
    parents.flatMap((id, rank) => {
      const from = byId.get(id);
      if (!from) return [];
      const bend = { x: from.x, y, merge: rank > 0 };
      return [from, { x, y }].map((end) => ({ ...bend, x2: end.x, y2: end.y }));
    }),
  );
  const columns = [
    { field: "score", title: "Score (%)", right: 44 },
    { field: "instances", title: "Instances", right: 96 },
  ];
  const shade = { expr: `datum.series === 'dropped' ? '${muted}' : '${ink}'` };
  const layer = [
    ...layerOf(
      edges,
      { type: "rule", color: faint, strokeDash: { expr: "datum.merge ? [2, 2] : null" } },
      { x2: { field: "x2" }, y2: { field: "y2" } },
    ),
    ...layerOf(nodes, { type: "point" }, seriesEncoding(series, legendFor(series, width))),
    ...layerOf(
      nodes,
      { type: "text", align: "left", dx: 9, color: shade, limit: { expr: `${width - 10} - datum.x` } },
      { text: { field: "text" } },
    ),
    ...columns.flatMap(({ field, title, right }) => [
      ...layerOf(nodes, { type: "text", align: "right", color: shade }, { x: { value: right }, text: { field } }),
      ...layerOf(
        [{ y: rowHeight / 2 }],
        { type: "text", align: "right", fontSize: smallFont, color: muted },
        { x: { value: right }, text: { value: title } },
      ),
    ]),
  ];
  const remark = rows.length < all.length ? `${all.length - rows.length} dropped candidates are left out.` : undefined;
  const chart = { width, height: (nodes.length + 1) * rowHeight, encoding: { x: pixels("x"), y: pixels("y") }, layer };
  const description =
    "Each candidate under its parent, with its score in the search. A dotted line joins a further parent.";
  return figureOf(chart, { description, remark }, width, options);
}
