import { parentPort } from "node:worker_threads";
import { messageOf } from "../base/errors.js";
import { transpileCell, transpileModule, variables } from "./transpile.js";
import { check, complete, inspect, isComplete } from "./tslab.js";
import { saveCodeCache } from "./typescript.js";

const services = { check, complete, inspect, isComplete, transpileCell, transpileModule, variables };
export type Services = typeof services;

parentPort!.on("message", ([name, ...parameters]: [keyof Services, ...unknown[]]) => {
  try {
    parentPort!.postMessage({ result: Reflect.apply(services[name], undefined, parameters) });
  } catch (error) {
    parentPort!.postMessage({ failure: messageOf(error) });
  }
  if (name === "transpileCell") saveCodeCache();
});
