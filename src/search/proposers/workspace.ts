import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { harnessId } from "../../agent/harness.js";
import { loadHarness } from "../../agent/harness-files.js";
import { messageOf, parseWith, UserError } from "../../base/errors.js";
import { currentHost } from "../../base/host.js";
import type { Brief, Proposal, Proposer } from "../contract.js";
import { citationsSchema, dossier, job, layout } from "./dossier.js";

export interface WorkspaceOptions {
  /** A shell command that is run in each folder, such as a coding agent's. Without one, the search waits for a person. */
  command?: string;
  /** Who makes the edits, as the report names them. */
  by?: string;
  /** Where the folders go. The default is beside the run's folder, whose journal holds validation episodes. */
  dir?: string;
}

const answerFile = "proposal.json";
const repairs = 2;
const answerSchema = z.object({ reason: z.string(), citations: citationsSchema.default([]) });

const readme = `# Your job

${job}

${layout}

Edit the files in harness/. Then, last of all, write ${answerFile} here:

{"reason": "What the edit fixes, and why.", "citations": [{"trajectory": "ID", "step": 3, "quote": "exact words"}]}

To change nothing, leave harness/ as it is. If refused.md appears, it says what to repair.
`;

async function writeOut(folder: string, brief: Brief): Promise<void> {
  for (const [name, content] of Object.entries({ ...dossier(brief), "README.md": readme })) {
    // A file that is there already may hold edits made before the search was stopped.
    if (existsSync(join(folder, name))) continue;
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
}

async function awaitAnswer(folder: string, command: string | undefined, signal: AbortSignal): Promise<void> {
  const answered = (): boolean => existsSync(join(folder, answerFile));
  if (command && !answered()) {
    // Its output goes to stderr, since stdout may be carrying JSON.
    const [code] = await once(spawn(command, { shell: true, cwd: folder, signal, stdio: ["ignore", 2, 2] }), "exit");
    if (code !== 0)
      throw new UserError(
        `The proposer's command ended with status ${code} in ${folder}. Mend it, and run again to resume.`,
      );
  }
  while (!command && !answered()) {
    currentHost().onProgress({ label: `Waiting for ${join(folder, answerFile)}. Its README.md says what to do.` });
    await setTimeout(500, undefined, { signal });
  }
}

/** The folder's edit if it passes, and otherwise why it does not. */
async function readBack(folder: string, brief: Brief): Promise<Proposal[] | string> {
  let proposal: Proposal;
  try {
    const harness = await loadHarness(join(folder, "harness"));
    if (harnessId(harness) === harnessId(brief.parent)) return [];
    const answer = JSON.parse(new TextDecoder().decode(await readFile(join(folder, answerFile))));
    proposal = { harness, ...parseWith(answerSchema, answer, answerFile) };
  } catch (error) {
    return messageOf(error);
  }
  return (await brief.check(proposal)) ?? [proposal];
}

/** Hands each round to a coding agent or a person, through a folder. Their cost is not metered. */
export function workspace({ command, by = command ? "a command" : "a person", dir }: WorkspaceOptions = {}): Proposer {
  return {
    name: `workspace (${by}, whose own cost was not metered)`,
    bold: true,
    propose: (brief) =>
      brief.once(async () => {
        const root = dir ?? (brief.dir && `${brief.dir.replace(/[\\/]+$/, "")}-workspace`);
        if (!root)
          throw new UserError("The workspace proposer needs a folder. Give the search, or the proposer, a dir.");
        const folder = join(root, brief.key);
        await writeOut(folder, brief);
        for (let attempt = 0; attempt <= repairs; attempt++) {
          await awaitAnswer(folder, command, brief.signal);
          const read = await readBack(folder, brief);
          if (typeof read !== "string") return read;
          await writeFile(join(folder, "refused.md"), `${read}\n\nRepair that, and write ${answerFile} again.\n`);
          await rm(join(folder, answerFile), { force: true });
        }
        return [];
      }),
  };
}
