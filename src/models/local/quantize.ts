export type Quantization = "F32" | "Q8_0" | "Q4_0";

const blockSize = 32;

/** The bits of the nearest IEEE half-precision number. Block scales are far below its largest. */
function halfBits(value: number): number {
  const magnitude = Math.abs(value);
  const exponent = Math.max(-14, Math.floor(Math.log2(magnitude)));
  return (value < 0 ? 0x8000 : 0) | (((exponent + 14) << 10) + Math.round(magnitude * 2 ** (10 - exponent)));
}

interface Encoding {
  /** Bytes for 32 weights. */
  blockBytes: number;
  encode(values: Float32Array): Uint8Array;
}

/** Each block is a half-precision scale, set by its weight of largest magnitude, and then small whole numbers. */
function blockwise(
  blockBytes: number,
  scaleOf: (extreme: number) => number,
  pack: (values: Float32Array, start: number, inverse: number, bytes: Uint8Array, at: number) => void,
): Encoding {
  function encode(values: Float32Array): Uint8Array {
    const bytes = Buffer.alloc((values.length / blockSize) * blockBytes);
    for (let start = 0, at = 0; start < values.length; start += blockSize, at += blockBytes) {
      let extreme = 0;
      for (let i = start; i < start + blockSize; i++)
        if (Math.abs(values[i]!) > Math.abs(extreme)) extreme = values[i]!;
      const scale = scaleOf(extreme);
      bytes.writeUInt16LE(halfBits(scale), at);
      pack(values, start, scale ? 1 / scale : 0, bytes, at + 2);
    }
    return bytes;
  }
  return { blockBytes, encode };
}

/** ggml's storage formats for weights. */
export const encodings: Record<Quantization, Encoding> = {
  F32: { blockBytes: 4 * blockSize, encode: (values) => new Uint8Array(values.buffer) },
  Q8_0: blockwise(
    2 + blockSize,
    (extreme) => Math.abs(extreme) / 127,
    (values, start, inverse, bytes, at) => {
      for (let i = 0; i < blockSize; i++) bytes[at + i] = Math.floor(values[start + i]! * inverse + 0.5);
    },
  ),
  Q4_0: blockwise(
    2 + blockSize / 2,
    (extreme) => extreme / -8,
    (values, start, inverse, bytes, at) => {
      for (let i = 0; i < blockSize / 2; i++) {
        const low = Math.min(15, values[start + i]! * inverse + 8.5);
        const high = Math.min(15, values[start + i + blockSize / 2]! * inverse + 8.5);
        bytes[at + i] = low | (high << 4);
      }
    },
  ),
};
