import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { UserError } from "../../src/base/errors.js";
import { type Message, model, Outage, type Reply } from "../../src/models/index.js";
import { fine, hello, refuses, says, serve, type Wire, weather, wireCall, withTools } from "./server.js";

/** The request that follows a reply's calls. */
const following = ({ text, calls, echo }: Reply, earlier = hello.messages) => ({
  ...withTools,
  messages: [
    ...earlier,
    { role: "assistant", content: text, calls, echo },
    ...calls.map(({ id }): Message => ({ role: "tool", callId: id, content: "Rain." })),
  ] satisfies Message[],
});
const wordCount = (value: unknown) => JSON.stringify(value).match(/\w+|[^\w\s]+/g)!.length;
const counted = (prompt_tokens: number) => ({ usage: { prompt_tokens, completion_tokens: 5 } });

describe("overflow", () => {
  const llama = { type: "exceed_context_size_error" };
  test.each([
    ["llama.cpp", refuses(400, "request (900 tokens) is too big", llama)],
    ["older llama.cpp", refuses(500, "request (900 tokens) is too big", llama)],
    ["vLLM", refuses(400, "This model's maximum context length is 512 tokens. Your request has 900 input tokens.")],
    ["LM Studio", { status: 400, body: { error: "The number of tokens to keep is greater than the context length." } }],
  ])("from %s is the agent's failure, and is not retried", async (_, answer) => {
    const { chat, requests } = await serve([answer]);
    expect(await chat(hello)).toMatchObject({ failure: "overflow", usage: { inputTokens: 0 } });
    expect(requests).toHaveLength(1);
  });

  const withOutput = refuses(400, "maximum context length is 60 tokens, but you asked for 70 (50 in the completion)");
  test("that only the requested output causes does not fail a reply that fits", async () => {
    const { chat } = await serve((request) => (request.max_tokens ? withOutput : fine));
    const reply = await chat(hello);
    expect([reply.text, reply.failure]).toEqual(["Fine.", undefined]);
  });

  test("counts once the reply has filled what room was left", async () => {
    const { chat } = await serve([withOutput, says({ content: "Fi" }, {}, "length")]);
    expect((await chat(hello)).failure).toBe("overflow");
  });

  test("of the cache that requests share is retried, and never scored", async () => {
    const full = refuses(500, "Context size has been exceeded.");
    expect((await (await serve([full, fine])).chat(hello)).text).toBe("Fine.");
    await expect((await serve([full])).chat(hello)).rejects.toThrow(Outage);
  });
});

describe("silent truncation", () => {
  async function failures(count: (request: Wire) => number) {
    const { chat } = await serve((request) => says({ content: "Go on." }, counted(count(request))));
    const messages: Message[] = [];
    const seen = [];
    for (let turn = 0; turn < 4; turn++) {
      messages.push({ role: "user", content: "one two three four five ".repeat(30) });
      seen.push((await chat({ ...hello, messages: [...messages] })).failure);
      messages.push({ role: "assistant", content: "Go on." });
    }
    return seen;
  }

  test("is an overflow from the turn at which old messages are dropped", async () => {
    const lastThree = ({ messages }: Wire) => wordCount(messages.slice(-3));
    expect(await failures(lastThree)).toEqual([undefined, undefined, "overflow", "overflow"]);
  });

  test("is seen in a first prompt too", async () => {
    const { chat } = await serve(({ messages }) =>
      says({ content: "Hm." }, counted(Math.min(256, wordCount(messages)))),
    );
    const reply = await chat({ ...hello, messages: [{ role: "user", content: "one two three ".repeat(300) }] });
    expect(reply).toMatchObject({ failure: "overflow", text: "" });
  });

  test("is not suspected of an honest server, or of one that always gives the same count", async () => {
    expect(await failures(({ messages }) => wordCount(messages))).toEqual(Array(4).fill(undefined));
    expect(await failures(() => 300)).toEqual(Array(4).fill(undefined));
  });
});

