import { contentHash, type JsonObject } from "../base/json.js";

export interface Harness {
  components: ({ kind: string; name: string } & JsonObject)[];
}

export const genericHarness: Harness = { components: [] };

export function harnessId(harness: Harness): string {
  return contentHash(harness.components).slice(0, 12);
}
