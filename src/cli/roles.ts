import type { Command } from "commander";
import type { Model, Price } from "../models/contract.js";
import { priceOption } from "./options.js";
import type { ModelFlags } from "./runs.js";

/** The models of a search besides the agent's own. */
type Role = "proposer" | "frontier";
export type RoleFlags = { [Key in Role | `${Role}BaseUrl` | `${Role}ApiKeyEnv`]?: string } & {
  [Key in `${Role}Price`]?: Price;
};

export function addRole(command: Command, role: Role, help: string): void {
  command
    .option(`--${role} <model>`, help)
    .option(`--${role}-base-url <url>`, "its endpoint (default: the one of --model)")
    .option(`--${role}-api-key-env <name>`, "the variable that holds its key")
    .option(`--${role}-price <in,out>`, "its dollars per million tokens", priceOption);
}

export async function roleFrom(flags: RoleFlags & ModelFlags, role: Role): Promise<Model | undefined> {
  const name = flags[role];
  if (name === undefined) return undefined;
  const { model } = await import("../models/model.js");
  const own = flags[`${role}BaseUrl`];
  // The agent's key goes along only to the agent's own endpoint.
  const apiKeyEnv = flags[`${role}ApiKeyEnv`] ?? (own ? undefined : flags.apiKeyEnv);
  return model(name, { baseUrl: own ?? flags.baseUrl, apiKeyEnv, price: flags[`${role}Price`] });
}
