import { availableParallelism, totalmem } from "node:os";
import type { ChatHistoryItem, Llama, LlamaContextSequence } from "node-llama-cpp";
import pLimit from "p-limit";
import { loadOptional, messageOf, UserError } from "../../base/errors.js";
import { contentHash } from "../../base/json.js";
import { seeded } from "../../base/random.js";
import type { ChatRequest, Reply } from "../contract.js";
import { callsInText, splitReasoning } from "../text-calls.js";
import { callTag, withToolsInText } from "../text-tools.js";
import { batchSize, decode } from "./decode.js";
import { replyGrammar } from "./grammar.js";
import { prefixCache, sharedLength } from "./prefix-cache.js";
import { type Checkpoint, cacheFolder, convertedWeights, downloading } from "./weights.js";

/** Where a model's weights are: safetensors to convert, a GGUF on the hub, or a GGUF on disk. */
export type Weights = Checkpoint | { uri: string } | { file: string };

export type Engine = (request: ChatRequest, contextWindow: number, signal?: AbortSignal) => Promise<Reply>;

const mostSequences = 6;

/** Each reply takes all the threads, so all embedded models share one queue. */
const inTurn = pLimit(1);
let runtime: Promise<Llama> | undefined;

function threads(): number {
  const wanted = process.env.HARNESS_LAB_THREADS;
  if (wanted && !/^[1-9]\d*$/.test(wanted))
    throw new UserError("Set HARNESS_LAB_THREADS to a whole number, 1 or more.");
  return Math.min(Number(wanted || Infinity), availableParallelism());
}

function historyOf({ messages, tools }: ChatRequest): ChatHistoryItem[] {
  const turns = withToolsInText(messages, tools).map(
    ({ role, content }): ChatHistoryItem =>
      role === "assistant" ? { type: "model", response: [content] } : { type: role, text: content },
  );
  return [...turns, { type: "model", response: [] }];
}

function partsOf(output: string, request: ChatRequest): Pick<Reply, "text" | "calls" | "reasoning"> {
  const at = request.tools?.length ? output.indexOf(callTag) : -1;
  const calls = at < 0 ? [] : callsInText(output.slice(at), []).calls;
  return {
    ...splitReasoning(calls.length ? output.slice(0, at) : output),
    calls: calls.map((call) => ({ ...call, id: `call${request.messages.length}` })),
  };
}

/** Fetches the weights if need be, and loads them with room for `contextSize` tokens. */
export async function loadEngine(weights: Weights, contextSize: number): Promise<Engine> {
  const library = await loadOptional(() => import("node-llama-cpp"), "The embedded model", "node-llama-cpp@3.21.1");
  const maxThreads = threads();
  const modelPath =
    "file" in weights
      ? weights.file
      : "repo" in weights
        ? await convertedWeights(weights)
        : await downloading(weights.uri, (report, signal) =>
            library.resolveModelFile(weights.uri, {
              directory: cacheFolder(),
              cli: false,
              signal,
              onProgress: ({ downloadedSize, totalSize }) => report(downloadedSize, totalSize),
            }),
          );
  runtime ??= library.getLlama({ maxThreads, build: "never", logLevel: library.LlamaLogLevel.disabled });
  const llama = await runtime;
  const model = await llama.loadModel({ modelPath }).catch((cause) => {
    throw new UserError(`${modelPath} does not load (${messageOf(cause)}). Fetch the GGUF file again.`, { cause });
  });
  const template = library.resolveChatWrapper(model);
  const shape = { contextSize, batchSize, swaFullCache: true, flashAttention: llama.gpu !== false };
  const { cpuRam, gpuVram } = model.fileInsights.estimateContextResourceRequirements({
    ...shape,
    modelGpuLayers: model.gpuLayers,
  });
  const room = gpuVram ? (await llama.getVramState()).free / 2 / gpuVram : totalmem() / 6 / cpuRam;
  const createSequence = async (): Promise<LlamaContextSequence> => {
    const context = await model.createContext({ ...shape, threads: Math.min(maxThreads, llama.cpuMathCores) });
    return context.getSequence();
  };
  const sequenceFor = prefixCache(createSequence, Math.min(mostSequences, Math.floor(room)));

  async function reply(request: ChatRequest, contextWindow: number, signal?: AbortSignal): Promise<Reply> {
    signal?.throwIfAborted();
    const prompt = template
      .generateContextState({ chatHistory: historyOf(request) })
      .contextText.tokenize(model.tokenizer);
    // The library shifts the context when its last cell fills.
    const space = Math.min(contextWindow, contextSize - 2, model.trainContextSize - 2) - prompt.length;
    if (space <= 0) {
      return { text: "", calls: [], failure: "overflow", usage: { inputTokens: 0, outputTokens: 0 }, seconds: 0 };
    }
    const sequence = await sequenceFor(prompt);
    const started = performance.now();
    const cachedInputTokens = sharedLength(sequence.contextTokens, prompt);
    const { text, tokens, cutOff } = await decode(sequence, prompt, {
      grammar: replyGrammar(request),
      maxTokens: Math.min(request.maxOutputTokens, space),
      temperature: request.temperature ?? 0,
      random: seeded(request.seed ?? 0, request.temperature ? contentHash(prompt) : ""),
      signal,
    });
    return {
      ...partsOf(text, request),
      ...(cutOff && (space < request.maxOutputTokens ? { cutOff, failure: "overflow" } : { cutOff })),
      usage: { inputTokens: prompt.length, cachedInputTokens, outputTokens: tokens },
      seconds: (performance.now() - started) / 1000,
    };
  }
  return (...call) => inTurn(reply, ...call);
}