describe("a model that cannot be sent tools gets them in text", () => {
  const written = '<tool_call>[{"name": "weather", "arguments": {"city": "Oslo"}}]</tool_call>';
  const blind = ({ messages }: Wire) =>
    says(
      { content: messages[0]!.content.includes(weather.description) ? written : "No idea." },
      counted(wordCount(messages)),
    );

  test.each([
    ["when /props says so", blind, { chat_template_caps: { supports_tools: false } }],
    ["when the token count shows that they were dropped", blind, undefined],
    [
      "when they are refused",
      (r: Wire) => (r.tools ? refuses(400, "tiny does not support tools") : blind(r)),
      undefined,
    ],
  ])("%s", async (_, script, props) => {
    const { chat, requests } = await serve(script, { props });
    const reply = await chat(withTools);
    expect(reply).toMatchObject({ text: "", calls: [{ name: "weather", arguments: { city: "Oslo" } }] });
    requests.length = 0;
    await chat(following(reply));
    expect(requests.map(({ tools }) => tools)).toEqual([undefined]);
    expect(requests[0]!.messages.slice(-2)).toEqual([
      { role: "assistant", content: written },
      { role: "user", content: "Result: Rain." },
    ]);
  });

  test("but a call that a tool-using model leaves in its text is left for the harness to repair", async () => {
    const { chat } = await serve((request) => says({ content: written }, counted(wordCount(request))));
    expect(await chat(withTools)).toMatchObject({ text: written, calls: [] });
  });
});

