import type { z } from "zod";

/** A fault that the user can mend. Its message is one line that names the cause and the remedy. */
export class UserError extends Error {
  override name = "UserError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message))
    .join("; ");
}

/** Parses outside input, naming `what` and the faulty fields when it does not fit. */
export function parseWith<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new UserError(`${what} is not valid: ${describeIssues(parsed.error)}.`);
  return parsed.data;
}

/** Loads a package that only some users need, or says how to add it. */
export async function loadOptional<Module>(load: () => Promise<Module>, need: string, spec: string): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new UserError(`${need} needs a package that is not installed. Run: npm install ${spec}`, { cause: error });
  }
}
