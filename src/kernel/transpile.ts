import type TS from "@tslab/typescript-for-tslab";
import { ts } from "./typescript.js";

/** The body of an async function of `exports`, `require` and `__kernel`, which is a `Runtime`. */
export interface Transpiled {
  body: string;
  sourceMap: string;
  /** What `require` will be asked for. */
  imports: string[];
}

/** Text to put in at a position, in place of `length` characters. No edit adds a line, so lines keep their numbers. */
type Edit = [position: number, text: string, length?: number];

function parse(code: string): TS.SourceFile {
  return ts.createSourceFile("cell.ts", `${code}\nexport {};`, ts.ScriptTarget.Latest, true);
}

function around(node: TS.Node, before: string, inner: Edit[], after: string): Edit[] {
  return [[node.getStart(), before], ...inner, [node.end, after]];
}

function lineOf(node: TS.Node): number {
  return node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line;
}

/** Makes loops and awaits interruptible, and sends `import()` and `import.meta` to the kernel. In source order. */
function runtimeEdits(node: TS.Node): Edit[] {
  if (ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword) {
    return [[node.getStart(), "__kernel.meta", node.getWidth()]];
  }
  if (node.kind === ts.SyntaxKind.ImportKeyword) return [[node.getStart(), "__kernel.import", node.getWidth()]];
  const inner: Edit[][] = [];
  ts.forEachChild(node, (child) => void inner.push(runtimeEdits(child)));
  const { parent } = node;
  if (ts.isAwaitExpression(parent)) return around(node, ` __kernel.wait(${lineOf(parent)}, `, inner.flat(), ")");
  if (ts.isIterationStatement(parent, false) && parent.statement === node) {
    return around(node, "{ if (__kernel.interrupted[0]) __kernel.stop(); ", inner.flat(), "}");
  }
  return inner.flat();
}

function boundNames(node: TS.Node | undefined): string[] {
  if (!node) return [];
  if (ts.isIdentifier(node)) return [node.text];
  if (ts.isVariableStatement(node)) return node.declarationList.declarations.flatMap(boundNames);
  if (ts.isObjectBindingPattern(node) || ts.isArrayBindingPattern(node) || ts.isNamedImports(node)) {
    return (node.elements as readonly TS.Node[]).flatMap(boundNames);
  }
  if (ts.isImportDeclaration(node)) return boundNames(node.importClause);
  if (ts.isTypeOnlyImportDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node)) {
    return [];
  }
  if (ts.isImportClause(node)) return [node.name, node.namedBindings].flatMap(boundNames);
  return boundNames((node as TS.NamedDeclaration).name);
}

/** Keeps what a statement declares on `exports`, which all cells share, and returns the cell's last value. */
function cellEdits(statement: TS.Statement, isLast: boolean): Edit[] {
  const inner = runtimeEdits(statement);
  if (isLast && ts.isExpressionStatement(statement)) {
    return around(statement.expression, `return __kernel.wait(${lineOf(statement)}, (`, inner, "))");
  }
  const names = boundNames(statement);
  if (ts.isImportDeclaration(statement)) {
    return [[statement.end, names.map((name) => `;exports.${name} = ${name};`).join("")]];
  }
  const isExported = /^export\b/.test(statement.getText());
  return names.length && !isExported ? [[statement.getStart(), "export "], ...inner] : inner;
}

function emit(code: string, edits: Edit[], ending: string): Transpiled {
  let edited = "";
  let done = 0;
  for (const [position, text, length = 0] of edits) {
    edited += code.slice(done, position) + text;
    done = position + length;
  }
  const { outputText, sourceMapText } = ts.transpileModule(`${edited}${code.slice(done)}\n${ending}\nexport {};`, {
    compilerOptions: {
      module: ts.ModuleKind.CommonJS,
      target: ts.ScriptTarget.ES2022,
      esModuleInterop: true,
      removeComments: true,
      sourceMap: true,
    },
  });
  const imports = ts.preProcessFile(outputText, true, true).importedFiles.map(({ fileName }) => fileName);
  return { body: outputText, sourceMap: sourceMapText!, imports };
}

export function transpileModule(code: string): Transpiled {
  return emit(code, parse(code).statements.flatMap(runtimeEdits), "");
}

/** The names of the values that earlier cells declared. */
const earlier = new Set<string>();

export function transpileCell(code: string): Transpiled {
  const statements = parse(code).statements.slice(0, -1);
  const own = new Set(statements.flatMap(boundNames));
  const inherited = [...earlier].filter((name) => !own.has(name));
  for (const name of own) earlier.add(name);
  const edits = statements.flatMap((statement) => cellEdits(statement, statement === statements.at(-1)));
  const cell = emit(code, edits, inherited.map((name) => `export declare let ${name};`).join(""));
  // TypeScript starts by emptying every export, so a rerun that failed would lose the values of the run before.
  return { ...cell, body: cell.body.replace(/^(exports\.\S+ = )+void 0;$/m, "") };
}

export interface Variable {
  name: string;
  /** Only where it is written out. */
  type?: string;
}

export function variables(code: string): Variable[] {
  return parse(code)
    .statements.filter(ts.isVariableStatement)
    .flatMap(({ declarationList }) => [...declarationList.declarations])
    .flatMap((declaration) => boundNames(declaration).map((name) => ({ name, type: declaration.type?.getText() })));
}
