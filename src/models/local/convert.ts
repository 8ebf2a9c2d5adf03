import { type FileHandle, open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { GGMLQuantizationType, type GGUFTypedMetadata, GGUFValueType, serializeGgufMetadata } from "@huggingface/gguf";
import { UserError } from "../../base/errors.js";
import { currentHost } from "../../base/host.js";
import { encodings, type Quantization } from "./quantize.js";

interface Config {
  hidden_size: number;
  intermediate_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads: number;
  max_position_embeddings: number;
  rms_norm_eps: number;
  rope_theta: number;
  bos_token_id: number;
  eos_token_id: number;
}

interface Tokenizer {
  added_tokens: { id: number; special: boolean }[];
  model: { vocab: Record<string, number>; merges: (string | string[])[] };
}

interface Stored {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const ggufNames: Record<string, string> = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  lm_head: "output",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  gate_proj: "ffn_gate",
  up_proj: "ffn_up",
  down_proj: "ffn_down",
};

const padding = (length: number): Buffer => Buffer.alloc(-length & 31);

function metadata(config: Config, tokenizer: Tokenizer, template: string, tensors: number): Uint8Array {
  const { UINT32, INT32, FLOAT32, STRING, BOOL, ARRAY, UINT64 } = GGUFValueType;
  const count = (value: number): object => ({ type: UINT32, value });
  const text = (value: string): object => ({ type: STRING, value });
  const list = (subType: GGUFValueType, value: unknown[]): object => ({ type: ARRAY, subType, value });
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  const [normalToken, controlToken] = [1, 3];
  const kinds = tokens.map(() => normalToken);
  for (const { id, special } of tokenizer.added_tokens) if (special) kinds[id] = controlToken;
  const merges = tokenizer.model.merges.map((merge) => [merge].flat().join(" "));
  const fields = {
    version: count(3),
    tensor_count: { type: UINT64, value: BigInt(tensors) },
    "general.architecture": text("llama"),
    "llama.context_length": count(config.max_position_embeddings),
    "llama.embedding_length": count(config.hidden_size),
    "llama.feed_forward_length": count(config.intermediate_size),
    "llama.block_count": count(config.num_hidden_layers),
    "llama.attention.head_count": count(config.num_attention_heads),
    "llama.attention.head_count_kv": count(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": { type: FLOAT32, value: config.rms_norm_eps },
    "llama.rope.freq_base": { type: FLOAT32, value: config.rope_theta },
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text("smollm"),
    "tokenizer.ggml.tokens": list(STRING, tokens),
    "tokenizer.ggml.token_type": list(INT32, kinds),
    "tokenizer.ggml.merges": list(STRING, merges),
    "tokenizer.ggml.bos_token_id": count(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": count(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": { type: BOOL, value: false },
    "tokenizer.chat_template": text(template),
  };
  return serializeGgufMetadata(fields as unknown as GGUFTypedMetadata, { alignment: 1 });
}

function tensorEntry(name: string, shape: number[], type: number, offset: number): Buffer {
  const u32 = (value: number): Uint8Array => new Uint8Array(Uint32Array.of(value).buffer);
  const u64 = (value: number): Uint8Array => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
  const dimensions = shape.toReversed().map(u64);
  return Buffer.concat([u64(name.length), Buffer.from(name), u32(shape.length), ...dimensions, u32(type), u64(offset)]);
}

async function bytesAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  return (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
}

function floatsOf(bytes: Buffer, dtype: string): Float32Array {
  if (dtype === "F32") return new Float32Array(bytes.buffer);
  if (dtype !== "BF16") throw new UserError(`Weights stored as ${dtype} cannot be converted. Give a GGUF file.`);
  const halves = new Uint16Array(bytes.buffer);
  const words = new Uint32Array(halves.length);
  for (let at = 0; at < halves.length; at++) words[at] = halves[at]! << 16;
  return new Float32Array(words.buffer);
}

/** transformers rotates row i of a head with row i + half, and llama.cpp rotates neighbouring rows. */
function interleaved(values: Float32Array, width: number, headRows: number): Float32Array {
  const result = new Float32Array(values.length);
  for (let row = 0; row < values.length / width; row++) {
    const within = row % headRows;
    const source = row - within + (within >> 1) + (within & 1) * (headRows / 2);
    result.set(values.subarray(source * width, (source + 1) * width), row * width);
  }
  return result;
}

/** Writes a SmolLM2 checkpoint's folder as one GGUF file, holding one tensor in memory at a time. */
export async function convert(folder: string, target: string, quantization: Quantization): Promise<void> {
  const { signal, onProgress } = currentHost();
  const json = async <Value>(name: string): Promise<Value> => JSON.parse(await readFile(join(folder, name), "utf8"));
  const config = await json<Config>("config.json");
  const { chat_template } = await json<{ chat_template: string }>("tokenizer_config.json");
  const source = await open(join(folder, "model.safetensors"));
  const output = await open(target, "w");
  try {
    const indexLength = Number((await bytesAt(source, 0, 8)).readBigUInt64LE());
    const { __metadata__, ...index }: Record<string, Stored> = JSON.parse(
      String(await bytesAt(source, 8, indexLength)),
    );
    const tensors = Object.entries(index).map(([path, stored]) => {
      const layer = path.match(/layers\.(\d+)/)?.[1];
      const kind = ggufNames[path.split(".").at(-2)!];
      const encoding: Quantization = stored.shape.length === 1 ? "F32" : layer ? quantization : "Q8_0";
      return { ...stored, kind, encoding, name: `${layer ? `blk.${layer}.` : ""}${kind}.weight` };
    });
    const parts = [metadata(config, await json("tokenizer.json"), chat_template, tensors.length)];
    let offset = 0;
    for (const { name, shape, encoding } of tensors) {
      parts.push(tensorEntry(name, shape, GGMLQuantizationType[encoding], offset));
      offset += (shape.reduce((a, b) => a * b) / 32) * encodings[encoding].blockBytes;
      offset += padding(offset).length;
    }
    const header = Buffer.concat(parts);
    await output.appendFile(Buffer.concat([header, padding(header.length)]));
    for (const [
      done,
      {
        kind,
        shape,
        dtype,
        encoding,
        data_offsets: [start, end],
      },
    ] of tensors.entries()) {
      signal.throwIfAborted();
      onProgress({ label: "Converting the model", fraction: done / tensors.length });
      let values = floatsOf(await bytesAt(source, 8 + indexLength + start, end - start), dtype);
      if (kind === "attn_q" || kind === "attn_k") {
        values = interleaved(values, shape[1]!, config.hidden_size / config.num_attention_heads);
      }
      const encoded = encodings[encoding].encode(values);
      await output.appendFile(Buffer.concat([encoded, padding(encoded.length)]));
    }
    await output.sync();
  } finally {
    await Promise.all([source.close(), output.close()]);
  }
}
