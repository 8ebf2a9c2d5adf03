import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import type { Tool } from "../../agent/task.js";
import { UserError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";

const shownPath = "/workspace";

function mapText<Value extends Json | undefined>(value: Value, change: (text: string) => string): Value {
  const json = JSON.stringify(value);
  return json && JSON.parse(json, (_, field) => (typeof field === "string" ? change(field) : field));
}

/** An episode's own folder, made when it is first asked for. */
export class EpisodeFolder {
  private made?: string;

  get path(): string {
    this.made ??= realpathSync(mkdtempSync(join(tmpdir(), "harness-lab-episode-")));
    return this.made;
  }

  write(files: Record<string, string>): void {
    for (const [name, content] of Object.entries(files)) {
      const target = resolve(this.path, name);
      if (!target.startsWith(this.path + sep)) {
        throw new UserError(`The file ${name} lies outside the episode's folder. Give a relative path.`);
      }
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, content);
    }
  }

  /** The real path differs in each episode. The agent sees a fixed one, so that equal episodes can share replies. */
  disguise(tool: Tool): Tool {
    const hide = (text: string): string => (this.made ? text.replaceAll(this.made, shownPath) : text);
    const reveal = (text: string): string => text.replace(/^\/workspace(?=\/|$)/, (shown) => this.made ?? shown);
    return {
      ...tool,
      run: async (args, signal) => {
        try {
          return mapText(await tool.run(mapText(args, reveal), signal), hide);
        } catch (error) {
          if (error instanceof Error && hide(error.message) !== error.message) error.message = hide(error.message);
          throw error;
        }
      },
    };
  }

  async remove(): Promise<void> {
    if (this.made) await rm(this.made, { recursive: true, force: true });
  }
}
