import { UserError } from "../base/errors.js";
import { maxBy, unique } from "../base/lists.js";
import { turnsText } from "../runs/grid/design.js";
import type { Ablation, Setting } from "../runs/grid/result.js";
import { differenceAxis } from "./axes.js";
import { type Band, bands } from "./bands.js";
import type { Figure, FigureOptions } from "./figure.js";
import { type GridOptions, type GridRow, grid } from "./grid.js";
import { pairNamer } from "./reports.js";
import { nonEmpty, percent, signed } from "./values.js";

export interface AblationOptions {
  /** The share of episodes that overflowed, in place of the score. */
  measure?: "score" | "overflow";
}

/** One dial runs across. A row is named by the first of the others, and by any further one that left its usual level. */
function gridOf({ settings }: Ablation, measure: "score" | "overflow", chosen?: string): [GridRow[], GridOptions] {
  const dials = unique(nonEmpty(settings, "the result of ablate").flatMap((setting) => Object.keys(setting.dials)));
  const across = chosen ?? dials[1] ?? dials[0]!;
  if (!dials.includes(across)) throw new UserError(`There is no dial "${across}". Give one of ${dials.join(", ")}.`);
  const [down, ...further] = dials.filter((dial) => dial !== across);
  const usual = further.map(
    (dial) =>
      maxBy(
        Map.groupBy(settings, (setting) => setting.dials[dial]),
        ([, own]) => own.length,
      )![0],
  );
  const rowOf = ({ dials: levels }: Setting): string => {
    const turned = further.filter((dial, index) => levels[dial] !== usual[index]).map((dial) => [dial, levels[dial]]);
    return [down && String(levels[down] ?? "unset"), turnsText(Object.fromEntries(turned))].filter(Boolean).join(", ");
  };
  const panelOf = pairNamer(settings);
  const rows = settings.map((setting) => ({
    row: rowOf(setting),
    column: String(setting.dials[across] ?? "unset"),
    panel: panelOf(setting),
    score: setting[measure],
    missing: setting.missing,
  }));
  return [
    rows,
    { rowTitle: down, columnTitle: across, ...(measure === "overflow" && { quantity: "Episodes that overflowed" }) },
  ];
}

/** The score of each setting of two dials, with a panel for each task and model. `columns` names the dial that runs across. */
export function ablationGrid(
  data: Ablation | readonly GridRow[],
  options: GridOptions & AblationOptions & { columns?: string } = {},
): Figure {
  if (!("settings" in Object(data))) return grid(data as GridRow[], options);
  const [rows, titles] = gridOf(data as Ablation, options.measure ?? "score", options.columns);
  return grid(rows, { ...titles, ...options });
}

/** What moving each dial did, paired by instance. */
export function ablationEffects(data: Ablation, options: FigureOptions & AblationOptions = {}): Figure {
  const { measure = "score" } = options;
  const effects = nonEmpty(data?.effects, "a result of ablate that has effects");
  const nameOf = pairNamer(effects);
  const drawn = effects.map((effect): Band => {
    const row = `${effect.dial}: ${effect.from} → ${effect.to}`;
    const points = percent(effect[measure], `The effect of ${row}`, -1);
    return {
      ...points,
      row,
      series: nameOf(effect),
      text: `${effect[measure].q < 0.05 ? "*" : ""}${signed(points.estimate)}`,
    };
  });
  const description = `The paired effect of each dial on ${measure}, with 95% intervals.`;
  const remark = drawn.some(({ text }) => text!.startsWith("*"))
    ? "* McNemar's test with Benjamini–Hochberg, q < 0.05."
    : undefined;
  const x = differenceAxis(`Change in ${measure} (points)`, drawn);
  return bands({ description, remark, x, bands: drawn, zero: true }, options);
}
