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

/** The kind that has a wording in `text`, and what `fill` put in its blanks. A blank is followed by other text. */
export function recognise<Kind extends { wordings: string[] }>(
  text: string,
  kinds: Kind[],
): [Kind, Record<string, string>] {
  for (const kind of kinds) {
    for (const wording of kind.wordings) {
      const pattern = wording
        .replace(/[.?*+()[\]$]/g, "\\$&")
        .replace(/\{(\w+)\}/g, (blank, name: string, at: number, whole: string) =>
          whole.indexOf(blank) === at ? `(?<${name}>.+?)` : `\\k<${name}>`,
        );
      const found = new RegExp(`${pattern}(?!\\S)`).exec(text);
      if (found) return [kind, { ...found.groups }];
    }
  }
  throw new Error(`No known wording is in: ${text}`);
}

/** Equal but for letter case and outer spaces. */
export function same(a: string, b: string): boolean {
  return a.trim().toLowerCase() === b.trim().toLowerCase();
}
