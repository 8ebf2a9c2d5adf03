import type { Grade } from "../../../agent/task.js";
import type { Json } from "../../../base/json.js";
import { CodeFailure, runCode } from "../../../sandbox/quickjs.js";
import type { Files } from "../../../sandbox/shell.js";
import { allOrNothing } from "../shared/grading.js";
import { linkModules } from "../shared/modules.js";
import type { Goal } from "./changes.js";
import { compile } from "./compile.js";
import { filesOf, pathOf, type Repository } from "./repository.js";
import { type Syntax, syntaxOf } from "./syntax.js";

/** Calls an exported function, or reads an exported value, in QuickJS. Gives the result as text. */
type Probe = (path: string, name: string, args?: Json[]) => Promise<string>;

async function probeFor(files: Files): Promise<Probe> {
  const code = `${await linkModules(files)}
    function probe(path, name, args) { return args ? load(path)[name](...args) : load(path)[name]; }`;
  const callTool = async (): Promise<{ error: string }> => ({ error: "No tools are given." });
  return (path, name, args) =>
    runCode({ code, entry: "probe", args: [path, name, args ?? null], toolNames: [], callTool }).then(
      (value) => JSON.stringify(value) ?? "undefined",
      (error: unknown) => {
        if (error instanceof CodeFailure) return `an error (${error.message})`;
        throw error;
      },
    );
}

function* structureFaults(syntax: Syntax, repository: Repository, goal: Goal): Generator<string> {
  const { target, home, callers, factor } = repository;
  const { name = target, path = pathOf(home), parameters = String(repository.parameters), constant } = goal;
  for (const file of syntax.filesWith(target)) {
    if (name !== target || file !== path) yield `${file} still has ${target}.`;
  }
  for (const file of callers.map((caller) => pathOf(caller.name))) {
    const called = syntax.calledIn(file);
    const stray = called.find((callee) => callee !== name);
    if (stray) yield `${file} should not call ${stray}.`;
    if (name && !called.includes(name)) yield `${file} should call ${name}.`;
  }
  if (!name) return;
  const found = syntax.parametersOf(path, name);
  if (found === undefined) yield `${path} should define and export ${name}.`;
  else if (found !== parameters) yield `${name} should take (${parameters}), not (${found}).`;
  const tokens = syntax.tokensIn(path, name);
  const replacement = constant ?? (goal.exception && parameters.split(",").at(-1));
  if (replacement && (!tokens.includes(replacement) || tokens.includes(String(factor)))) {
    yield `${name} should use ${replacement} instead of ${factor}.`;
  }
}

async function behaviourFaults(files: Files, repository: Repository, goal: Goal): Promise<string[]> {
  const { target, home, callers, bystanders, factor, unused } = repository;
  const { name = target, path = pathOf(home), args = [7, 3], constant, exception } = goal;
  const [before, after] = [await probeFor(filesOf(repository)), await probeFor(files)];
  const faults: string[] = [];
  const compare = (what: string, wanted: string, got: string): boolean =>
    wanted === got || !faults.push(`${what} should give ${wanted}, but gives ${got}.`);

  for (const module of [...callers.map((caller) => caller.name), ...bystanders]) {
    const file = pathOf(module);
    const right =
      exception?.caller === file ? await probeFor(filesOf({ ...repository, factor: exception.factor })) : before;
    for (const n of [1, 13, 500]) {
      if (!compare(`${module}(${n})`, await right(file, module, [n]), await after(file, module, [n]))) break;
    }
  }
  if (name) {
    const wanted = await before(pathOf(home), target, unused ? [0, 7, 3] : [7, 3]);
    compare(`${name}(${JSON.stringify(args).slice(1, -1)})`, wanted, await after(path, name, args));
  }
  if (constant) compare(`The export ${constant}`, String(factor), await after(path, constant));
  return faults;
}

/** It must compile, have the shape that was asked for, and behave as before. */
export async function gradeChange(files: Files, repository: Repository, goal: Goal): Promise<Grade> {
  const compiled = await compile(files);
  if (compiled.errors.length) return allOrNothing(["It does not compile.", ...compiled.errors]);
  const faults = [...structureFaults(syntaxOf(compiled), repository, goal)];
  return allOrNothing(faults.length ? faults : await behaviourFaults(files, repository, goal));
}
