import { unique } from "../base/lists.js";
import { type Alignment, type AlignmentOptions, alignmentOf, type TrajectoryGroups } from "./alignment.js";
import { layerOf, pixels } from "./axes.js";
import { type Figure, type FigureOptions, figureOf, type Spec, widthOf } from "./figure.js";
import { fontSize, shorten, textWidth, widest } from "./fonts.js";
import { faint, ink, muted, smallFont } from "./theme.js";

/** Okabe and Ito's hues, lightened to carry a letter. The letter names the tool, also in greyscale. */
const tints = ["#8cc3e6", "#f3c965", "#86d1b8", "#e3b1cd", "#f0a579", "#f5ee8f", "#c9e6f7", "#bfbfbf"];
const letters = "ABCDEFGHJKLMNPRSTUVWXYZ";
const rowHeight = 15;
const narrowestCell = 11;

/** The key to the letters, in lines that fit `width`. */
function keyOf(names: string[], width: number): { name: string; x: number; line: number; label: string }[] {
  let [x, line] = [0, 0];
  return names.map((name) => {
    const label = shorten(name, width - 30, smallFont);
    const room = textWidth(label, smallFont) + 26;
    if (x && x + room - 10 > width) [x, line] = [0, line + 1];
    x += room;
    return { name, label, x: x - room, line };
  });
}

/** The tools that get a letter, in the order of the typical sequence. */
function lettered(calls: { name: string }[], { centre }: Alignment): string[] {
  const uses = [...Map.groupBy(calls, ({ name }) => name)].sort((a, b) => b[1].length - a[1].length);
  const common = uses.slice(0, letters.length).map(([name]) => name);
  return unique([...centre, ...common]).filter((name) => common.includes(name));
}

function text(text: string, x: number, y: number, style: object = {}): object {
  return { text, x, y, align: "left", color: ink, size: smallFont, ...style };
}

/** The commonest sequences of tool calls, aligned to a typical one. Give named groups to compare harnesses or models. */
export function sequences(data: TrajectoryGroups, options: FigureOptions & AlignmentOptions = {}): Figure {
  const alignment = alignmentOf(data, options, (widthOf(options, "double") - 160) / narrowestCell);
  const groups = unique(alignment.rows.map(({ group }) => group));
  const rows = alignment.rows.map((row, index) => ({
    ...row,
    columns: row.cells.map(({ column }) => column),
    y: (index + 1.5) * rowHeight + groups.indexOf(row.group) * 8,
  }));
  const length = Math.max(...rows.map(({ columns }) => (columns.at(-1) ?? 0) + 1));
  const width = widthOf(options, length > 16 ? "double" : "single");
  const gutter = Math.min(widest(groups), Math.round(width / 4));
  const scored = rows.some(({ score }) => score !== null);
  const [runsRight, left] = [gutter + 26, gutter + (scored ? 86 : 36)];
  const fitting = Math.min(length, Math.floor((width - left) / narrowestCell) - 1);
  const cell = Math.min(20, (width - left) / (fitting + 1));

  const calls = rows.flatMap(({ cells, y }) =>
    cells.flatMap(({ column, name }) =>
      column < fitting && name !== undefined ? [{ name, x: left + column * cell, y }] : [],
    ),
  );
  const folds = rows.flatMap(({ cells, y }) =>
    cells.flatMap(({ column, folded }) =>
      column < fitting && folded
        ? [{ x: left + column * cell, y, size: 2 * cell, fill: "white", letter: `+${folded}` }]
        : [],
    ),
  );
  const named = lettered(calls, alignment);
  const others = calls.some(({ name }) => !named.includes(name)) ? ["other tools"] : [];
  const key = keyOf([...named, ...others], width).map((entry) => ({
    ...entry,
    y: rows.at(-1)!.y + (entry.line + 1.5) * rowHeight,
  }));
  const tilesOf = (own: typeof calls, size: number): object[] =>
    own.map(({ name, x, y }) => {
      const rank = named.indexOf(name);
      return { x: x + size / 2, y, size, fill: tints[rank % tints.length] ?? "#eeeeee", letter: letters[rank] ?? "·" };
    });
  const tiles = [...tilesOf(calls, cell), ...folds, ...tilesOf(key, 14)];
  const [right, quiet] = [{ align: "right" }, { color: muted }];
  const texts = [
    text("Runs", runsRight, rowHeight / 2, { ...right, ...quiet }),
    ...(scored ? [text("Score (%)", left - 10, rowHeight / 2, { ...right, ...quiet })] : []),
    text("Tool calls", left, rowHeight / 2, quiet),
    ...rows.flatMap(({ group, columns, runs, score, y }, index) => [
      ...(group && group !== rows[index - 1]?.group ? [text(shorten(group, gutter), 0, y, { size: fontSize })] : []),
      text(String(runs), runsRight, y, right),
      ...(score === null ? [] : [text((100 * score).toFixed(0), left - 10, y, right)]),
      ...(columns.length ? [] : [text("none", left, y, quiet)]),
      ...(columns.at(-1)! >= fitting ? [text("…", left + fitting * cell, y)] : []),
    ]),
    ...key.map(({ label, x, y }) => text(label, x + 17, y)),
  ];
  const threads = rows.flatMap(({ columns, y }) => {
    const [x, x2] = [columns[0]!, columns.at(-1)!].map((column) => left + Math.min(fitting - 0.2, column + 0.5) * cell);
    return columns.length > 1 ? [{ x, x2, y }] : [];
  });

  const own = (field: string): Spec => ({ expr: `datum.${field}` });
  const layer = [
    ...layerOf(threads, { type: "rule", color: faint }, { x2: { field: "x2" } }),
    ...layerOf(tiles, { type: "rect", fill: own("fill"), width: own("size - 1"), height: rowHeight - 2 }),
    ...layerOf(tiles, { type: "text", fontSize: smallFont, dy: 0.5 }, { text: { field: "letter" } }),
    ...layerOf(
      texts,
      { type: "text", align: own("align"), color: own("color"), fontSize: own("size") },
      { text: { field: "text" } },
    ),
  ];
  const height = Math.ceil((key.at(-1) ?? rows.at(-1)!).y + rowHeight / 2);
  const shown = rows.reduce((total, { runs }) => total + runs, 0);
  const remark = shown < alignment.runs ? `The commonest sequences: ${shown} of ${alignment.runs} runs.` : undefined;
  const description =
    "Each distinct sequence of tool calls, aligned to a typical one of those that scored best. +n stands for n more calls.";
  const chart = { width, height, encoding: { x: pixels("x"), y: pixels("y") }, layer };
  return figureOf(chart, { description, remark }, width, options);
}
