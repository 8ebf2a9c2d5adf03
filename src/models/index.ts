export { type ChatRequest, type Message, type Model, Outage, type Price, type Reply } from "./contract.js";
export { DownloadFailed } from "./local/weights.js";
export { model } from "./model.js";
export type { ModelOptions } from "./options.js";
export { costOf, priceOf } from "./price.js";
