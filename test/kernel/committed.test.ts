import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/files.js";
import { committedNotebooks, readCells } from "./notebooks.js";

/** What shows both on GitHub and in JupyterLab before the notebook is trusted. */
const staticForms = ["image/png", "text/html", "text/markdown"];

test.each(committedNotebooks)("notebooks/%s holds one whole run, is small, and needs no script to show", (name) => {
  const path = join(root, "notebooks", name);
  const text = readFileSync(path, "utf8");
  expect(Buffer.byteLength(text)).toBeLessThan(500_000);
  expect(JSON.parse(text).metadata.kernelspec.name).toBe("harness-lab");
  expect(text.match(/(?<![\w.])\/(tmp|home|root|Users|work)\/[\w/.-]*/g), "paths of one machine").toBeNull();

  const cells = readCells(path).filter(
    ({ cell_type, metadata }) => cell_type === "code" && !metadata.tags?.includes("skip-execution"),
  );
  expect(cells.map(({ execution_count }) => execution_count)).toEqual(cells.map((_, at) => at + 1));
  const outputs = cells.flatMap(({ outputs }) => outputs!);
  expect(outputs.map(({ output_type }) => output_type)).not.toContain("error");
  for (const { "text/plain": plain, ...rich } of outputs.flatMap(({ data }) => data ?? [])) {
    expect(plain).toBeDefined();
    const shows = Object.keys(rich).length === 0 || staticForms.some((form) => form in rich);
    expect(shows, `${plain} would not show. Run: harness-lab notebook notebooks/${name} --in-place`).toBe(true);
    expect(rich["text/html"]?.join("") ?? "").not.toMatch(/<(script|iframe)/i);
  }
});
