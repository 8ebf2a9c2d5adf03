import { messageOf } from "../base/errors.js";
import { buildSnapshot } from "./snapshot.js";
import { toolkitIndex } from "./toolkit-types.js";
import { transpileCell, transpileModule, variables } from "./transpile.js";
import { check, complete, inspect, isComplete } from "./tslab.js";
import { cellOptions } from "./type-resolution.js";
import { snapshotIsCurrent, typescriptPath } from "./typescript.js";

const services = { check, complete, inspect, isComplete, transpileCell, transpileModule, variables };
export type Services = typeof services;

export interface Answer {
  result?: unknown;
  failure?: string;
}

function answer([name, ...parameters]: [keyof Services, ...unknown[]]): Answer {
  try {
    return { result: Reflect.apply(services[name], undefined, parameters) };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

// The process ends when its parent has gone, so neither an interrupt nor an unread answer is its concern.
const ignore = (): void => {};
process.on("SIGINT", ignore);
process.on("message", (request: [keyof Services]) => process.send!(answer(request), ignore));

// Where no snapshot can be written, the kernel only starts more slowly.
if (!snapshotIsCurrent) buildSnapshot({ typescriptPath, toolkitIndex, options: cellOptions }).catch(ignore);
