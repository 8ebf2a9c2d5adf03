export { type Claim, claims } from "./claims.js";
export { type Design, type Pair, studyDesign } from "./design.js";
export { planReplication, type StudyPlan } from "./estimate.js";
export { type StudyFigure, studyFigures } from "./exhibits.js";
export { type SavedFolder, type SaveFiguresOptions, saveFigures } from "./folder.js";
export { type ReplicateOptions, replicate } from "./replicate.js";
export { type Replication, readReplication } from "./replication.js";
export { loadStudy, type Study, type StudyPair, type StudyResult } from "./study.js";
