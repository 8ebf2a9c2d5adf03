import type { Tool } from "../../../agent/task.js";
import type { Shell } from "../../../sandbox/shell.js";
import { refuse, tool } from "./tool.js";

const maxOutput = 30_000;

function capped(text: string): string {
  if (text.length <= maxOutput) return text;
  return `${text.slice(0, maxOutput)}\n[${text.length - maxOutput} more characters are not shown]`;
}

/** A pattern without a folder matches at any depth. */
function globToRegExp(pattern: string): RegExp {
  const wildcards: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const source = pattern
    .replace(/^(\.|\/workspace)\//, "")
    .replace(/(\*+\/)\1+|\*{3,}/g, (run) => (run.endsWith("/") ? "**/" : "**"))
    .replace(/\*\*\/|\*\*|[^\w/]/g, (token) => wildcards[token] ?? `\\${token}`);
  return new RegExp(`${pattern.includes("/") ? "^" : "(^|/)"}${source}$`);
}

/** The six predefined file tools, and the shell. `commands` names what the shell has besides the usual. */
export function workspaceTools(shell: Shell, commands: string): Tool[] {
  const read = async (path: string): Promise<string> => (await shell.read(path)) ?? refuse(`No file "${path}".`);
  const fileTools = [
    tool("read", "Read a file.", { path: "string" }, async ({ path }) => capped(await read(path))),
    tool("write", "Create or overwrite a file.", { path: "string", text: "string" }, async ({ path, text }) => {
      await shell.write(path, text);
      return `Wrote ${path}.`;
    }),
    tool(
      "edit",
      "Replace text that occurs once in a file.",
      { path: "string", old: "string", new: "string" },
      async (edit) => {
        const parts = (await read(edit.path)).split(edit.old || refuse("The old text is empty."));
        if (parts.length !== 2) refuse(`The old text occurs ${parts.length - 1} times in ${edit.path}, not once.`);
        await shell.write(edit.path, parts.join(edit.new));
        return `Edited ${edit.path}.`;
      },
    ),
    tool("list", "List all files, or those in a folder.", { "path?": "string" }, async ({ path }) => {
      return capped((await shell.paths(path)).join("\n")) || refuse(`No files in "${path ?? "."}".`);
    }),
    tool("glob", "Find files by a pattern with * and **.", { pattern: "string" }, async ({ pattern }) => {
      if (pattern.split("*").length > 8) refuse("The pattern has too many wildcards.");
      const matcher = globToRegExp(pattern);
      return capped((await shell.paths()).filter((path) => matcher.test(path)).join("\n")) || "No matches.";
    }),
    // The shell's grep takes linear time on any pattern, which JavaScript's does not.
    tool(
      "grep",
      "Search files for a regular expression.",
      { pattern: "string", "path?": "string" },
      async (args, signal) => {
        const [pattern, path] = [args.pattern, args.path || "."].map((text) => `'${text.replaceAll("'", "'\\''")}'`);
        const { output, exitCode } = await shell.run(`grep -rnE -e ${pattern} ${path}`, signal);
        return exitCode > 1 ? refuse(output.trim()) : capped(output.replace(/^\.\//gm, "").trimEnd()) || "No matches.";
      },
    ),
  ];
  const bash = tool("shell", `Run a bash command. It has ${commands}.`, { command: "string" }, async (args, signal) => {
    const { output, exitCode } = await shell.run(args.command, signal);
    const shown = capped(output.trimEnd());
    return exitCode ? refuse(`${shown}\nExit code ${exitCode}.`.trimStart()) : shown || "Done, with no output.";
  });
  return [...fileTools.map((fileTool): Tool => ({ ...fileTool, group: "files" })), { ...bash, group: "shell" }];
}
