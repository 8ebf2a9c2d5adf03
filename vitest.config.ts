import { defineConfig } from "vitest/config";

// `*.real.test.ts` needs a model, Jupyter or a server program, so only `npm run test:real` runs it.
const real = "test/**/*.real.test.ts";

export default defineConfig({
  test: {
    projects: [
      { test: { name: "quick", include: ["test/**/*.test.ts"], exclude: [real], testTimeout: 60_000 } },
      {
        test: { name: "real", include: [real], testTimeout: 900_000, hookTimeout: 900_000, fileParallelism: false },
      },
    ],
  },
});
