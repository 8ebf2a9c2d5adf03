import type { ChatRequest, Model, Reply } from "../../src/models/contract.js";

/** What a script may answer: text, one call as `[name, arguments]`, or part of a reply. */
export type Scripted = string | [string, object?] | Partial<Reply>;

export function toReply(scripted: Scripted, request: ChatRequest): Reply {
  const parts =
    typeof scripted === "string"
      ? { text: scripted }
      : Array.isArray(scripted)
        ? { calls: [{ id: `call${request.messages.length}`, name: scripted[0], arguments: { ...scripted[1] } }] }
        : scripted;
  const inputTokens = Math.ceil(JSON.stringify([request.messages, request.tools]).length / 4);
  return {
    text: "",
    calls: [],
    usage: { inputTokens, outputTokens: 10, costUsd: (inputTokens + 2 * 10) / 1e6 },
    seconds: 0.5,
    ...parts,
  };
}

/** A test double that keeps the requests it was sent. A list is played in order, then it says "Done." */
export function scriptedModel(
  script: Scripted[] | ((request: ChatRequest) => Scripted | Promise<Scripted>),
  overrides: Partial<Model> = {},
) {
  const requests: ChatRequest[] = [];
  return {
    name: "scripted",
    settings: { name: overrides.name ?? "scripted" },
    price: { input: 1, output: 2 },
    requests,
    async chat(request: ChatRequest) {
      const turn = requests.push(structuredClone(request)) - 1;
      return toReply(Array.isArray(script) ? (script[turn] ?? "Done.") : await script(request), request);
    },
    ...overrides,
  };
}
