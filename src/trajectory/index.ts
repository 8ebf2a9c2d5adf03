export { type Exported, exportAtif, toAtif } from "./export.js";
export { type LoadOptions, loadTrajectories, type Paths, readTrajectories, type Skipped } from "./load.js";
export {
  answerOf,
  callsOf,
  inputOf,
  type SplitName,
  type Step,
  type StopReason,
  succeeded,
  type ToolCall,
  type Trajectory,
} from "./record.js";
export { type ColumnName, numberIn, readTable, type TableOptions } from "./table.js";
