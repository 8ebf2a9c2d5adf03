import { totalmem } from "node:os";
import type { ChatHistoryItem, Llama, LlamaContextSequence, Token } from "node-llama-cpp";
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
import { freeCores, mostThreads } from "./threads.js";
import { type Checkpoint, cacheFolder, convertedWeights, downloading } from "./weights.js";

/** Where a model's weights are: safetensors to convert, a GGUF on the hub, or a GGUF on disk. */
export type Weights = Checkpoint | { uri: string } | { file: string };

export type Engine = (request: ChatRequest, contextWindow: number, signal?: AbortSignal) => Promise<Reply>;

const mostSequences = 6;
const rememberedReplies = 300;

/** Each reply takes all the threads, so all embedded models share one queue. */
const inTurn = pLimit(1);
let runtime: Promise<Llama> | undefined;

/** What tells most about the next reply: the last call, and what may be called now. */
function topicOf({ messages, tools, allowedTools }: ChatRequest): string {
  const last = messages.findLast((message) => message.role === "assistant");
  return contentHash([last?.calls?.[0]?.name ?? "", allowedTools ?? tools?.map(({ name }) => name) ?? []]);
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
  const library = await loadOptional(() => import("node-llama-cpp"), "The embedded model", "node-llama-cpp@3.22.3");
  const maxThreads = mostThreads();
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
  const threadsNow = freeCores(maxThreads);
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
  const remembered: { topic: string; tokens: Token[] }[] = [];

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
    const topic = topicOf(request);
    const like = remembered.filter((other) => other.topic === topic).slice(-4);
    const { text, tokens, cutOff } = await decode(sequence, prompt, {
      grammar: replyGrammar(request),
      maxTokens: Math.min(request.maxOutputTokens, space),
      temperature: request.temperature ?? 0,
      random: seeded(request.seed ?? 0, request.temperature ? contentHash(prompt) : ""),
      earlier: like.map((other) => other.tokens),
      beforeBatch() {
        signal?.throwIfAborted();
        llama.maxThreads = threadsNow();
      },
    });
    if (remembered.push({ topic, tokens: [...prompt.slice(-4), ...tokens] }) > rememberedReplies) remembered.shift();
    const overflowed = cutOff && tokens.length === space && space < request.maxOutputTokens;
    return {
      ...partsOf(text, request),
      ...(cutOff && { cutOff }),
      ...(overflowed && { failure: "overflow" }),
      usage: { inputTokens: prompt.length, cachedInputTokens, outputTokens: tokens.length },
      seconds: (performance.now() - started) / 1000,
    };
  }
  return (...call) => inTurn(reply, ...call);
}
