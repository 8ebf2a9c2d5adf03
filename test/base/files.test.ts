import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { replaceFile } from "../../src/base/files.js";
import { scratch } from "../support/files.js";

test.skipIf(process.platform === "win32")(
  "a replaced file keeps its link, and permissions that the umask would drop",
  () => {
    const dir = scratch({ "shared.txt": "old" });
    const [file, link] = [join(dir, "shared.txt"), join(dir, "link.txt")];
    chmodSync(file, 0o666);
    symlinkSync(file, link);
    replaceFile(link, "new");
    expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([
      "new",
      0o666,
      true,
    ]);
  },
);

test("a replacement that fails leaves no draft behind", () => {
  const dir = scratch({ "folder/kept.txt": "old" });
  expect(() => replaceFile(join(dir, "folder"), "new")).toThrow();
  expect(readdirSync(dir)).toEqual(["folder"]);
});
