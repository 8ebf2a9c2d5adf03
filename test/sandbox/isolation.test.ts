import { once } from "node:events";
import { chmodSync, existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { confined } from "../../src/sandbox/confine.js";
import { openShell } from "../../src/sandbox/shell.js";
import { openSql } from "../../src/sandbox/sql.js";
import { tasks } from "../../src/tasks/bundled/index.js";
import { scratch } from "../support/files.js";

afterEach(() => vi.unstubAllEnvs());

describe("the shell", () => {
  test("has none of the host's files, variables or network", async () => {
    vi.stubEnv("PLANTED", "planted-value");
    const dir = scratch({ "note.txt": "planted-value" });
    const server = createServer((_, response) => response.end("planted-value")).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const url = `http://127.0.0.1:${server.address().port}/`;
    const shell = await openShell({
      "probe.js": `console.log("ran", process.env.PLANTED);
        try { console.log(require("fs").readFileSync("${dir}/note.txt", "utf8")); } catch {}
        try { console.log(await (await fetch("${url}")).text()); } catch {}`,
    });
    const { output } = await shell.run(
      `env; cat ${dir}/note.txt; curl ${url}; mkdir -p ${dir}; echo > ${dir}/new; node -m probe.js`,
    );
    expect(output).toContain("ran undefined");
    expect(output).not.toContain("planted-value");
    expect(existsSync(join(dir, "new"))).toBe(false);
  });

  test("keeps files between commands, apart from other shells, under a clock that stands still", async () => {
    const [one, other] = [await openShell({}), await openShell({})];
    await one.run("date +%F > day");
    expect(await one.files()).toEqual({ day: "2026-01-05\n" });
    expect(await other.files()).toEqual({});
  });

  test("stops a loop without end, and goes on", async () => {
    const shell = await openShell({});
    expect((await shell.run("while true; do :; done")).exitCode).not.toBe(0);
    expect(await shell.run("echo next")).toEqual({ output: "next\n", exitCode: 0 });
  });
});

test("SQL cannot change its tables or its limits, and cuts long results short", async () => {
  const query = (sql) => openSql()([{ name: "t", columns: ["n INTEGER"], rows: [[1], [2], [3]] }], sql, 2);
  await expect(query("DELETE FROM t")).rejects.toThrow("readonly");
  await expect(query("PRAGMA hard_heap_limit = 1")).rejects.toThrow("only PRAGMA");
  expect(await query("SELECT n FROM t")).toEqual({ columns: ["n"], rows: [[1], [2]], truncated: true });
});

describe("a missing program", () => {
  const start = (task) => task.start(task.instances[0]);

  test("without bubblewrap, real programs are refused with the way to get it", async () => {
    vi.stubEnv("PATH", scratch());
    vi.stubEnv("HARNESS_LAB_CHROMIUM", process.execPath);
    await expect(start(tasks.playwrightTesting({ instances: 1 }))).rejects.toThrow("apt install bubblewrap");
  });

  test.skipIf(process.platform === "win32")("a bubblewrap that cannot start is refused too, with its reason", () => {
    const dir = scratch({ bwrap: "#!/bin/sh\necho no namespaces >&2; exit 1" });
    chmodSync(join(dir, "bwrap"), 0o755);
    vi.stubEnv("PATH", dir);
    expect(() => confined(process.execPath, [])).toThrow("cannot start (no namespaces)");
  });

  test.each([tasks.playwrightTesting, tasks.websiteManagement])(
    "a browser task names the Chromium that it lacks",
    async (create) => {
      vi.stubEnv("HARNESS_LAB_CHROMIUM", join(scratch(), "absent"));
      const refusal = { name: "UserError", message: expect.stringContaining("absent, which does not exist") };
      await expect(start(create({ instances: 1 }))).rejects.toMatchObject(refusal);
    },
  );
});
