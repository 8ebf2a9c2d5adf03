import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type TS from "@tslab/typescript-for-tslab";
import { ts } from "./typescript.js";

export const toolkitIndex = join(import.meta.dirname, "../index.d.ts");

/** Each name that a declaration file exports, with a line that exports it alone from the file that declares it. */
function exportLines(path: string): [name: string, line: string][] {
  const line = (clause: string, from: string): string =>
    `export ${clause} from ${JSON.stringify(from.replace(/\.d\.ts$/, ".js"))};`;
  const file = ts.createSourceFile(path, readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
  return file.statements.flatMap((statement): [string, string][] => {
    if (!ts.isExportDeclaration(statement) || !statement.moduleSpecifier) {
      const parts = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement];
      return (parts as readonly TS.NamedDeclaration[])
        .filter((part) => part.name && ts.getCombinedModifierFlags(part) & ts.ModifierFlags.Export)
        .map(({ name }) => [name!.getText(), line(`{ ${name!.getText()} }`, path)]);
    }
    const from = join(dirname(path), (statement.moduleSpecifier as TS.StringLiteral).text.replace(/\.js$/, ".d.ts"));
    const clause = statement.exportClause;
    if (!clause) return exportLines(from);
    if (ts.isNamespaceExport(clause)) return [[clause.name.text, line(clause.getText(), from)]];
    return clause.elements.map((element) => [element.name.text, line(`{ ${element.getText()} }`, from)]);
  });
}

/**
 * The toolkit's index, cut down to the names that cells have mentioned. The whole of it reaches the types of zod and
 * Vega-Lite, which take longer to read than the rest of the kernel takes to start.
 */
export class ToolkitTypes {
  readonly path = join(import.meta.dirname, "../mentioned.d.ts").replaceAll("\\", "/");
  text = "export {};";
  private readonly unmentioned = new Map(exportLines(toolkitIndex));

  /** Adds the names in `code`, or every name. Says whether any was new. */
  include(code?: string): boolean {
    const before = this.unmentioned.size;
    for (const name of code?.match(/[\w$]+/g) ?? (code === undefined ? [...this.unmentioned.keys()] : [])) {
      this.text += this.unmentioned.get(name) ?? "";
      this.unmentioned.delete(name);
    }
    return this.unmentioned.size < before;
  }
}
