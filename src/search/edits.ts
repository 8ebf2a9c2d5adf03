import { type Component, type Harness, parseHarness } from "../agent/harness.js";
import { UserError } from "../base/errors.js";
import { canonical } from "../base/json.js";

/** The harness with these components, each in place of any with its name. */
export function withComponents({ components }: Harness, added: Component[]): Harness {
  const byName = new Map([...components, ...added].map((component) => [component.name, component]));
  return parseHarness({ components: [...byName.values()] });
}

export function without({ components }: Harness, names: string[]): Harness {
  return parseHarness({ components: components.filter(({ name }) => !names.includes(name)) });
}

/** The components of `after` that `before` lacks, or has in another form. */
export function newComponents(before: Harness, after: Harness): Component[] {
  const known = new Set(before.components.map(canonical));
  return after.components.filter((component) => !known.has(canonical(component)));
}

export function removedNames(before: Harness, after: Harness): string[] {
  return before.components.map(({ name }) => name).filter((name) => !after.components.some((one) => one.name === name));
}

/** Such as "+examples −planning". */
export function editText(before: Harness, after: Harness): string {
  return [
    ...newComponents(before, after).map(({ name }) => `+${name}`),
    ...removedNames(before, after).map((name) => `−${name}`),
  ].join(" ");
}

/** Makes to `target` the changes that lead from `before` to `after`. */
export function carryOver(target: Harness, before: Harness, after: Harness): Harness | undefined {
  return tryHarness(() => without(withComponents(target, newComponents(before, after)), removedNames(before, after)));
}

/** Undefined when components from different harnesses do not go together. */
export function tryHarness(build: () => Harness): Harness | undefined {
  try {
    return parseHarness(build());
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
