import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { join } from "node:path";
import { UserError } from "../base/errors.js";
import { replaceFile } from "../base/files.js";
import { requirePeer } from "./compiler.js";
import { kernelSpec } from "./outputs.js";

/** Where Jupyter and VS Code look for one user's kernels, by the rules of `jupyter_core.paths`. */
function userDataFolder(): string {
  const { JUPYTER_DATA_DIR, APPDATA, XDG_DATA_HOME } = process.env;
  if (JUPYTER_DATA_DIR) return JUPYTER_DATA_DIR;
  if (process.platform === "darwin") return join(homedir(), "Library/Jupyter");
  if (process.platform === "win32" && APPDATA) return join(APPDATA, "jupyter");
  return join(XDG_DATA_HOME || join(homedir(), ".local/share"), "jupyter");
}

/** Registers this copy of the kernel, on this Node, and returns the folder that it wrote. */
export async function installKernel(prefix?: string): Promise<string> {
  await requirePeer("tslab");
  await requirePeer("zeromq");
  const { name, ...labels } = kernelSpec;
  const folder = join(prefix ? join(prefix, "share/jupyter") : userDataFolder(), "kernels", name);
  const argv = [process.execPath, join(import.meta.dirname, "start.js"), "{connection_file}"];
  replaceFile(join(folder, "kernel.json"), JSON.stringify({ ...labels, argv, interrupt_mode: "message" }, null, 2));
  return folder;
}

/** Runs JupyterLab with the kernel registered, and resolves to its exit code. */
export async function openLab(labArguments: string[]): Promise<number> {
  await installKernel();
  const lab = spawn("jupyter-lab", labArguments, { stdio: "inherit" });
  // Ctrl-C reaches JupyterLab too, which asks before it stops.
  process.on("SIGINT", () => {});
  const [code] = await once(lab, "exit").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
    throw new UserError(
      "JupyterLab is not on your PATH. Get it with `pipx install jupyterlab`, or open a notebook in VS Code, " +
        "or run one without Python: harness-lab notebook FILE",
    );
  });
  return code ?? 1;
}
