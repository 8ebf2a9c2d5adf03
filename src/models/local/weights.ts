import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { cachePath } from "../../base/cache.js";
import { messageOf, UserError } from "../../base/errors.js";
import { currentHost } from "../../base/host.js";
import type { Quantization } from "./quantize.js";

/** The model's weights could not be fetched, as on a machine without a network. */
export class DownloadFailed extends UserError {
  override name = "DownloadFailed";
}

/** Safetensors of the SmolLM2 family on the Hugging Face hub. */
export interface Checkpoint {
  repo: string;
  revision: string;
  quantization: Quantization;
}

function smolLm(size: string, revision: string, quantization: Quantization): Checkpoint {
  return { repo: `HuggingFaceTB/SmolLM2-${size}-Instruct`, revision, quantization };
}

export const embeddedModels: Record<string, Checkpoint> = {
  local: smolLm("360M", "a10cc1512eabd3dde888204e902eca88bddb4951", "Q8_0"),
  "local:135m": smolLm("135M", "12fd25f77366fa6b3b4b768ec3050bf629380bac", "Q8_0"),
  "local:1.7b": smolLm("1.7B", "31b70e2e869a7173562077fd711b654946d38674", "Q4_0"),
};

export function cacheFolder(): string {
  return cachePath("models");
}

/** Runs a download under the host's progress display, and words its failure. */
export async function downloading<Result>(
  what: string,
  download: (report: (done: number, total: number) => void, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { signal, onProgress } = currentHost();
  try {
    const label = `Downloading ${what}`;
    return await download((done, total) => onProgress({ label, fraction: total ? done / total : undefined }), signal);
  } catch (cause) {
    signal.throwIfAborted();
    const reason = messageOf(cause).split("\n")[0];
    const remedy = "Check the name and the network, or give a GGUF file or an endpoint as the model.";
    throw new DownloadFailed(`${what} could not be downloaded (${reason}). ${remedy}`, { cause });
  }
}

async function fetchFile({ repo, revision }: Checkpoint, file: string, folder: string): Promise<void> {
  const { downloadFile } = await import("ipull");
  const url = `${process.env.HF_ENDPOINT || "https://huggingface.co"}/${repo}/resolve/${revision}/${file}`;
  await downloading(repo, async (report, signal) => {
    const retry = { retries: 3, minTimeout: 200, maxTimeout: 2000 };
    const options = {
      url,
      savePath: join(folder, file),
      retry,
      retryFetchDownloadInfo: retry,
      retryOnServerError: false,
    };
    const download = await downloadFile(options);
    const stop = (): void => void download.close();
    signal.addEventListener("abort", stop);
    download.on("progress", ({ transferredBytes, totalBytes }) => report(transferredBytes, totalBytes));
    await download.download().finally(stop);
    signal.throwIfAborted();
  });
}

/** The checkpoint as a GGUF file. It is downloaded and converted once, and enters the cache whole or not at all. */
export async function convertedWeights(checkpoint: Checkpoint): Promise<string> {
  const { repo, revision, quantization } = checkpoint;
  const target = join(cacheFolder(), `${repo.replace("/", "--")}-${revision.slice(0, 8)}-${quantization}.gguf`);
  if (existsSync(target)) return target;
  await mkdir(cacheFolder(), { recursive: true });
  const folder = await mkdtemp(`${target}.partial-`);
  try {
    await fetchFile(checkpoint, "config.json", folder);
    const config = JSON.parse(await readFile(join(folder, "config.json"), "utf8"));
    if (config.model_type !== "llama" || config.vocab_size !== 49_152) {
      throw new UserError(`${repo} is not of the SmolLM2 family. Name a GGUF build, as hf:owner/repo/file.gguf.`);
    }
    for (const file of ["tokenizer.json", "tokenizer_config.json", "model.safetensors"]) {
      await fetchFile(checkpoint, file, folder);
    }
    const { convert } = await import("./convert.js");
    await convert(folder, join(folder, "model.gguf"), quantization);
    await rename(join(folder, "model.gguf"), target);
    return target;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
