/** The first group of `pattern` in `text`. A reference solver that finds none has met a fault in its task. */
export function extract(text: string, pattern: RegExp): string {
  const found = pattern.exec(text)?.[1];
  if (found === undefined) throw new Error(`Expected ${pattern} in: ${text.slice(0, 200)}`);
  return found;
}

/** The number in the first group of `pattern`, if the text has it. */
export function numberIn(text: string, pattern: RegExp): number | undefined {
  const found = pattern.exec(text)?.[1];
  return found === undefined ? undefined : Number(found);
}

/** `wording` with each {blank} filled in. */
export function fill(wording: string, values: Record<string, string | number>): string {
  return wording.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
}

/** The values that `fill` put into `wording`, if `text` has that wording in it. A blank cannot end a wording. */
export function blanksIn(text: string, wording: string): Record<string, string> | undefined {
  const found = new RegExp(wording.replace(/[.?*+()[\]$]/g, "\\$&").replace(/\{(\w+)\}/g, "(?<$1>.+?)")).exec(text);
  return found ? { ...found.groups } : undefined;
}

/** Equal but for letter case and outer spaces. */
export function same(a: string, b: string): boolean {
  return a.trim().toLowerCase() === b.trim().toLowerCase();
}
