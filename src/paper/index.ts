export { type Claim, claims } from "./claims.js";
export { type StudyFigure, studyFigures } from "./exhibits.js";
export { type SavedFolder, type SaveFiguresOptions, saveFigures } from "./folder.js";
export { loadStudy, type Study, type StudyPair, type StudyResult } from "./study.js";
