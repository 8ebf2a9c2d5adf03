// Bundles the labelling page, which its server sends as one document.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const licences = ["preact", "@preact/signals"].map((name) => readFileSync(`node_modules/${name}/LICENSE`, "utf8"));

await build({
  entryPoints: ["src/labeling/page/main.tsx", "src/labeling/page/style.css"],
  outdir: "dist/labeling/page",
  bundle: true,
  minify: true,
  format: "esm",
  banner: { js: `/* Holds Preact and its signals.\n\n${licences.join("\n")}*/` },
});
