import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import type { JsonObject } from "../../src/base/json.js";
import { DownloadFailed } from "../../src/models/index.js";
import { replyGrammar } from "../../src/models/local/grammar.js";
import { convertedWeights, embeddedModels } from "../../src/models/local/weights.js";
import { callsInText } from "../../src/models/text-calls.js";
import { withToolsInText } from "../../src/models/text-tools.js";
import { scratch } from "../support/files.js";
import { hello, serve, weather, withTools } from "./server.js";

const written = (name: string, args: JsonObject) =>
  withToolsInText([{ role: "assistant", content: "", calls: [{ id: "", name, arguments: args }] }])[0]!.content;
const value = fc.letrec((tie) => ({
  any: fc.oneof({ maxDepth: 2 }, fc.string(), fc.integer(), fc.boolean(), fc.array(tie("any"), { maxLength: 3 })),
})).any;
const anyArguments = fc.dictionary(fc.string(), value, {
  maxKeys: 3,
  noNullPrototype: true,
}) as fc.Arbitrary<JsonObject>;

test("any call that an example shows can be written token by token, and is read back as it was", async () => {
  const grammar = replyGrammar(withTools);
  await fc.assert(
    fc.property(anyArguments, (args) => {
      const text = written("weather", args);
      for (let end = 0; end < text.length; end++) expect(grammar(text.slice(0, end)).next).not.toEqual([]);
      expect(grammar(text)).toEqual({ complete: true, next: [] });
      expect(callsInText(text, []).calls).toMatchObject([{ name: "weather", arguments: args }]);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("the grammar refuses a tool that is not allowed, arguments off the schema, and text where a call is due", () => {
  const request = {
    ...hello,
    tools: [weather, { ...weather, name: "other" }],
    allowedTools: ["weather"],
    strict: true,
  };
  const takes = (text: string, more = {}) => replyGrammar({ ...request, ...more })(text).complete;
  expect([takes(written("weather", { city: "Oslo" })), takes("Hello.")]).toEqual([true, true]);
  expect(takes(written("other", { city: "Oslo" }))).toBe(false);
  expect([takes(written("weather", { city: 3 })), takes(written("weather", {}))]).toEqual([false, false]);
  expect(takes("Hello.", { requireCall: true })).toBe(false);
});

test("a download that fails says so in one line, and leaves nothing in the cache", async () => {
  const cache = scratch();
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("HARNESS_LAB_CACHE", cache).stubEnv("HF_ENDPOINT", (await serve([])).baseUrl);
  const error = await convertedWeights(embeddedModels.local!).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(DownloadFailed);
  expect(error.message).toMatch(/^.*SmolLM2-360M-Instruct could not be downloaded.*$/);
  expect(readdirSync(join(cache, "models"))).toEqual([]);
});