describe("calls", () => {
  test("have their arguments read from an object, and broken ones never go back as broken JSON", async () => {
    const tool_calls = [wireCall("a", { city: "Oslo" }), wireCall("b", '{"city": "Ro')];
    const { chat, requests } = await serve([says({ tool_calls }), fine]);
    const reply = await chat(withTools);
    expect(reply.calls.map((call) => call.arguments)).toEqual([{ city: "Oslo" }, '{"city": "Ro']);
    await chat(following(reply));
    const sent = requests[1]!.messages[1]!.tool_calls!.map((call) => JSON.parse(call.function.arguments));
    expect(sent).toEqual([{ city: "Oslo" }, { unparsed: '{"city": "Ro' }]);
  });

  test("that the server cannot parse are the model's failure, not an outage", async () => {
    const { chat, requests } = await serve([refuses(500, "error parsing tool call: raw='{city'")]);
    expect((await chat(withTools)).failure).toBe("malformed");
    expect(requests).toHaveLength(1);
  });

  test("with empty or repeated ids get their own, and each result follows its call", async () => {
    const { chat, requests } = await serve([says({ tool_calls: [wireCall(""), wireCall("a"), wireCall("a")] })]);
    const second = following(await chat(withTools));
    await chat(following(await chat(second), second.messages));
    const { messages } = requests[2]!;
    const ids = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
    expect(new Set(ids.filter(Boolean)).size).toBe(6);
    expect(messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(ids);
  });

  test("get nine-character ids where the server demands them", async () => {
    const { chat } = await serve(({ messages }) =>
      messages.every(({ tool_call_id: id }) => !id || /^[a-z\d]{9}$/i.test(id))
        ? fine
        : refuses(400, "Tool call id was x but must be a-z, A-Z, 0-9, with a length of 9."),
    );
    const reply = { text: "", calls: [{ id: "example0call1", name: "weather", arguments: {} }], usage: {}, seconds: 0 };
    expect((await chat(following(reply))).text).toBe("Fine.");
  });

  test("count when the finish reason is stop, and length marks a reply as cut off", async () => {
    const { chat } = await serve([says({ tool_calls: [wireCall("a")] }), says({ content: "Fi" }, {}, "length")]);
    expect(await chat(withTools)).toMatchObject({ calls: [{ id: "a" }], cutOff: undefined });
    expect(await chat(withTools)).toMatchObject({ text: "Fi", cutOff: true });
  });

  test("are held to the schema and to the allowed tools, where the server can", async () => {
    const { chat, requests } = await serve([refuses(400, "Invalid schema for function 'weather'"), fine]);
    const tools = [weather, { ...weather, name: "other" }];
    await chat({ ...hello, tools, allowedTools: ["weather"], strict: true, requireCall: true });
    expect(requests[0]).toMatchObject({ tool_choice: "required", tools: [{ function: { strict: true } }] });
    expect(requests[1]!.tools).toEqual([{ type: "function", function: weather }]);
  });
});

test("reasoning and other unknown fields go back with their message", async () => {
  const fields = { reasoning_content: "Hm.", reasoning: "Hm.", reasoning_details: [{ data: "sealed" }] };
  const signature = { extra_content: { google: { thought_signature: "signed" } } };
  const { chat, requests } = await serve([says({ ...fields, tool_calls: [wireCall("a", "{}", signature)] })]);
  const reply = await chat(withTools);
  expect(reply.reasoning).toBe("Hm.");
  await chat(following(JSON.parse(JSON.stringify(reply))));
  expect(requests[1]!.messages[1]).toMatchObject({ ...fields, tool_calls: [signature] });
});

describe("usage", () => {
  const price = { input: 2, output: 10, cachedInput: 1 };
  const usageOf = async (usage: object | undefined, options = {}) =>
    (await (await serve([says({ content: "Fine." }, { usage })], options)).chat(hello)).usage;
  const base = { prompt_tokens: 100, completion_tokens: 30 };

  test("has cached tokens within the input, and reasoning within the output", async () => {
    const details = {
      prompt_tokens_details: { cached_tokens: 60 },
      completion_tokens_details: { reasoning_tokens: 20 },
    };
    expect(await usageOf({ ...base, ...details, total_tokens: 130 }, { price })).toEqual({
      inputTokens: 100,
      cachedInputTokens: 60,
      outputTokens: 30,
      reasoningTokens: 20,
      costUsd: 440 / 1e6,
    });
  });

  test("pays for reasoning that only the total shows", async () => {
    expect(await usageOf({ ...base, total_tokens: 200 }, { price })).toMatchObject({
      outputTokens: 100,
      costUsd: 0.0012,
    });
  });

  test("is unknown, not zero, when absent", async () => {
    expect(await usageOf(undefined, { price })).toEqual({});
  });

  test("takes the cost that the server states", async () => {
    expect((await usageOf({ ...base, cost: 0.25 })).costUsd).toBe(0.25);
  });
});

test("the output limit goes by its old name, and by the new one once a server asks for that", async () => {
  const newer = refuses(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
  const { chat, requests } = await serve((request) => (request.max_tokens ? newer : fine));
  await chat(hello);
  await chat(hello);
  expect(requests.map((request) => [request.max_tokens, request.max_completion_tokens])).toEqual([
    [50, undefined],
    [undefined, 50],
    [undefined, 50],
  ]);
});

describe("errors", () => {
  test.each([
    ["inside a 200", { ...refuses(200, "Provider returned error", { code: 502 }) }],
    [
      "inside a choice",
      { ...refuses(200, ""), body: { choices: [{ message: {}, error: { message: "Provider fell" } }] } },
    ],
    ["in a list", { ...refuses(503, ""), body: [{ error: { code: 503, message: "Provider is overloaded" } }] }],
  ])("%s are retried by one layer, and then an outage", async (_, answer) => {
    const { chat, requests } = await serve([answer], { retries: 2 });
    await expect(chat(hello)).rejects.toSatisfy((error) => error instanceof Outage && /Provider/.test(error.message));
    expect(requests).toHaveLength(3);
  });

  test.each([
    [refuses(401, "No."), /API key/],
    [refuses(402, "No."), /Add credit/],
    [refuses(429, "Rate limit exceeded: free-models-per-day"), /quota/],
    [refuses(404, "No such model."), /model's name/],
  ])("that waiting cannot mend are said at once (%#)", async (answer, remedy) => {
    const { chat, requests } = await serve([answer]);
    await expect(chat(hello)).rejects.toSatisfy((error) => error instanceof UserError && remedy.test(error.message));
    expect(requests).toHaveLength(1);
  });

  test("a server that never answered is the user's to start, and one that went away is an outage", async () => {
    const { chat, stop, baseUrl } = await serve([fine], { retries: 0 });
    await chat(hello);
    stop();
    await expect(chat(hello)).rejects.toThrow(Outage);
    await expect(model("served", { baseUrl }).chat(hello)).rejects.toThrow(/Start the server/);
  });
});

describe("rate limits", () => {
  test("Retry-After is waited out, and one too long to wait for is an outage", async () => {
    const limited = (seconds: string) => ({ ...refuses(429, "Slow down."), headers: { "retry-after": seconds } });
    let opensAt: number | undefined;
    const { chat, requests } = await serve(() => {
      opensAt ??= Date.now() + 490;
      return Date.now() < opensAt ? limited("0.5") : fine;
    });
    await chat(hello);
    expect(requests).toHaveLength(2);
    await expect((await serve([limited("3600")])).chat(hello)).rejects.toThrow(Outage);
  });

  test("lower the requests at once, so that every call gets through", async () => {
    let active = 0;
    const { chat, requests } = await serve(async () => {
      if (active >= 2) return { ...refuses(429, "Too many."), headers: { "retry-after-ms": "10" } };
      active++;
      await sleep(5);
      active--;
      return fine;
    });
    const replies = await Promise.all(Array.from({ length: 40 }, () => chat(hello)));
    expect(replies.map(({ text }) => text)).toEqual(Array(40).fill("Fine."));
    // Retrying all at once would take hundreds.
    expect(requests.length).toBeLessThan(140);
  });
});

describe("slow servers", () => {
  test("are not asked through fetch, whose own limit is 300 s", async () => {
    const { chat } = await serve([fine]);
    const viaFetch = vi.fn();
    const { subscribe, unsubscribe } = await import("node:diagnostics_channel");
    subscribe("undici:request:create", viaFetch);
    onTestFinished(() => void unsubscribe("undici:request:create", viaFetch));
    await chat(hello);
    expect(viaFetch).not.toHaveBeenCalled();
  });

  test("give a scored time-out when they are alive but over the user's limit", async () => {
    const { chat, requests } = await serve(() => new Promise(() => {}), { timeoutSeconds: 0.3 });
    expect((await chat(hello)).failure).toBe("timeout");
    expect(requests.length).toBeLessThan(2);
  });

  test("can be interrupted", async () => {
    const stop = new AbortController();
    const { chat } = await serve(() => new Promise(() => stop.abort(new Error("Enough."))));
    await expect(chat(hello, stop.signal)).rejects.toThrow("Enough.");
  });
});

describe("a key", () => {
  test("goes only to its own endpoint", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const [paired, own, other] = [
      await serve([fine]),
      await serve([fine], { apiKeyEnv: "JUDGE_KEY" }),
      await serve([fine]),
    ];
    vi.stubEnv("OPENAI_BASE_URL", paired.baseUrl)
      .stubEnv("OPENAI_API_KEY", "paired-key")
      .stubEnv("JUDGE_KEY", "judge-key");
    for (const { chat } of [paired, own, other]) await chat(withTools);
    const sent = [paired, own, other].map(({ headers }) => [...new Set(headers.map((one) => one.authorization))]);
    expect(sent).toEqual([["Bearer paired-key"], ["Bearer judge-key"], [undefined]]);
  });

  test("does not follow a redirect", async () => {
    const elsewhere = await serve([fine]);
    const moved = { status: 307, body: "", headers: { location: `${elsewhere.baseUrl}/chat/completions` } };
    await expect((await serve([moved], { apiKey: "test-secret" })).chat(hello)).rejects.toThrow(UserError);
    expect(elsewhere.headers).toEqual([]);
  });

  test("stays out of settings and error messages", async () => {
    const { chat, served, baseUrl } = await serve([refuses(401, "Wrong key test-secret.")], { apiKey: "test-secret" });
    expect(JSON.stringify(served)).not.toContain("test-secret");
    await expect(chat(hello)).rejects.toThrow("Wrong key [API key].");
    expect(() => model("served", { baseUrl: `${baseUrl}?key=test-secret` })).toThrow(/holds a secret/);
  });
});

test("an unknown model or option is refused in one line", () => {
  expect(() => model("local:7b")).toThrow(/Unknown model "local:7b". Use local,/);
  expect(() => model("absent.gguf")).toThrow(/no model file/);
  expect(() => model("local", { contextWindow: -1 })).toThrow(/contextWindow/);
});
