import { costVsScore } from "../figures/costs.js";
import { type Figure, sideBySide } from "../figures/figure.js";
import { census } from "../figures/modes.js";
import { cumulativeCost } from "../figures/payback.js";
import { gains, scores } from "../figures/scores.js";
import { pareto } from "../figures/search.js";
import { capabilityVsScore, diversityVsScore, templatesVsScore } from "../figures/trends.js";
import { meanEstimate } from "../figures/values.js";
import { meanOf, type Study } from "./study.js";

export type StudyFigure =
  "diversity" | "budget-approval" | "capability" | "census" | "scores" | "gains" | "break-even" | "pareto";

/** The study's four figures, then four more that its tables allow. */
export function studyFigures(study: Study): Record<StudyFigure, Figure> {
  const { results, diversity, capability } = study;
  const means = [
    ...Map.groupBy(results, ({ model, harness }) =>
      harness === "frontier" ? model : `${model.split("-")[0]} ${harness}`,
    ),
  ].map(([name, own]) => ({
    name,
    score: meanEstimate(own.map(({ score }) => score)),
    costUsd: meanOf(own, ({ costUsd }) => costUsd),
  }));
  return {
    diversity: sideBySide(
      diversityVsScore(results, { diversity, title: "(a) Across tasks" }),
      templatesVsScore(study.templates, { title: "(b) Within a task" }),
    ),
    "budget-approval": costVsScore(results.filter(({ task }) => task === "budget-approval")),
    capability: capabilityVsScore(results, { capability, axisTitle: "Artificial Analysis index" }),
    census: census(study.census),
    scores: scores(results),
    gains: gains(study.pairs),
    "break-even": cumulativeCost(study.payback),
    pareto: pareto(means),
  };
}
