export { cascade, costVsScore, cumulativeCost } from "./costs.js";
export { sideBySide } from "./figure.js";
export { lineage } from "./lineage.js";
export { census, prevalence } from "./modes.js";
export { resultsTable } from "./results-table.js";
export { attribution, gains, scores } from "./scores.js";
export { pareto, searchProgress } from "./search.js";
export { saveTable, tableText } from "./tables.js";
export { capabilityVsScore, diversityVsScore, templatesVsScore } from "./trends.js";
