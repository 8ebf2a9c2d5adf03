import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { kinds } from "../../src/agent/components/index.js";
import {
  diffHarness,
  genericHarness,
  harnessId,
  loadHarness,
  parseHarness,
  saveHarness,
} from "../../src/agent/index.js";
import { UserError } from "../../src/base/errors.js";
import { scratch } from "../support/files.js";

const harness = parseHarness({
  components: [
    { kind: "instructions", name: "rules", text: "Line one.\nLine two." },
    { kind: "hook", code: "function beforeCall() {}" },
    { kind: "stop-repeats" },
  ],
});

test("a harness saves as prose and code, and keeps its hash through a Windows editor", async () => {
  const dir = scratch();
  await saveHarness(harness, dir);
  expect(readFileSync(join(dir, "hook.js"), "utf8")).toBe("function beforeCall() {}\n");
  writeFileSync(join(dir, "rules.md"), "\uFEFFLine one.\r\nLine two.\r\n\r\n");
  expect(harnessId(await loadHarness(dir))).toBe(harnessId(harness));
});

test("any prose survives the folder", async () => {
  const prose = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => text.trim() !== "");
  const survives = fc.property(prose, async (text) => {
    const [dir, one] = [scratch(), parseHarness({ components: [{ kind: "reminder", text }] })];
    await saveHarness(one, dir);
    expect(await loadHarness(dir)).toEqual(one);
  });
  await fc.assert(survives, { seed: 1, numRuns: 25 });
});

test("saving never overwrites someone's edits", async () => {
  const dir = scratch({ "rules.md": "Mine." });
  await expect(saveHarness(harness, dir)).rejects.toThrow(/already holds another rules.md/);
  expect(readFileSync(join(dir, "rules.md"), "utf8")).toBe("Mine.");
});

test("someone else's harness cannot read the user's files into a prompt", async () => {
  const manifest = (name) => JSON.stringify({ components: [{ kind: "instructions", name }] });
  const dir = scratch({
    "secret.md": "secret",
    "a/harness.json": manifest("../secret"),
    "b/harness.json": manifest("link"),
  });
  symlinkSync(join(dir, "secret.md"), join(dir, "b/link.md"));
  for (const folder of ["a", "b"]) await expect(loadHarness(join(dir, folder))).rejects.toThrow(/plain file/);
});

test.each([
  ["{", /is not JSON/],
  ['{"version": 2, "components": []}', /newer harness-lab/],
  ['{"components": [{"kind": "magic"}]}', /components.0.kind/],
  ['{"components": [{"kind": "stop-repeats", "limt": 2}]}', /"stop-repeats".*limt/],
  ['{"components": [{"kind": "planning"}, {"kind": "planning"}]}', /two components named "planning"/],
  ['{"components": [{"kind": "planning", "route": "a"}]}', /no router/],
  [`{"components": [{"kind": "planning", "deep": ${"[".repeat(5000)}${"]".repeat(5000)}}]}`, /nested/],
  [`{"components": [{"kind": "reminder", "text": "${"x".repeat(1_100_000)}"}]}`, /over 1000000 characters/],
])("a malformed harness gets one clear line (%#)", async (source, message) => {
  await expect(loadHarness(scratch({ "harness.json": source }))).rejects.toThrow(message);
});

test("any input parses or is refused with a cause", async () => {
  const fields = fc.dictionary(
    fc.constantFrom(...Object.values(kinds).flatMap(({ fields }) => Object.keys(fields)), "name", "route"),
    fc.jsonValue({ maxDepth: 2 }),
    { maxKeys: 2 },
  );
  const component = fc
    .tuple(fc.constantFrom(...Object.keys(kinds), "constructor"), fields)
    .map(([kind, rest]) => ({ kind, ...rest }));
  const settles = fc.property(
    fc.oneof(fc.anything(), fc.record({ components: fc.array(component, { maxLength: 2 }) })),
    (value) => {
      let parsed = genericHarness;
      try {
        parsed = parseHarness(value);
      } catch (error) {
        return error instanceof UserError && !error.message.includes("\n");
      }
      return harnessId(JSON.parse(JSON.stringify(parsed))) === harnessId(parsed);
    },
  );
  await fc.assert(settles, { seed: 1, numRuns: 1000 });
});

test("a diff names and shows what changed", () => {
  const after = {
    components: [{ kind: "instructions", name: "rules", text: "Line one.\nLine 2." }, { kind: "planning" }],
  };
  const diff = diffHarness(harness, after);
  expect(diff).toMatchObject({ added: ["planning"], removed: ["hook", "stop-repeats"], changed: ["rules"] });
  expect(diff.patch).toContain("-Line two.\n+Line 2.");
  expect(diffHarness(genericHarness, genericHarness).patch).toBe("");
});
