import type TypeScript from "@typescript/typescript6";
import type { Compiled } from "./compile.js";

/** Questions about a compiled repository, which see through aliases and ignore comments and layout. */
export interface Syntax {
  /** The files that declare or export something of this name. */
  filesWith(name: string): string[];
  /** As in "a,b?" or "{a,b}". Undefined when the file exports no such function. */
  parametersOf(path: string, name: string): string | undefined;
  /** The repository's own functions that a file calls, by the names that they are declared with. */
  calledIn(path: string): string[];
  /** The numbers and names in a function's body. */
  tokensIn(path: string, name: string): string[];
}

export function syntaxOf({ ts, program }: Compiled): Syntax {
  const checker = program.getTypeChecker();
  const own = program.getRootFileNames().map((path) => program.getSourceFile(path)!);

  function nodesIn(root: TypeScript.Node | undefined): TypeScript.Node[] {
    const nodes = root ? [root] : [];
    for (const node of nodes) node.forEachChild((child) => void nodes.push(child));
    return nodes;
  }

  function functionNamed(path: string, name: string): TypeScript.FunctionLikeDeclaration | undefined {
    const file = program.getSourceFile(`/${path}`);
    const module = file && checker.getSymbolAtLocation(file);
    const exported = module && checker.tryGetMemberInModuleExports(name, module);
    const declared = exported && checker.getTypeOfSymbol(exported).getCallSignatures()[0]?.declaration;
    return declared?.getSourceFile() === file ? (declared as TypeScript.FunctionLikeDeclaration) : undefined;
  }

  function describe({ name, questionToken, initializer }: TypeScript.ParameterDeclaration): string {
    const type = checker.getTypeAtLocation(name);
    const text =
      type.flags & ts.TypeFlags.Object
        ? `{${type
            .getProperties()
            .map((key) => key.name)
            .sort()}}`
        : name.getText();
    return questionToken || initializer ? `${text}?` : text;
  }

  const declares = (node: TypeScript.Node, name: string): boolean =>
    (ts.isFunctionDeclaration(node) || ts.isVariableDeclaration(node) || ts.isExportSpecifier(node)) &&
    node.name?.getText() === name;

  return {
    filesWith: (name) =>
      own.filter((file) => nodesIn(file).some((node) => declares(node, name))).map(({ fileName }) => fileName.slice(1)),
    parametersOf: (path, name) => functionNamed(path, name)?.parameters.map(describe).join(),
    calledIn: (path) =>
      nodesIn(program.getSourceFile(`/${path}`))
        .filter(ts.isCallExpression)
        .flatMap((call) => {
          const declared = checker.getResolvedSignature(call)?.declaration;
          if (!declared || !own.includes(declared.getSourceFile())) return [];
          return [ts.getNameOfDeclaration(declared)?.getText() ?? "a nameless function"];
        }),
    tokensIn: (path, name) =>
      nodesIn(functionNamed(path, name)?.body)
        .filter((node) => ts.isNumericLiteral(node) || ts.isIdentifier(node))
        .map((node) => node.getText()),
  };
}
