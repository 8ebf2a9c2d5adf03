export { type Claim, claims } from "./claims.js";
export { type StudyFigure, studyFigures } from "./exhibits.js";
export { loadStudy, type Study, type StudyPair, type StudyResult } from "./study.js";
