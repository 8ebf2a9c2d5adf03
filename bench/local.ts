// Seconds an episode of budget-approval on the embedded model, against node-llama-cpp's own chat on the same requests.
import { type ChatHistoryItem, getLlama, LlamaChat, LlamaLogLevel } from "node-llama-cpp";
import { runEpisode } from "../src/agent/episode.js";
import {
  type ChatRequest,
  genericHarness,
  type Model,
  model,
  parseHarness,
  solveInstance,
  tasks,
} from "../src/index.js";
import { convertedWeights, embeddedModels } from "../src/models/local/weights.js";
import { withToolsInText } from "../src/models/text-tools.js";

const episodes = Number(process.argv[2] ?? 3);
const modelPath = await convertedWeights(embeddedModels.local!).catch((error) => {
  console.log(`skipped: ${error.message}`);
  process.exit(0);
});

const task = tasks.budgetApproval();
const shown = task.instances.at(-1)!;
const { steps } = await solveInstance(task, shown);
const calls = steps
  .flatMap((step) => step.calls)
  .map(({ name, arguments: args, result }) => ({ name, arguments: args, result }));
const examples = [{ input: shown.input, calls, answer: steps.at(-1)!.text }];
const harnesses = {
  generic: genericHarness,
  "one example": parseHarness({ components: [{ name: "shown", kind: "examples", examples }] }),
};

// The peer is set up at its best: all cores, no flash attention on a CPU, and a cached prefix for each harness.
const llama = await getLlama({ build: "never", logLevel: LlamaLogLevel.disabled });
llama.maxThreads = llama.cpuMathCores;
const weights = await llama.loadModel({ modelPath });
const local = model("local");

for (const [name, harness] of Object.entries(harnesses)) {
  const context = await weights.createContext({ contextSize: 8192, flashAttention: llama.gpu !== false });
  const chat = new LlamaChat({ contextSequence: context.getSequence() });
  const totals = { ours: 0, peer: 0, oursTokens: 0, peerTokens: 0 };
  for (const [at, instance] of task.instances.slice(0, episodes + 1).entries()) {
    const requests: ChatRequest[] = [];
    const watched: Model = {
      ...local,
      chat(request) {
        requests.push(request);
        return local.chat(request);
      },
    };
    const started = performance.now();
    const { usage } = await runEpisode({ task, instance, harness, model: watched, trial: 1 });
    const between = performance.now();
    let peerTokens = 0;
    for (const { messages, tools, maxOutputTokens } of requests) {
      const history = withToolsInText(messages, tools).map(
        ({ role, content }): ChatHistoryItem =>
          role === "assistant" ? { type: "model", response: [content] } : { type: role, text: content },
      );
      const { response } = await chat.generateResponse(history, { maxTokens: maxOutputTokens, repeatPenalty: false });
      peerTokens += weights.tokenize(response).length + 1;
    }
    // The first episode evaluates the prefix, once in a run.
    if (at === 0) continue;
    totals.ours += between - started;
    totals.peer += performance.now() - between;
    totals.oursTokens += usage.outputTokens!;
    totals.peerTokens += peerTokens;
  }
  const each = (total: number): string => (total / 1000 / episodes).toFixed(1);
  console.log(
    `${name}: ${each(totals.ours)} s an episode against ${each(totals.peer)} s, ${(totals.peer / totals.ours).toFixed(1)} times as fast`,
    `(${totals.oursTokens} and ${totals.peerTokens} tokens written)`,
  );
}
