import { z } from "zod";
import type { JsonObject } from "../../base/json.js";

/** Line ends and outer space are evened out, so that an editor's habits do not change a harness's hash. */
export const prose = z
  .string()
  .overwrite((text) => text.replace(/\r+\n/g, "\n").trim())
  .min(1);

export const toolName = z.string().min(1).max(128);
export const count = z.number().int().positive();
export const jsonObject = z.record(z.string(), z.json()) as z.ZodType<JsonObject>;
