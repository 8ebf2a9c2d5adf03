import { type Command, InvalidArgumentError, Option } from "commander";
import { clearProgress } from "./output.js";

type Settings = Record<string, string>;

function addSetting(text: string, settings: Settings = {}): Settings {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("Write it as name=value.");
  return { ...settings, [name.trim()]: value! };
}

let midLine = false;

function printOutput(text: string, stream: "stdout" | "stderr"): void {
  if (!midLine) clearProgress();
  midLine = !text.endsWith("\n");
  process[stream].write(text);
}

export function addKernelCommands(program: Command): void {
  program
    .command("notebook")
    .description("Run a notebook without Jupyter or Python, and print its outputs.")
    .argument("<file>", "an .ipynb file")
    .option("--set <name=value>", 'set a variable of the cell tagged "parameters" (repeatable)', addSetting)
    .option("--out <file>", "write the notebook with its outputs here")
    .addOption(new Option("--in-place", "write the outputs into the file, if every cell succeeds").conflicts("out"))
    .action(async (file: string, options: { set?: Settings; out?: string; inPlace?: boolean }) => {
      const { runNotebook } = await import("../kernel/runner.js");
      const out = options.inPlace ? file : options.out;
      try {
        await runNotebook(file, { out, parameters: options.set ?? {}, print: printOutput });
        clearProgress();
      } finally {
        // A cell may have left a server or a timer running.
        setImmediate(() => process.stdout.write("", () => process.stderr.write("", () => process.exit())));
      }
    });

  program
    .command("kernel")
    .description("Manage the Jupyter kernel.")
    .command("install")
    .description("Register the kernel for JupyterLab and VS Code.")
    .option("--prefix <dir>", "install into this Python environment, not for the current user")
    .action(async ({ prefix }: { prefix?: string }) => {
      const { installKernel } = await import("../kernel/install.js");
      console.log(`Installed the kernel "TypeScript (harness-lab)" in ${await installKernel(prefix)}`);
    });

  program
    .command("lab")
    .description("Register the kernel and open JupyterLab.")
    .argument("[arguments...]", "a folder or notebook to open, and any options of JupyterLab's")
    .allowUnknownOption()
    .action(async (labArguments: string[]) => {
      const { openLab } = await import("../kernel/install.js");
      process.exitCode = await openLab(labArguments);
    });
}
