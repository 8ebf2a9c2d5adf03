import { posix } from "node:path";
import type { FsStat } from "just-bash";
import { loadOptional, messageOf } from "../base/errors.js";

/** Text by path, relative to the working folder. */
export type Files = Record<string, string>;

export interface CommandResult {
  output: string;
  exitCode: number;
}

/** A command of the host's own, which sees the working folder's files. */
export type HostCommand = (args: string[], files: Files) => Promise<CommandResult>;

/** A folder and a bash that exist only in memory, with no network, host files or host variables. */
export interface Shell {
  run(command: string, signal?: AbortSignal): Promise<CommandResult>;
  /** Undefined when there is no such file. */
  read(path: string): Promise<string | undefined>;
  write(path: string, text: string): Promise<void>;
  /** The files at or below `path`, sorted. */
  paths(path?: string): Promise<string[]>;
  files(): Promise<Files>;
}

const executionLimits = { maxExecutionTimeMs: 120_000, maxJsTimeoutMs: 20_000, maxFileSystemBytes: 32 * 2 ** 20 };

const home = "/workspace";
/** The clock stands still, so that an episode gives the same results when it is replayed. */
const now = new Date("2026-01-05T09:00:00Z");

type Adapter = (args: string[], read: (path: string) => Promise<string>) => Promise<string[]>;

/** Commands as people type them, turned into the ones that just-bash has. */
const adapters: Record<string, Adapter> = {
  node: async (args) => ["js-exec", ...args.map((arg) => (arg === "-e" ? "-c" : arg))],
  date: async (args) => {
    const dated = args.some((arg) => /^(-u?d|--date)/.test(arg));
    return ["date", ...(dated ? [] : ["-d", now.toISOString()]), ...args];
  },
  async awk(args, read) {
    const at = args.indexOf("-f");
    if (at < 0) return ["awk", ...args];
    // The program has to follow all other options.
    const rest = args.toSpliced(at, 2);
    const end = rest.findIndex((arg, index) => !arg.startsWith("-") && !/^-[Fv]$/.test(rest[index - 1] ?? ""));
    return ["awk", ...rest.toSpliced(end < 0 ? rest.length : end, 0, await read(args[at + 1] ?? ""))];
  },
};

export async function openShell(initial: Files, commands: Record<string, HostCommand> = {}): Promise<Shell> {
  const { Bash, decodeBytesToUtf8, defineCommand } = await loadOptional(
    () => import("just-bash"),
    "The shell",
    "just-bash",
  );
  const absolute = (path: string): string => posix.resolve(home, path);
  // Commands hide the host's own faults, such as a crashed browser, which must not count against the agent.
  let hostFault: unknown;

  const hostCommands = Object.entries(commands).map(([name, command]) =>
    defineCommand(name, async (args) => {
      const { output, exitCode } = await command(args, await files()).catch((error: unknown) => {
        hostFault = error;
        return { output: messageOf(error), exitCode: 1 };
      });
      return { stdout: `${output}\n`, stderr: "", exitCode };
    }),
  );

  const options = { cwd: home, javascript: true, executionLimitProfile: "hardened", executionLimits } as const;
  const stock = new Bash({
    ...options,
    files: Object.fromEntries(Object.entries(initial).map(([path, text]) => [absolute(path), text])),
  });
  const { fs } = stock;
  for (const method of ["stat", "lstat"] as const) {
    const stat = fs[method].bind(fs);
    fs[method] = async (path): Promise<FsStat> => ({ ...(await stat(path)), mtime: now });
  }
  await fs.mkdir("/tmp", { recursive: true });

  const adapted = Object.entries(adapters).map(([name, adapt]) =>
    defineCommand(name, async (given, context) => {
      const [command, ...args] = await adapt(given, (path) => fs.readFile(posix.resolve(context.cwd, path)));
      const { cwd, signal, stdin } = context;
      return stock.exec(command!, { args, cwd, signal, stdin: decodeBytesToUtf8(stdin) });
    }),
  );
  const absent = ["python", "python3"].map((name) =>
    defineCommand(name, async () => ({ stdout: "", stderr: `bash: ${name}: command not found\n`, exitCode: 127 })),
  );
  const bash = new Bash({ ...options, fs, customCommands: [...adapted, ...absent, ...hostCommands] });

  async function paths(path = "."): Promise<string[]> {
    const found: string[] = [];
    for (const candidate of fs.getAllPaths()) {
      if (posix.relative(absolute(path), candidate).startsWith("..") || !(await fs.lstat(candidate)).isFile) continue;
      found.push(posix.relative(home, candidate));
    }
    return found.sort();
  }

  async function files(): Promise<Files> {
    const entries = (await paths()).map(async (path) => [path, await fs.readFile(absolute(path))]);
    return Object.fromEntries(await Promise.all(entries));
  }

  return {
    async run(command, signal) {
      hostFault = undefined;
      const { stdout, stderr, exitCode } = await bash.exec(command, { signal, rawScript: true });
      if (hostFault) throw hostFault;
      return { output: stdout + stderr, exitCode };
    },
    read: (path) => fs.readFile(absolute(path)).catch(() => undefined),
    write: (path, text) => fs.writeFile(absolute(path), text),
    paths,
    files,
  };
}
