import { signal } from "@preact/signals";
import type { Api } from "../protocol.js";

type Request<Name extends keyof Api> = Parameters<Api[Name]>[0];
type Answer<Name extends keyof Api> = ReturnType<Api[Name]>;

export async function ask<Name extends keyof Api>(name: Name, request: Request<Name>): Promise<Answer<Name>> {
  const response = await fetch(`api/${name}${location.search}`, {
    method: "POST",
    body: JSON.stringify(request),
  }).catch(() => {
    throw new Error("The server does not answer. Start it again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** How many changes the server has yet to acknowledge. */
export const unsaved = signal(0);
export const saveProblem = signal("");

let saving: Promise<unknown> = Promise.resolve();
const latestSaves = new Map<string, Promise<unknown>>();

/** Sends changes in order, and tries each until it is acknowledged. */
export function save(request: Request<"save">): Promise<Answer<"save">> {
  unsaved.value++;
  const saved = saving.then(async () => {
    for (;;) {
      try {
        const opinion = await ask("save", request);
        saveProblem.value = "";
        unsaved.value--;
        return opinion;
      } catch (error) {
        saveProblem.value = (error as Error).message;
        await new Promise((resolve) => setTimeout(resolve, 1000));
      }
    }
  });
  saving = saved;
  latestSaves.set(request.key, saved);
  return saved;
}

/** An item can be read once its own changes are in. While saving fails, nobody moves on to make more. */
export function readable(key: string): Promise<unknown> | undefined {
  return saveProblem.value ? saving : latestSaves.get(key);
}

export function allSaved(): Promise<unknown> {
  return saving;
}
