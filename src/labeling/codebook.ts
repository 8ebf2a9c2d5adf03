import { z } from "zod";
import { type Code, type Codebook, codebookPath, readCodebook, withParents } from "../analysis/failures/codebook.js";
import { parseWith, UserError } from "../base/errors.js";
import { replaceFile } from "../base/files.js";
import { unique } from "../base/lists.js";
import type { CodeList } from "./opinion.js";

export type CodebookEdit =
  | { add: string; to: CodeList; description?: string }
  | { describe: string; as: string }
  | { rename: string; to: string }
  | { merge: string; into: string }
  | { split: string; into: string[] };

const editSchema: z.ZodType<CodebookEdit> = z.union([
  z.object({ add: z.string(), to: z.enum(["modes", "strategies"]), description: z.string().optional() }),
  z.object({ describe: z.string(), as: z.string() }),
  z.object({ rename: z.string(), to: z.string() }),
  z.object({ merge: z.string(), into: z.string() }),
  z.object({ split: z.string(), into: z.array(z.string()).min(1) }),
]);

/** What statistics call an item to which no code applies. */
export const noCode = "none";

const folded = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");

/** Finds a code by its name or a former one, whatever the case, spaces and dashes. */
export function findCode(codes: Code[], name: string): Code | undefined {
  return codes.find((code) => [code.name, ...(code.formerly ?? [])].some((own) => folded(own) === folded(name)));
}

function apply(codebook: Codebook, edit: CodebookEdit): void {
  const all = (): Code[] => [...codebook.modes, ...codebook.strategies];
  const existing = (name: string, among: Code[] = all()): Code => {
    const code = findCode(among, name);
    if (code) return code;
    throw new UserError(`"${name}" is not one of the codes ${among.map((own) => own.name).join(", ")}.`);
  };
  const listOf = (code: Code): Code[] => (codebook.modes.includes(code) ? codebook.modes : codebook.strategies);
  const free = (name: string, except?: Code): string => {
    if (!/^[^,;|\n]{1,60}$/.test(name.trim()) || folded(name) === noCode) {
      throw new UserError(`A code needs a name of 1 to 60 characters without , ; or |, other than "${noCode}".`);
    }
    const owner = findCode(all(), name);
    if (owner && owner !== except)
      throw new UserError(`Labels named "${name}" belong to ${owner.name}. Pick another name.`);
    return name.trim();
  };
  const inherit = (heir: Code, { name, formerly = [], parent }: Code): void => {
    heir.formerly = unique([...(heir.formerly ?? []), ...formerly, name]).filter((old) => old !== heir.name);
    const descends = withParents(all(), [heir.parent ?? ""]).has(name);
    if (descends) heir.parent = parent;
    for (const code of all()) if (code.parent === name) code.parent = heir.name;
  };

  if ("add" in edit) codebook[edit.to].push({ name: free(edit.add), description: edit.description ?? "" });
  else if ("describe" in edit) existing(edit.describe).description = edit.as;
  else if ("rename" in edit) {
    const code = existing(edit.rename);
    const before = { ...code };
    code.name = free(edit.to, code);
    inherit(code, before);
  } else if ("merge" in edit) {
    const code = existing(edit.merge);
    const list = listOf(code);
    const heir = existing(
      edit.into,
      list.filter((other) => other !== code),
    );
    inherit(heir, code);
    list.splice(list.indexOf(code), 1);
  } else {
    const code = existing(edit.split);
    const list = listOf(code);
    for (const name of edit.into.toReversed()) {
      list.splice(list.indexOf(code) + 1, 0, { name: free(name), description: "", parent: code.name });
    }
  }
}

/** Changes the codebook alone. No label file is rewritten, so no label can be lost. */
export function editCodebook(dir: string, edit: CodebookEdit): Codebook {
  const codebook = readCodebook(dir);
  apply(codebook, parseWith(editSchema, edit, "The codebook edit (add, describe, rename, merge or split)"));
  replaceFile(codebookPath(dir), `${JSON.stringify({ version: 1, ...codebook }, null, 2)}\n`);
  return codebook;
}
